"""Invents values and hides known ones in training, so that a tracker learns to copy values new to it."""

import random
import re
from dataclasses import dataclass, replace

from toda_hf.augment.mentions import is_copyable, replace_values
from toda_hf.data.dialogue import State
from toda_hf.models.values import changes, find_value, loose, words_of
from toda_hf.tasks.states.examples import Step

LINKS = ("of", "the", "and", "in", "a", "of the")
LENGTHS = (1, 1, 2, 2, 3, 3, 4, 5)
# In training, every value is a known one. If all were marked so, TripPy would never copy an unmarked one.
UNMARKED_SHARE = 0.15  # of the turns and, in the others, of the slots


@dataclass
class StepNoise:
    """Changes a training step at random.

    Attributes:
        slots: The model's slots, in its own order.
        value_noise: For each slot, the chance that a new value of it is swapped for an invented one.
        offer_dropout: The chance that the list of what the system offered is withheld.
        words: What invented values are made of.
    """

    slots: list[str]
    value_noise: dict[str, float]
    offer_dropout: float
    words: list[str]

    def __call__(self, step: Step, rng: random.Random) -> Step:
        share = 1 if rng.random() < UNMARKED_SHARE else UNMARKED_SHARE
        unmarked = tuple(number for number in range(len(self.slots)) if rng.random() < share)
        return self._with_new_values(step, rng)._replace(unmarked=unmarked)

    def _with_new_values(self, step: Step, rng: random.Random) -> Step:
        memory, state = step.memory, step.state or {}
        if rng.random() < self.offer_dropout:
            memory = replace(memory, offered={})
        user, system, _ = memory.context()
        swaps = {
            loose(value): invented_value(value, self.words, rng)
            for slot, value in changes(memory.state, state).items()
            if value
            and rng.random() < self.value_noise.get(slot, 0)
            and is_copyable(value)
            and any(find_value(value, words_of(text)) for text in (user, system))
        }
        if not swaps:
            return Step(memory, state)

        def swapped(values: State) -> State:
            return {slot: swaps.get(loose(value), value) for slot, value in values.items()}

        others = [*state.values(), *memory.state.values()]
        turns = tuple((speaker, replace_values(text, swaps, others)) for speaker, text in memory.turns)
        memory = replace(memory, turns=turns, offered=swapped(memory.offered), state=swapped(memory.state))
        return Step(memory, swapped(state))


def invented_value(value: str, words: list[str], rng: random.Random) -> str:
    """Return an invented value: a number, time or code of the same shape, or else a name of these words."""
    if not words or (re.search(r"\d", value) and len(re.findall(r"[^\W\d]{3,}", value)) < 1):
        return re.sub(r"\d", lambda _: rng.choice("123456789"), value)
    length = rng.choice(LENGTHS) if " " in value or rng.random() < 0.3 else 1
    return " ".join(_word(words, rng, 0 < at < length - 1) for at in range(length))


def _word(words: list[str], rng: random.Random, is_inside: bool) -> str:
    # The commonest come first, and titles are as often made of those as of rare ones.
    first, second = (words[int(len(words) * rng.random() ** 3)] for _ in range(2))
    draw = rng.random()
    if is_inside and draw < 0.3:
        return rng.choice(LINKS)
    return first[: rng.randint(2, 4)] + second[-rng.randint(1, 4) :] if draw > 0.7 else first
