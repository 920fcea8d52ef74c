"""Compares slot values, and finds them in a text. This module needs only Python."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from difflib import SequenceMatcher
from functools import lru_cache
from typing import NamedTuple
from unicodedata import normalize

from .dialogue import State

Span = tuple[int, int]  # its first word and its last

DONTCARE = "dontcare"
MAX_VALUE_WORDS = 12
NEAR = 0.85  # the share of letters that a misspelling has in common with its value

# A time or a decimal is one word, so no value starts or ends inside one.
WORD = re.compile(r"(?:(?<!\S)-)?\d+(?: ?: ?\d\d(?!\d)|[.,]\d+)*|(?:[^\W\d_][\u0300-\u036f]*)+|\S")
UNSPOKEN = re.compile("[\u0300-\u036f\u2018\u2019\u201c\u201d'\"`.,!?;:()_ -]")
SAME_AS = dict.fromkeys(("donotcare", "doesntcare"), DONTCARE) | dict.fromkeys(("none", "notmentioned"), "")

NUMBERS = "zero one two three four five six seven eight nine ten eleven twelve"
VARIANTS = {word: f"{number} " for number, word in enumerate(NUMBERS.split())}
VARIANTS |= {"center": "centre", "central": "centre", "theater": "theatre", "&": "and", "st": "saint"}
ENDING = re.compile(r"(?<=[a-z]{4})(?:ly|s|ern|est|er)$")


class Word(NamedTuple):
    """Where a word stands in a text, and the form in which it is compared."""

    start: int
    end: int
    key: str  # empty for punctuation


@lru_cache(maxsize=50_000)
def _key(word: str) -> str:
    if word[-1].isdigit():
        return re.sub(r"^0(?=\d:)", "", word.replace(" ", "")) + " "  # the space keeps `1 2` from `12`
    return UNSPOKEN.sub("", normalize("NFKD", word).casefold())


def words_of(text: str) -> list[Word]:
    """Return a text's words and punctuation marks."""
    return [Word(*match.span(), _key(match[0])) for match in WORD.finditer(text)]


def _keys(value: str) -> list[str]:
    keys = [word.key for word in words_of(value) if word.key]
    return keys[1:] if keys[1:] and keys[0] == "the" else keys


@lru_cache(maxsize=50_000)
def normalise(value: str) -> str:
    """Return the form in which values are compared, which is empty for one that means "not set"."""
    key = "".join(_keys(value)).strip()
    return SAME_AS.get(key, key)


def respelt(value: str) -> str:
    """Return a form that is the same for two spellings of a word, such as `two` and `2`."""
    return "".join(VARIANTS.get(key, key) for key in _keys(value))


@lru_cache(maxsize=50_000)
def loose(value: str) -> str:
    """Return the `respelt` form without an ending such as `-ly`. It finds values, and never scores them."""
    return ENDING.sub("", respelt(value))


def phrases(words: Sequence[Word]) -> Iterator[tuple[Span, str]]:
    """Give every run of words that could be a value, with its `loose` form. Longer runs come later."""
    keys = [VARIANTS.get(word.key, word.key) for word in words]
    for first, key in enumerate(keys):
        joined = ""
        for last in range(first, min(first + MAX_VALUE_WORDS, len(keys)) if key not in ("", "the") else 0):
            if keys[last]:
                joined += keys[last]
                yield (first, last), ENDING.sub("", joined)


def find_value(value: str, words: Sequence[Word], nearly: bool = False) -> list[Span]:
    """Return the spans that spell the value. With `nearly`, a misspelling counts if nothing else does."""
    wanted, runs = loose(value), list(phrases(words))
    found = [span for span, key in runs if key == wanted]
    if found or not nearly:
        return found
    score, span = max(((likeness(key, wanted), span) for span, key in runs), default=(0, (0, 0)))
    return [span] if score >= NEAR else []


def likeness(first: str, second: str) -> float:
    """Return how alike two `loose` forms are, from 0 to 1. Forms with different digits score 0."""
    if 2 * min(len(first), len(second)) < NEAR * (len(first) + len(second)) or first[:1] != second[:1]:
        return 0.0
    if re.findall(r"\d", first) != re.findall(r"\d", second):
        return 0.0
    return SequenceMatcher(None, first, second).ratio()


def changes(before: Mapping[str, str], after: Mapping[str, str]) -> dict[str, str | None]:
    """Return the new value of each slot that differs, or None for one that is no longer set."""
    return {
        slot: after.get(slot)
        for slot in {**before, **after}
        if normalise(before.get(slot, "")) != normalise(after.get(slot, ""))
    }


def as_state(given: Mapping[str, object] | Iterable[Mapping[str, str]]) -> State:
    """Return the slots that are set in a mapping, or in the dataset's list of `{slot, value}`."""
    pairs = given.items() if isinstance(given, Mapping) else ((pair["slot"], pair["value"]) for pair in given)
    return {slot: str(value) for slot, value in pairs if value is not None and normalise(str(value))}


def as_pairs(state: Mapping[str, str]) -> list[dict[str, str]]:
    """Return a state as the dataset's list of `{slot, value}`."""
    return [{"slot": slot, "value": value} for slot, value in state.items()]
