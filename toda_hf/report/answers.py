"""The figures that the page leads with: how conversations end, why customers come, and what agents do."""

from collections.abc import Sequence
from textwrap import shorten
from typing import NamedTuple

from toda_hf.data.labels import SIGNAL_DEFINITIONS, SYSTEM, USER
from toda_hf.data.words import count_words
from toda_hf.report.census import Census, Figure
from toda_hf.report.conversations import Conversation
from toda_hf.report.marks import OUTCOMES, act_mark, reason_mark, signal_mark
from toda_hf.report.trouble import FAILED, NOTICES, SUCCEEDED, can_see_trouble
from toda_hf.review import Reason
from toda_hf.tasks.acts.tagger import Tagger

MAX_NEED_CHARACTERS = 200
MIN_NEED_WORDS = 4
# The acts and signals of an agent that a desk looks for, in the order of a conversation.
HABITS = {
    "sys-hi": "Greet",
    "identity-check": "Check who it is",
    "apology": "Apologise",
    "hold": "Ask to hold",
    "instruction": "Give steps to take",
    "handoff": "Pass it on",
    "follow-up": "Promise to follow up",
    "reqalts": "Offer more help",
    "bye": "Close with a farewell",
}


class ReasonRow(NamedTuple):
    """A reason for contact, with what a typical customer said and how its conversations end."""

    figure: Figure
    example: str
    outcomes: list[Figure]


class Answers(NamedTuple):
    """The overview's figures. A list is empty, and `frustrated` is None, where the model cannot tell."""

    outcomes: list[Figure]
    frustrated: Figure | None
    reasons: list[ReasonRow]
    signs: list[Figure]
    sees_trouble: bool
    habits: list[tuple[str, Figure]]
    notices: list[Figure]


def find_answers(census: Census, reasons: Sequence[Reason], tagger: Tagger) -> Answers:
    """Return the overview's figures. Only a model that reviews has `reasons`."""
    signs = [census.figure(mark) for mark in census.marks if mark.is_sign]
    agents_labels = {*tagger.speaker_labels.get(SYSTEM, ()), *tagger.signals}
    has_notices = not reasons and {SUCCEEDED, FAILED} <= agents_labels
    return Answers(
        outcomes=[census.figure(mark) for mark in OUTCOMES.values() if reasons],
        frustrated=census.figure(signal_mark("frustration")) if "frustration" in tagger.signals else None,
        reasons=[
            ReasonRow(
                census.figure(mark), reason.example, [census.figure(own, mark) for own in OUTCOMES.values()]
            )
            for reason in reasons
            for mark in [reason_mark(reason.name)]
        ],
        signs=sorted(signs, key=lambda figure: -figure.conversations),
        sees_trouble=can_see_trouble([*tagger.labels, *tagger.signals]),
        habits=[
            (
                title,
                census.figure(signal_mark(label) if label in SIGNAL_DEFINITIONS else act_mark(SYSTEM, label)),
            )
            for label, title in HABITS.items()
            if label in agents_labels
        ],
        notices=[census.figure(mark) for mark in NOTICES.values() if has_notices],
    )


def need_of(conversation: Conversation) -> str:
    """Return what the customer came for: as the review has it, or else their first turn of a few words."""
    if not (need := conversation.review.need if conversation.review else ""):
        turns = [tagged.turn for tagged in conversation.turns]
        need = min(
            turns, key=lambda turn: (turn.speaker != USER, count_words(turn.text) < MIN_NEED_WORDS)
        ).text
    return excerpt(need, MAX_NEED_CHARACTERS)


def excerpt(text: str, characters: int) -> str:
    """Return the start of a text on one line, cut between words if it has any spaces to cut at."""
    words = shorten(text[: 2 * characters], characters, placeholder="…")
    return (
        words
        if len(words) > characters / 2 or words[-1:] != "…"
        else " ".join(text[:characters].split()) + "…"
    )
