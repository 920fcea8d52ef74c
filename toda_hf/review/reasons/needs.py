"""Picks the sentences in which a customer says what they came for."""

from collections.abc import Sequence

from toda_hf.data.dialogue import Turn
from toda_hf.data.labels import USER
from toda_hf.models.decoding import Tag

MIN_WORDS = 4
MAX_CHARACTERS = 300


def need_of(turns: Sequence[Turn], tags: Sequence[Tag]) -> str:
    """Return the customer's first turn that states a problem, a request or a goal, or "" if none does."""
    for turn, tag in zip(turns, tags, strict=True):
        labels = {*(tag["acts"] or ()), *(tag["signals"] or ())}
        is_long = len(turn.text.split()) >= MIN_WORDS
        if turn.speaker == USER and is_long and labels & {"problem", "request", "inform"}:
            return turn.text[:MAX_CHARACTERS]
    return ""
