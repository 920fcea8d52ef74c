"""Gives lists of values to slots that have none, so that a tracker learns to choose from a list by context.

In the corpora, two slots seldom share a list. In users' schemas they often do, as `from` and `to` share the
stations, and then it is not enough to see that a listed value was said.
"""

import random
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import replace

from toda_hf.data.slots import Slot
from toda_hf.models.guided_words import form_of
from toda_hf.models.values import DONTCARE
from toda_hf.tasks.states.guided.steps import Step

MAX_WORDS = 3
FILLERS = (2, 8)  # the fewest and the most values that a list has besides those of the conversation


class InventedLists:
    """Makes lists from the values that each slot takes in training.

    Args:
        steps: The training steps.
    """

    def __init__(self, steps: Iterable[Step]) -> None:
        found: dict[str, set[str]] = defaultdict(set)
        for step in steps:
            for key in step.keys:
                found[key].update((step.state or {}).get(key, ())[:1])
        self._taken = {key: set(filter(_suits_a_list, values)) for key, values in found.items()}
        self._sorted = {key: sorted(values) for key, values in self._taken.items()}

    def __call__(self, step: Step, rng: random.Random) -> Step:
        """Return the step with a list for each free slot that can take the values of another."""
        free = [key for key, slot in zip(step.keys, step.wordings[0], strict=True) if not slot.values]
        lists = {}
        for key in free:
            alike = [other for other in free if not self._taken[key].isdisjoint(self._taken[other])]
            if len(alike) > 1:
                lists[key] = self._list_for(key, alike, step, rng)

        def listed(key: str, slot: Slot) -> Slot:
            return replace(slot, values=lists[key]) if lists.get(key) else slot

        return step._replace(wordings=[tuple(map(listed, step.keys, own)) for own in step.wordings])

    def _list_for(self, key: str, alike: list[str], step: Step, rng: random.Random) -> tuple[str, ...]:
        said = [value for other in (key, *alike) for value in _values_of(other, step)]
        if not all(map(_suits_a_list, said)):
            return ()
        others = rng.choices(self._sorted[key], k=rng.randint(*FILLERS))
        return tuple(sorted({form_of(value): value for value in (*others, *reversed(said))}.values()))


def _suits_a_list(value: str) -> bool:
    """Return whether anyone would list such a value: a place or a name, and no date, time or code."""
    return value != DONTCARE and len(value.split()) <= MAX_WORDS and not any(map(str.isdigit, value))


def _values_of(key: str, step: Step) -> list[str]:
    """Return what a slot holds or is offered, before the step and after it."""
    held, wanted = step.memory.state.get(key), (step.state or {}).get(key, ())
    new = None if held in wanted else next((own for own in wanted if own in step.text), wanted and wanted[0])
    values = (held, new, step.memory.offered.get(key), (step.offered or {}).get(key))
    return [value for value in values if value and value != DONTCARE]
