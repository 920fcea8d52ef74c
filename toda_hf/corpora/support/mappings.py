"""Tables that map the labels of STAR, MultiDoGO and NLU++ to acts and signals.

A publisher's label rarely settles all of ours. So a rule says yes to some labels and no to others, and
leaves the rest unknown.
"""

from collections.abc import Callable
from fnmatch import fnmatchcase
from functools import cache
from typing import NamedTuple

from toda_hf.data.labels import SIGNALS, SYSTEM, may_perform


class Verdict(NamedTuple):
    """The acts and signals that a turn is known to have, and those that it is known to lack."""

    yes: frozenset[str] = frozenset()
    no: frozenset[str] = frozenset()


Mapper = Callable[[tuple[str, ...]], Verdict]


def _verdict(yes: str = "", no: str = "") -> Verdict:
    return Verdict(frozenset(yes.split()), frozenset(no.split()))


def _first_match(table: dict[str, Verdict], label: str) -> Verdict:
    """Return the verdict of the first row that lists the label. In a row, `*` stands for any text."""
    rows = (row for names, row in table.items() if any(fnmatchcase(label, name) for name in names.split()))
    return next(rows, Verdict())


_REPLY_LABELS = _verdict(
    "ack bye inform reqalts request thank_you sys-expl-confirm sys-hi sys-notify-failure sys-notify-success "
    "sys-offer"
).yes | {signal for signal in SIGNALS if may_perform(SYSTEM, signal)}


def _reply(yes: str, unknown: str = "") -> Verdict:
    """Return the verdict on a STAR reply. Its wording is fixed, so any label that is not listed is a no."""
    has = frozenset(yes.split())
    return Verdict(has, _REPLY_LABELS - has - set(unknown.split()))


STAR = {
    "custom spaceship_inform_outcome trivia_ask_question": Verdict(),  # their wording varies
    "hello": _reply("sys-hi"),
    "goodbye_1": _reply("bye", "thank_you"),
    "goodbye_2": _reply("bye thank_you"),
    "*_bye": _reply("bye"),
    "anything_else": _reply("reqalts"),
    "*_ask_search_more *_ask_continue_searching *_ask_more_questions": _reply(
        "", "reqalts request sys-offer"
    ),
    "out_of_scope": _reply("apology not-understood", "inform refusal"),
    "bank_inform_cannot_authenticate": _reply("apology sys-notify-failure", "refusal inform"),
    "bank_inform_fraud_report_submitted": _reply("sys-notify-success follow-up", "inform handoff"),
    "hotel_inform_service_request_successful": _reply("sys-notify-success follow-up", "inform"),
    "ask_name bank_ask_account_number bank_ask_childhood_pets_name bank_ask_dob bank_ask_mothers_maiden_name "
    "bank_ask_pin ride_ask_booking_number": _reply("request identity-check", "ack"),
    "hotel_ask_room_number spaceship_ask_code spaceship_ask_rank": _reply("request", "identity-check"),
    "ride_ask_confirm_booking": _reply("inform", "sys-offer sys-expl-confirm"),
    "*_ask_confirm_booking *_viewing_available *_booking_available plane_flight_available": _reply(
        "sys-expl-confirm", "ack inform sys-offer"
    ),
    "*_successful *_succeeded meeting_inform_confirmed party_confirm_rsvp ride_confirm_booking": _reply(
        "sys-notify-success", "ack inform"
    ),
    "*_nothing_found meeting_inform_unavailable_ask_different_time": _reply(
        "sys-notify-failure", "inform request sys-offer refusal identity-check"
    ),
    "doctor_inform_booking_unavailable": _reply("sys-notify-failure", "inform refusal"),
    "*_failed *_unavailable party_no_venue_available party_venue_not_available": _reply(
        "apology sys-notify-failure", "inform refusal"
    ),
    "*_search_result plane_inform_flight_details": _reply("inform", "ack sys-offer"),
    "*_inform_search_criteria plane_request_optional": _reply("inform", "request sys-offer"),
    "doctor_inform_doctors_instructions trip_instructions_done": _reply("inform", "instruction"),
    "trip_inform_detailed_step": _reply("instruction", "inform"),
    "trip_inform_simple_step_ask_proceed": _reply("instruction request", "inform sys-expl-confirm"),
    "trip_inform_last_step_and_done": _reply("request", "inform instruction"),
    "trivia_inform_answer_*": _reply("inform request", "reqalts"),
    "bank_inform_balance hotel_inform_location hotel_inform_name hotel_inform_price hotel_inform_rating "
    "ride_provide_driver_details weather_inform_forecast": _reply("inform"),
    "hotel_ask_service_request ride_ask_change ride_ask_departure ride_ask_destination": _reply(
        "request", "ack"
    ),
    "ask_* *_ask_* party_inform_food_drink_criteria": _reply("request"),
}

# A sentence has one intent, so "no thanks" is a rejection or thanks, and neither rules out the other.
# `confirmation` is both "yes" (affirm) and "ok" (ack).
MULTIDOGO = {
    "openinggreeting": _verdict("user-hi", "user-negate thank_you wants-human still-broken fixed"),
    "closinggreeting": _verdict("bye", "request problem wants-human still-broken chasing"),
    "thankyou": _verdict("thank_you", "user-hi request problem frustration wants-human still-broken chasing"),
    "rejection": _verdict("user-negate", "user-hi request wants-human chasing"),
    "confirmation": _verdict("", "user-hi problem frustration wants-human still-broken chasing"),
    "contentonly": _verdict("inform", "user-hi bye thank_you wants-human chasing praise"),
    "reportbrokenphone reportbrokensoftware disputecharge": _verdict("inform problem", "bye fixed praise"),
}

NLUPP_YES = {
    "acknowledge": "ack",
    "affirm": "affirm",
    "end_call": "bye",
    "greet": "user-hi",
    "thank": "thank_you",
    "repeat": "repeat",
    "handoff": "wants-human",
    "wrong_notworking_notshowing": "problem",
    "how": "request",
    "how_long": "request",
    "when": "request",
    "why": "request",
}
# Every utterance was checked for these intents, so one that is absent is a no. `deny` is wider than
# `user-negate` ("I didn't pay by cash"), so only its absence is mapped.
NLUPP_NO_IF_ABSENT = {
    intent: NLUPP_YES[intent] for intent in ("affirm", "end_call", "greet", "thank", "repeat", "handoff")
} | {"deny": "user-negate"}


@cache
def map_star(labels: tuple[str, ...]) -> Verdict:
    """Return what the `ActionLabel` of a picked reply says about the reply."""
    return _first_match(STAR, labels[0])


@cache
def map_multidogo(intents: tuple[str, ...]) -> Verdict:
    """Return what a sentence's intent says about it. Several intents together say nothing safe."""
    return _first_match(MULTIDOGO, intents[0]) if len(intents) == 1 else Verdict()


def map_nlupp(intents: tuple[str, ...]) -> Verdict:
    """Return what the intents that an utterance has, and those that it lacks, say about it."""
    return Verdict(
        frozenset(NLUPP_YES[intent] for intent in intents if intent in NLUPP_YES),
        frozenset(label for intent, label in NLUPP_NO_IF_ABSENT.items() if intent not in intents),
    )
