"""Chooses a slot's value from the chances that TripPy gives its gates, spans and referrals."""

from collections import defaultdict
from collections.abc import Mapping

import numpy as np

from .known_values import KnownValues
from .trippy_heads import CLEAR, DONT_CARE, FALSE, KEEP, OFFER, REFER, SPAN, TRUE
from .trippy_input import TripPyInput
from .values import DONTCARE, MAX_VALUE_WORDS

SPANS_TO_WEIGH = 8
STRANGE_WEIGHT = 0.05  # of a value that does not fit a slot whose values are known


def likeliest_value(
    slot: str,
    read: TripPyInput,
    known: KnownValues,
    gates: np.ndarray,
    ends: np.ndarray,
    sources: Mapping[str, float],
) -> str | None:
    """Return the slot's likeliest value. Where several gates and spans lead to one, their chances add up.

    Args:
        slot: The slot to fill.
        read: The model's input, which has the words and the state so far.
        known: The values that training had for each slot.
        gates: The chance of each gate.
        ends: For each token, the chances that the span starts there and that it ends there.
        sources: For each slot, the chance that it is the one referred to.
    """
    state, truths = read.memory.state, known.truths.get(slot, {})
    ways = [
        (gates[TRUE], truths.get(True)),
        (gates[FALSE], truths.get(False)),
        (gates[OFFER], read.memory.offered.get(slot)),
        *((gates[SPAN] * chance, typed) for chance, typed in _likely_spans(read, ends)),
        *((gates[REFER] * sources[other], value) for other, value in state.items()),
    ]
    chances: dict[str | None, float] = defaultdict(float, {None: gates[CLEAR], DONTCARE: gates[DONT_CARE]})
    chances[state.get(slot)] += gates[KEEP]
    for chance, typed in ways:
        if typed:
            value = typed if typed == DONTCARE else known.match(slot, typed)
            chances[value or typed] += chance * (1 if value or known.admits(slot, typed) else STRANGE_WEIGHT)
    return max(chances, key=chances.__getitem__)


def _likely_spans(read: TripPyInput, ends: np.ndarray) -> list[tuple[float, str]]:
    """Return the chance and the typed text of the likeliest spans, each of whole words of one turn."""
    found = []
    for passage in read.passages:
        spoken = np.flatnonzero([bool(word.key) for word in passage.words])
        if not spoken.size:
            continue
        tokens, extent = np.array(passage.tokens)[spoken], spoken - spoken[:, None]
        chances = np.outer(ends[tokens[:, 0], 0], ends[tokens[:, 1], 1])
        chances[(extent < 0) | (extent >= MAX_VALUE_WORDS)] = 0
        for place in np.argsort(-chances, axis=None)[:SPANS_TO_WEIGH]:
            first, last = (passage.words[spoken[at]] for at in np.unravel_index(place, chances.shape))
            found.append((float(chances.flat[place]), passage.text[first.start : last.end]))
    return sorted(found, reverse=True)[:SPANS_TO_WEIGH]
