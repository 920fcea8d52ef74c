"""Batches for the trackers, with the labels that say what each should learn from a turn."""

from collections.abc import Sequence

import numpy as np

from toda_hf.models.encoding import IGNORED
from toda_hf.models.known_values import TRUTHS
from toda_hf.models.modeling_mintl import MinTL
from toda_hf.models.modeling_tracker import padded
from toda_hf.models.modeling_trippy import TripPy
from toda_hf.models.trippy_heads import CLEAR, DONT_CARE, FALSE, GATES, KEEP, OFFER, REFER, SPAN, TRUE
from toda_hf.models.trippy_input import NEW_SYSTEM, NEW_USER, PRESENT, Passage, TripPyInput
from toda_hf.models.values import DONTCARE, changes, find_value, loose, normalise
from toda_hf.tasks.states.examples import Step


def mintl_batch(model: MinTL, steps: Sequence[Step]) -> dict[str, np.ndarray]:
    """Return MinTL's inputs, with the tokens that spell each turn's changes as labels."""
    batch = model.collate([model.read(step.memory) for step in steps])
    targets = [
        [IGNORED] if state is None else model.spell(dict(sorted(changes(memory.state, state).items())))
        for memory, state, _ in steps
    ]
    return batch | {"labels": padded(targets, IGNORED)}


def trippy_batch(model: TripPy, steps: Sequence[Step]) -> dict[str, np.ndarray]:
    """Return TripPy's inputs, with labels on each gate, span and referral that leads to the true state."""
    inputs = [model.read(step.memory) for step in steps]
    batch, slots = model.collate(inputs), model.config.slots
    gates = np.zeros((len(steps), len(slots), len(GATES)), dtype=np.int64)
    # These are not bool, which `Trainer` cannot pad.
    spans = np.zeros((*batch["input_ids"].shape, len(slots), 2), dtype=np.int8)
    referrals = np.zeros((len(steps), len(slots), len(slots)), dtype=np.int8)
    for row, ((memory, state, unmarked), read) in enumerate(zip(steps, inputs, strict=True)):
        batch["token_marks"][row, :, list(unmarked), :PRESENT] = False
        if state is None:
            gates[row] = IGNORED
            continue
        gates[row, :, KEEP] = 1
        for slot, value in changes(memory.state, state).items():
            number = slots.index(slot)
            right, places, sources = _ways(model, read, slot, value)
            gates[row, number] = np.isin(GATES, right) if right else IGNORED
            for start, end in places:
                spans[row, start, number, 0] = spans[row, end, number, 1] = True
            referrals[row, number, [slots.index(source) for source in sources]] = True
    return batch | {"labels": gates, "span_labels": spans, "refer_labels": referrals}


def _ways(
    model: TripPy, read: TripPyInput, slot: str, value: str | None
) -> tuple[list[int], list[tuple[int, int]], list[str]]:
    """Return the gates, the spans and the slots that lead to a new value. The nearest source wins."""
    if value is None or normalise(value) == DONTCARE:
        return [CLEAR if value is None else DONT_CARE], [], []
    if slot in model.known.truths and normalise(value) in TRUTHS:
        return [TRUE if TRUTHS[normalise(value)] else FALSE], [], []
    user, system, earlier = (
        [passage for passage in read.passages if is_wanted(passage.role)]
        for is_wanted in (NEW_USER.__eq__, NEW_SYSTEM.__eq__, NEW_SYSTEM.__lt__)
    )
    if places := _find(model, user, slot, value):
        return [SPAN], places, []
    places = _find(model, system, slot, value)
    if _stands_for(model, read.memory.offered.get(slot, ""), slot, value):
        return [OFFER], places, []
    sources = [other for other, own in read.memory.state.items() if loose(own) == loose(value)]
    sources = [other for other in sources if other != slot]
    if not places and not sources:
        places = _find(model, earlier, slot, value)
    return [SPAN] * bool(places) + [REFER] * bool(sources), places, sources


def _stands_for(model: TripPy, typed: str, slot: str, value: str) -> bool:
    return bool(typed) and loose(model.known.match(slot, typed) or typed) == loose(value)


def _find(model: TripPy, passages: list[Passage], slot: str, value: str) -> list[tuple[int, int]]:
    found = [(own, span) for own in passages for span in find_value(value, own.words, nearly=True)]
    if not found and model.config.closed_values:
        found = [(own, span) for own in passages for span in _find_part(model, own, slot, value)]
    return [(own.tokens[first][0], own.tokens[last][1]) for own, (first, last) in found]


def _find_part(model: TripPy, passage: Passage, slot: str, value: str) -> list[tuple[int, int]]:
    """Find the longest part of a name that can mean no other, as `Kings Cross` for `London Kings Cross`."""
    words = value.split()
    for size in range(len(words) - 1, 0, -1):
        for part in (" ".join(words[at : at + size]) for at in range(len(words) - size + 1)):
            spans = find_value(part, passage.words) if len(loose(part)) > 3 else []
            if spans and _stands_for(model, part, slot, value):
                return spans
    return []
