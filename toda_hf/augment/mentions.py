"""Finds and replaces slot values in text."""

import re
import string
from collections.abc import Iterable, Iterator, Mapping

from toda_hf.augment.method import TurnRow
from toda_hf.models.known_values import TRUTHS
from toda_hf.models.values import DONTCARE, loose, normalise, phrases, words_of


def is_copyable(value: str) -> bool:
    """Return whether people say this value word for word, as they do not `dontcare` or `yes` for parking."""
    return normalise(value) not in ("", DONTCARE, *TRUTHS)


def pairs_of(turn: TurnRow) -> list[tuple[str, str]]:
    """Return the slots and values of a turn's state, and those that it lists as mentioned."""
    listed = [(pair["slot"], pair["value"]) for pair in turn.get("values") or ()]
    return [*(turn.get("state") or {}).items(), *listed]


def mentions(text: str, values: Iterable[str]) -> Iterator[tuple[int, int, str]]:
    """Yield the start, the end and the `loose` form of each value that the text mentions.

    The longest value wins, so `north` inside `North American` is not a mention.
    """
    wanted, words = set(map(loose, values)), words_of(text)
    longest = {first: (last, key) for (first, last), key in phrases(words) if key in wanted}
    reached = -1
    for first, (last, key) in longest.items():
        if first > reached:
            reached = last
            yield words[first].start, words[last].end, key


def replace_values(text: str, swaps: Mapping[str, str], values: Iterable[str]) -> str:
    """Return the text with some of its values replaced.

    Args:
        text: What a turn says.
        swaps: The new value for each `loose` form of an old one.
        values: All that the text may mention, so that no part of a longer value is replaced.
    """
    for start, end, key in reversed(list(mentions(text, values))):
        if key in swaps:
            new = swaps[key]
            if re.search(r"(?i)\bthe $", text[:start]):
                new = re.sub(r"(?i)^the ", "", new)
            text = text[:start] + (string.capwords(new) if text[start:end].istitle() else new) + text[end:]
    return text
