"""Marks: the things that a conversation or an entry can have, with the words that the page uses for each."""

import re
from functools import lru_cache
from typing import NamedTuple

from toda_hf.data.labels import DEFINITIONS, OUTCOME_DEFINITIONS, SIGNAL_DEFINITIONS, SYSTEM, USER

NO_ACT = "(no act)"
SIDES = {USER: "customer", SYSTEM: "agent"}
AGENTS_MEANINGS = {
    "reqalts": "Asks whether anything else is needed."
}  # where the definition covers both sides
SIGNAL_SIGNS = {
    "frustration": "Frustration",
    "wants-human": "Asks for a person",
    "still-broken": "Still broken",
    "chasing": "Chases a reply",
    "refusal": "Agent refuses",
    "not-understood": "Agent does not understand",
    "presence-check": "Customer goes quiet",
}


class Mark(NamedTuple):
    """Something that the page can count and filter by.

    Attributes:
        kind: Its family, such as `outcome` or `act`.
        name: What tells it from the others of its family.
        title: What a chart calls it.
        phrase: What the list of conversations calls it, where no chart gives it a context.
        meaning: A sentence that explains it.
        speaker: Whose turns have it, if that is one speaker.
        is_sign: Whether it is a sign of trouble.
    """

    kind: str
    name: str
    title: str
    phrase: str
    meaning: str = ""
    speaker: str = ""
    is_sign: bool = False

    @property
    def key(self) -> str:
        """Its name in the page's address, such as `outcome:resolved` or `act:user:inform`."""
        return ":".join(filter(None, (self.kind, self.speaker, self.name)))


def side_of(speaker: str) -> str:
    """Return what the page calls a speaker."""
    return SIDES.get(speaker, speaker)


def _reworded(definition: str) -> str:
    return re.sub(rf"\b({USER}|{SYSTEM})\b", lambda speaker: SIDES[speaker[0]], definition)


def plain_mark(kind: str, name: str, title: str, meaning: str = "") -> Mark:
    """Return a mark whose title needs no context."""
    return Mark(kind, name, title, title, meaning, is_sign=kind == "sign")


OUTCOMES = {
    name: plain_mark("outcome", name, name.replace("-", " ").capitalize(), _reworded(meaning))
    for name, meaning in OUTCOME_DEFINITIONS.items()
}
ENDED_BADLY = plain_mark("ended", "badly", "Unresolved or abandoned")


def meaning_of(label: str) -> str:
    """Return the definition of an act or a signal, or "" for a label of the user's own."""
    definition = DEFINITIONS.get(label) or SIGNAL_DEFINITIONS.get(label)
    return _reworded(definition.meaning) if definition else ""


@lru_cache(maxsize=4096)  # so that a large log's turns share their marks
def act_mark(speaker: str, act: str) -> Mark:
    """Return the mark of this speaker's turns with this act."""
    meaning = "The model gives it none of its acts." if act == NO_ACT else meaning_of(act)
    meaning = AGENTS_MEANINGS.get(act, meaning) if speaker == SYSTEM else meaning
    return Mark("act", act, act, f"{side_of(speaker).capitalize()}: {act}", meaning, speaker)


@lru_cache(maxsize=4096)
def signal_mark(signal: str) -> Mark:
    """Return the mark of the turns with this signal."""
    title, meaning = SIGNAL_SIGNS.get(signal, signal), meaning_of(signal)
    if definition := SIGNAL_DEFINITIONS.get(signal):
        meaning = f"The {side_of(definition.speaker)} {meaning[0].lower()}{meaning[1:]}"
    return Mark("signal", signal, title, title, meaning, is_sign=signal in SIGNAL_SIGNS)


def reason_mark(reason: str) -> Mark:
    """Return the mark of the conversations with this reason for contact."""
    return Mark("reason", reason, reason, f"Reason: {reason}")


def field_mark(field: str, value: str) -> Mark:
    """Return the mark of the conversations with this value in one of the log's own fields."""
    title = value or "(none)"
    return Mark("field", f"{field}={value}", title, f"{field}: {title}")
