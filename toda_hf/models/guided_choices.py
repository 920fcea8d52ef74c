"""What each of a slot's pointers can choose, and the value that the likeliest choice stands for.

A slot has four pointers: at the start and at the end of its value, and likewise of the system's offer. Each
chooses among the gates, which come first, and the places of the input.
"""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from .guided_input import GuidedInput, Mark
from .guided_memory import Update
from .guided_words import form_of
from .slots import Slot
from .values import DONTCARE

START, END, OFFER_START, OFFER_END = POINTERS = range(4)
KEEP, ANY_VALUE, CLEAR = GATES = range(3)  # for an offer, KEEP says that there is none
MAX_VALUE_TOKENS = 40
LENGTH_DECAY = 0.9  # for each token: where a turn has two values of a kind, the nearer end is the right one
OFF_TOPIC_WEIGHT = 5  # chosen on MultiWOZ's validation dialogues
UNLIKELY = 0.01  # a choice with less than this is not worth decoding
ANSWERS = ("yes", "no", "true", "false")  # said once, one of these can settle several slots
NEVER = -1e4  # a logit, which also fits half precision

Mentions = dict[int, list[int]]  # for the place of a listed value, the places where the user says it


class Choice(NamedTuple):
    """A value, its probability, and the places of the text that it spans, if any."""

    value: str | None
    score: float
    span: range = range(0)


def open_choices(read: GuidedInput) -> np.ndarray:
    """Return which choices each pointer has, in the shape `(slots, pointers, gates + places)`."""
    places = read.places
    roles, owners, opens, closes = np.array(
        [(place.marks[0], place.owner, *((place.token[-2:]) if place.token else (0, 0))) for place in places]
    ).T
    in_system = roles == Mark.SYSTEM
    in_text = in_system | (roles == Mark.USER)
    remembered = [at for at in np.flatnonzero(roles >= Mark.HELD) if places[at].value != DONTCARE]
    choices = np.zeros((len(read.slots), len(POINTERS), len(GATES) + len(places)), bool)
    gates, pointed = choices[..., : len(GATES)], choices[..., len(GATES) :]
    for number, slot in enumerate(read.slots):
        own = owners == number
        is_held = own & (roles == Mark.HELD)
        gates[number, START] = True, True, is_held.any()
        gates[number, OFFER_START, KEEP] = True
        if slot.values:
            pointed[number, [START, OFFER_START]] = own & (roles == Mark.LISTED)
        else:
            pointed[number] = in_text & opens, in_text & closes, in_system & opens, in_system & closes
        for at in remembered:
            pointed[number, START, at] = not is_held[at] and bool(as_allowed(slot, places[at].value))
    return choices


def as_allowed(slot: Slot, value: str) -> str | None:
    """Return a value as the slot's list spells it, or None if the slot has a list that lacks it."""
    if not slot.values or value in slot.values:
        return value
    return next((own for own in slot.values if form_of(own) == form_of(value)), None)


def decode(read: GuidedInput, logits: np.ndarray, topic_logits: np.ndarray) -> dict[str, Update]:
    """Return what the model's logits for one input say of each slot."""
    said, is_topic = _said_from_lists(read), bool(topic_logits.mean() > 0)
    logits = np.where(open_choices(read), _by_context(read, logits, said), NEVER)
    # The less that the talk seems to be about this service, the likelier that a value is another's.
    logits[:, [START, OFFER_START], KEEP] += OFF_TOPIC_WEIGHT * np.logaddexp(0, -topic_logits.mean())
    odds = np.exp(logits - logits.max(-1, keepdims=True))
    shares = odds / odds.sum(-1, keepdims=True)
    pairs = list(zip(read.slots, shares, strict=True))
    values = _without_clashes(
        [
            _ranked(
                read, slot, (read.memory.state.get(slot.name), DONTCARE, None), own[START], own[END], said
            )
            for slot, own in pairs
        ]
    )
    offers = _without_clashes(
        [
            _ranked(read, slot, (None,) * len(GATES), own[OFFER_START], own[OFFER_END], {})
            for slot, own in pairs
        ]
    )
    return {
        slot.name: Update(value.value, value.score, offer.value, is_topic)
        for slot, value, offer in zip(read.slots, values, offers, strict=True)
    }


def _said_from_lists(read: GuidedInput) -> Mentions:
    listed = {at: place.value for at, place in enumerate(read.places) if place.marks[0] == Mark.LISTED}
    return {
        at: own
        for at, value in listed.items()
        if value.lower() not in ANSWERS and (own := read.mentions(value))
    }


def _by_context(read: GuidedInput, logits: np.ndarray, said: Mentions) -> np.ndarray:
    """Return logits that favour, of several listed values that the user says, the one whose context fits.

    A place in a list hardly shows whether its value followed "from" or "to", but its place in the text does.
    Together, those values stay as likely as they were.
    """
    logits = logits.copy()
    for number, pointed in enumerate(logits[:, START, len(GATES) :]):
        if len(rivals := [at for at in said if read.places[at].owner == number]) > 1:
            both = pointed[rivals] + [pointed[said[at]].max() for at in rivals]
            pointed[rivals] = both - np.logaddexp.reduce(both) + np.logaddexp.reduce(pointed[rivals])
    return logits


def _without_clashes(rankings: list[list[Choice]]) -> list[Choice]:
    """Return each slot's choice. Words that two slots want, as `from` and `to` may, go to the surer."""
    taken: set[int] = set()
    chosen = {}
    for number in sorted(range(len(rankings)), key=lambda own: -rankings[own][0].score):
        free = (own for own in rankings[number] if taken.isdisjoint(own.span))
        chosen[number] = next(free, rankings[number][0])
        taken.update(chosen[number].span)
    return [chosen[number] for number in range(len(rankings))]


def _ranked(
    read: GuidedInput,
    slot: Slot,
    gates: tuple[str | None, ...],
    starts: np.ndarray,
    ends: np.ndarray,
    said: Mentions,
) -> list[Choice]:
    """Return the values that a pair of pointers can mean, the likeliest first. Equal values add up."""
    found: dict[str, list[Choice]] = defaultdict(list)
    weights: dict[str, float] = defaultdict(float)
    for choice in np.flatnonzero(starts >= min(UNLIKELY, starts.max())):
        at, share = int(choice) - len(GATES), float(starts[choice])
        if at < 0:
            own = Choice(gates[choice], share)
        elif read.places[at].token is None:
            own = Choice(as_allowed(slot, read.places[at].value), share)
            if len(said.get(at, ())) == 1 and own.value != gates[KEEP]:  # a new value uses up its one mention
                own = own._replace(span=range(said[at][0], said[at][0] + 1))
        else:
            last, certainty = _likeliest_end(read, at, ends[len(GATES) :])
            own = Choice(read.text_at(at, last), share * certainty, range(at, last + 1))
        key = form_of(own.value)
        found[key].append(own)
        weights[key] += share  # doubt about where a value ends is no reason to leave the slot empty
    return [
        found[key][0]._replace(score=_total(found[key]))
        for key in sorted(found, key=weights.__getitem__, reverse=True)
    ]


def _likeliest_end(read: GuidedInput, first: int, ends: np.ndarray) -> tuple[int, float]:
    last = first
    # A turn's words end at a separator, which has no token. So does a stretch whose middle was cut out.
    while last - first < MAX_VALUE_TOKENS - 1 and _follows(read, last + 1):
        last += 1
    window = ends[first : last + 1]
    best = int((window * LENGTH_DECAY ** np.arange(len(window))).argmax())
    return first + best, float(window[best] / max(window.sum(), 1e-30))


def _follows(read: GuidedInput, at: int) -> bool:
    before, token = read.places[at - 1].token, read.places[at].token
    if before is None or token is None:
        return False
    text = read.user if read.places[at].marks[0] == Mark.USER else read.memory.system
    return not any(map(str.isalnum, text[before.end : token.start]))


def _total(choices: list[Choice]) -> float:
    return round(min(sum(choice.score for choice in choices), 1.0), 4)
