"""The values that training data has for each slot, and the known value that typed words stand for."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from .values import DONTCARE, NEAR, VARIANTS, likeness, loose, normalise, respelt, words_of

TRUTHS = {"yes": True, "true": True, "no": False, "false": False}


def count_values(states: Iterable[Iterable[tuple[str, str]]]) -> dict[str, list[str]]:
    """Return each slot's values, the commonest first, and each as it is most often spelt."""
    counts: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for pairs in states:
        for slot, value in pairs:
            counts[slot][normalise(value)][value] += 1
    return {
        slot: [
            spellings.most_common(1)[0][0]
            for key, spellings in sorted(counts[slot].items(), key=lambda item: (-item[1].total(), item[0]))
            if key not in ("", DONTCARE)
        ]
        for slot in sorted(counts)
    }


class KnownValues:
    """Finds the known value of a slot that some typed words stand for.

    Args:
        values: Each slot's known values, the commonest first.
        closed: No other values are expected, so a misspelling or a part of a known one stands for it too.
    """

    def __init__(self, values: Mapping[str, Sequence[str]], closed: bool = False) -> None:
        self._closed = closed
        self._exact = {slot: {normalise(value): value for value in own[::-1]} for slot, own in values.items()}
        self._loose = {slot: {loose(value): value for value in own[::-1]} for slot, own in values.items()}
        self._shapes = {slot: set(map(_shape, own)) for slot, own in values.items()}
        self.slots_of: dict[str, list[int]] = {}  # by a value's loose form
        for number, slot in enumerate(sorted(values)):
            for key in self._loose[slot].keys() - TRUTHS.keys():
                self.slots_of.setdefault(key, []).append(number)
        # For each slot whose commonest value is a yes or a no: how it spells the two.
        self.truths = {
            slot: {TRUTHS[normalise(value)]: value for value in own[::-1] if normalise(value) in TRUTHS}
            for slot, own in values.items()
            if own and normalise(own[0]) in TRUTHS
        }

    def has_slot(self, slot: str) -> bool:
        """Return whether training had this slot."""
        return slot in self._exact

    def match(self, slot: str, typed: str) -> str | None:
        """Return the known value that these words stand for, or None if they are a new one."""
        if exact := self._exact[slot].get(normalise(typed)):
            return exact
        key, own = loose(typed), self._loose[slot]
        known = own.get(key)
        if not self._closed:
            # `cheaper` means `cheap`, but with another ending a name is another name: `Williams`, `William`.
            is_name = known and ("name" in slot.casefold() or not (typed + known).islower())
            return None if known and is_name and respelt(typed) != respelt(known) else known
        if known:
            return known
        score, nearest = max(((likeness(key, other), own[other]) for other in own), default=(0, ""))
        if score >= NEAR:
            return nearest
        if any(map(str.isdigit, key)):
            return None
        words = _words(typed)
        longer = [value for value in own.values() if words and words < _words(value)]
        shorter = [value for value in own.values() if _words(value) < words]
        return longer[0] if len(longer) == 1 else max(shorter, key=len, default=None)

    def admits(self, slot: str, typed: str) -> bool:
        """Return whether a slot can take this new value. Even a closed one takes new times and numbers."""
        return not self._closed or _shape(typed) in self._shapes[slot]


def _shape(value: str) -> str:
    return re.sub(r"\d+", "0", normalise(value))


def _words(value: str) -> set[str]:
    return {VARIANTS.get(word.key, word.key) for word in words_of(value)} - {"", "the"}
