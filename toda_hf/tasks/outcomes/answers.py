"""Reads the answer for each conversation from the column that a user names."""

import logging
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from toda_hf.data.dialogue import Dialogue
from toda_hf.data.errors import TodaError
from toda_hf.logs.fields import field_number, field_text, find_field
from toda_hf.logs.log import listing
from toda_hf.tasks.outcomes.model import Target

logger = logging.getLogger(__name__)

NO_ANSWER = {"", "-", "?", "n/a", "na", "#n/a", "nan", "null"}
MAX_LABELS = 30
MOSTLY = 0.8  # where this share of the answers are numbers, a word among them is a mistake


class Answers(NamedTuple):
    """The conversations that have an answer, and for each its rating or the number of its class."""

    target: Target
    dialogues: list[Dialogue]
    values: np.ndarray


def read_answers(
    dialogues: Sequence[Dialogue], name: str, place: str, target: Target | None = None
) -> Answers:
    """Return the answers in a column.

    Args:
        name: The column, as the user typed it.
        place: The log's name, for messages.
        target: What a trained model predicts. Without it, the answers say what is to be predicted.
    """
    column = column_of(dialogues, name, place)
    answered = [own for own in dialogues if field_text(own.fields.get(column)).casefold() not in NO_ANSWER]
    if len(answered) < len(dialogues):
        logger.info(
            "Leaving out %s conversation(s) with no %s", f"{len(dialogues) - len(answered):,}", column
        )
    texts = [field_text(dialogue.fields[column]) for dialogue in answered]
    if len({field_number(text) if field_number(text) is not None else text.casefold() for text in texts}) < 2:
        raise TodaError(f"{place}: {column!r} needs at least two different values. Name another column.")
    target = target or _target_of(column, texts, place)
    values = [_value_of(text, target) for text in texts]
    if None in values:
        at = values.index(None)
        expected = "a number" if target.is_rating else f"one of {listing(_classes(target))}"
        raise TodaError(
            f"{place}: the {column} of conversation {answered[at].id!r} is {texts[at][:40]!r}, which is not "
            f"{expected}. Change it, or leave it empty."
        )
    return Answers(target, answered, np.array(values))


def read_groups(dialogues: Sequence[Dialogue], name: str | None, place: str) -> np.ndarray:
    """Return a number for each conversation, which those with one value in this column share."""
    column = column_of(dialogues, name, place) if name else ""
    numbers: dict[str | int, int] = {}
    keys = (field_text(own.fields.get(column)) or at for at, own in enumerate(dialogues))
    return np.array([numbers.setdefault(key, len(numbers)) for key in keys])


def column_of(dialogues: Sequence[Dialogue], name: str, place: str) -> str:
    """Return the field that a user's name means."""
    try:
        return find_field((dialogue.fields for dialogue in dialogues), name)
    except TodaError as error:
        raise TodaError(f"{place}: {error}") from None


def _target_of(column: str, texts: Sequence[str], place: str) -> Target:
    numbers = [number for number in map(field_number, texts) if number is not None]
    distinct = set(numbers)
    if len(numbers) >= MOSTLY * len(texts) and len(distinct) > 1 and not _are_words(texts):
        return Target(column=column, span=(min(numbers), max(numbers)), is_rating=len(distinct) > 2)
    spellings = {text.casefold(): text for text, _ in reversed(Counter(texts).most_common())}
    if len(spellings) > MAX_LABELS:
        raise TodaError(
            f"{place}: {column!r} has {len(spellings):,} different labels, and the limit is {MAX_LABELS}. "
            "Name a column of numbers or of a few labels."
        )
    return Target(column=column, labels=tuple(sorted(spellings.values())))


def _are_words(texts: Sequence[str]) -> bool:
    """Return whether these are labels such as yes, no and partly, of which only some read as numbers."""
    return all(text[0].isalpha() for text in texts) and None in map(field_number, texts)


def _classes(target: Target) -> Sequence[str]:
    return target.labels or [field_text(number) for number in target.span]


def _value_of(text: str, target: Target) -> float | None:
    if target.labels:
        return next((at for at, own in enumerate(target.labels) if own.casefold() == text.casefold()), None)
    number = field_number(text)
    if target.is_rating:
        return number
    return next((at for at, own in enumerate(target.span) if own == number), None)
