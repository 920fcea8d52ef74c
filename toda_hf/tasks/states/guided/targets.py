"""Finds every choice of a slot's pointers that leads to its true value."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch

from toda_hf.models.encoding import IGNORED
from toda_hf.models.guided_choices import (
    ANY_VALUE,
    CLEAR,
    END,
    GATES,
    KEEP,
    OFFER_END,
    OFFER_START,
    START,
    open_choices,
)
from toda_hf.models.guided_input import GuidedInput, Mark, read_exchange
from toda_hf.models.guided_words import Words, form_of
from toda_hf.models.modeling_guided import GuidedTracker, stacked
from toda_hf.models.values import DONTCARE, find_value, loose, words_of
from toda_hf.tasks.states.guided.steps import Step


@dataclass
class GuidedCollator:
    """Makes steps into the arguments of a schema-guided tracker's `forward`, labels included."""

    model: GuidedTracker

    def __call__(self, steps: Sequence[Step]) -> dict[str, torch.Tensor]:
        inputs = [read_step(step, self.model.words) for step in steps]
        topics = [np.full(len(step.keys), IGNORED if step.state is None else step.is_topic) for step in steps]
        arrays = self.model.collate(inputs) | {
            "labels": stacked(list(map(labels_of, steps, inputs)), IGNORED),
            "topic_labels": stacked([own.astype(np.int8) for own in topics], IGNORED),
        }
        return {name: torch.from_numpy(array) for name, array in arrays.items()}


def read_step(step: Step, words: Words) -> GuidedInput:
    """Return the model's input for a step, in the first of its wordings."""
    return read_exchange(step.text, step.memory, step.wordings[0], words, step.keys)


def labels_of(step: Step, read: GuidedInput) -> np.ndarray:
    """Return 1 for each right choice of each pointer, 0 for each wrong one, and -100 for the rest."""
    choices = open_choices(read)
    right = np.zeros_like(choices)
    for key, own, possible in zip(step.keys, right, choices, strict=True) if step.state is not None else ():
        held, wanted = step.memory.state.get(key, ""), (step.state or {}).get(key, ())
        forms = set(map(form_of, wanted)) or {""}
        stays = form_of(held) in forms
        own[START, [KEEP, ANY_VALUE, CLEAR]] = stays, DONTCARE in forms, not wanted
        _point_at(wanted, read, own[START], own[END])
        if not stays and not (own & possible)[START].any():
            _point_near(wanted, read, own[START], own[END])
        if step.offered is not None:
            own[OFFER_START, KEEP] = key not in step.offered
            _point_at(
                [step.offered[key]] if key in step.offered else [], read, own[OFFER_START], own[OFFER_END]
            )
    return np.where(choices, right, IGNORED).astype(np.int8)


def _point_at(values: Sequence[str], read: GuidedInput, starts: np.ndarray, ends: np.ndarray) -> None:
    forms = set(map(form_of, values))
    for at, place in enumerate(read.places if values else ()):
        starts[len(GATES) + at] |= bool(place.value) and form_of(place.value) in forms
    for role, text in _texts(read).items():
        for value in map(str.lower, values):
            start = -1
            while value and (start := text.lower().find(value, start + 1)) >= 0:
                _mark(read, role, start, start + len(value), starts, ends)


def _point_near(values: Sequence[str], read: GuidedInput, starts: np.ndarray, ends: np.ndarray) -> None:
    """Point at other spellings of a value, such as `two` for `2`, for labels that are not as typed."""
    forms = set(map(loose, values))
    for at, place in enumerate(read.places):
        starts[len(GATES) + at] |= bool(place.value) and loose(place.value) in forms
    for role, text in _texts(read).items():
        words = words_of(text)
        for first, last in (span for value in values for span in find_value(value, words, nearly=True)):
            _mark(read, role, words[first].start, words[last].end, starts, ends)


def _texts(read: GuidedInput) -> dict[int, str]:
    return {Mark.USER: read.user, Mark.SYSTEM: read.memory.system}


def _mark(read: GuidedInput, role: int, start: int, end: int, starts: np.ndarray, ends: np.ndarray) -> None:
    """Mark the places at which these characters start and end, if they are whole words of the input."""
    tokens = [(at, own.token) for at, own in enumerate(read.places) if own.token and own.marks[0] == role]
    first = [at for at, token in tokens if token.start == start and token.opens_word]
    last = [at for at, token in tokens if token.end == end and token.closes_word]
    if first and last:
        starts[len(GATES) + first[0]] = ends[len(GATES) + last[0]] = True
