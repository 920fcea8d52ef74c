"""Changes a step at random, so that the tracker learns to read descriptions and not to know them by heart."""

import random
import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from toda_hf.augment.mentions import is_copyable
from toda_hf.data.dialogue import State
from toda_hf.data.slots import Slot
from toda_hf.models.guided_input import size_of
from toda_hf.models.guided_tracking import PASS_TOKENS
from toda_hf.models.guided_words import Words
from toda_hf.tasks.states.guided.lists import InventedLists
from toda_hf.tasks.states.guided.other_talk import alone
from toda_hf.tasks.states.guided.recipe import GuidedRecipe
from toda_hf.tasks.states.guided.steps import Step
from toda_hf.tasks.states.noise import invented_value

# The share of the untouched slots that a step keeps. They are most of its cost, and teach little.
KEPT_SHARES = (0.15, 0.3, 0.3, 0.5, 1.0)
SERVICE_DROPOUT = 0.4
TOPIC_DROPOUT = 0.15
# The share of off-topic steps that forget the other services' values, which would give the topic away.
ALONE = 0.7
FORGETTING = 0.15  # of the values that the exchange repeats, so that a tracker mends an earlier miss
CASE_DROPOUT = 0.12
CODE_NOISE = 4  # times `value_noise`: new digits keep a value's kind, as new words do not
CODE = re.compile(r"\d{3}")


@dataclass
class GuidedNoise:
    """Chooses a step's wording and slots, and adds noise to them.

    Attributes:
        words: The model's tokenizer.
        recipe: How much there is of each kind of noise.
        vocabulary: What invented values are made of.
        lists: What gives lists to slots that have none.
    """

    words: Words
    recipe: GuidedRecipe
    vocabulary: list[str]
    lists: InventedLists

    def __call__(self, step: Step, rng: random.Random) -> Step:
        if self.recipe.list_noise and rng.random() < self.recipe.list_noise:
            step = self.lists(step, rng)
        if self.recipe.other_talk and rng.random() < (self.recipe.other_talk if step.is_topic else ALONE):
            step = alone(step)
        step = self._with_new_values(_with_slips(step, rng), rng)
        if rng.random() < CASE_DROPOUT:
            step = step._replace(text=step.text.lower().rstrip(".!?") or step.text)
        return self._with_some_slots(step, rng)

    def _with_some_slots(self, step: Step, rng: random.Random) -> Step:
        wording = step.wordings[0] if rng.random() < 0.2 else rng.choice(step.wordings)
        drops_service = self.recipe.schema_noise and not step.has_rivals and rng.random() < SERVICE_DROPOUT
        share, size = rng.choice(KEPT_SHARES), 0
        slots: dict[str, Slot] = {}
        pairs = rng.sample(list(zip(step.keys, wording, strict=True)), len(wording))
        for key, slot in sorted(pairs, key=lambda pair: not step.matters(pair[0])):
            if size < PASS_TOKENS and (step.matters(key) or len(slots) < 2 or rng.random() < share):
                slots[key] = self._blurred(replace(slot, service="") if drops_service else slot, rng)
                size += size_of(slots[key], self.words)
        return step._replace(wordings=[tuple(slots.values())], keys=list(slots))

    def _blurred(self, slot: Slot, rng: random.Random) -> Slot:
        if rng.random() >= self.recipe.schema_noise or not slot.description:
            return slot
        lost = rng.choice(["name", "description", "description", "values"])
        if lost == "values":  # only numbers are always said as they are listed
            return replace(slot, values=()) if all(map(str.isdigit, slot.values)) else slot
        return replace(slot, name="") if lost == "name" else replace(slot, description="")

    def _with_new_values(self, step: Step, rng: random.Random) -> Step:
        memory, state = step.memory, step.state or {}
        listed = {key for key, slot in zip(step.keys, step.wordings[0], strict=True) if slot.values}
        taken = {value for key, values in state.items() if key in listed for value in values}
        swaps = {
            value: invented_value(value, self.vocabulary if _is_name(value) else [], rng)
            for key in step.keys
            if step.matters(key)
            for value in state.get(key, ())
            if value not in taken
            and is_copyable(value)
            and (_is_name(value) or CODE.search(value))
            and (value in step.text or value in memory.system)
            and rng.random() < self.recipe.value_noise * (1 if _is_name(value) else CODE_NOISE)
        }
        if not swaps:
            return step
        pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, sorted(swaps, key=len)[::-1]))})(?!\w)")

        def swap(text: str) -> str:
            return pattern.sub(lambda match: swaps[match[0]], text)

        memory = replace(memory, system=swap(memory.system), earlier=swap(memory.earlier))
        return step._replace(
            text=swap(step.text),
            memory=replace(memory, state=_each(swap, memory.state), offered=_each(swap, memory.offered)),
            state={key: tuple(map(swap, values)) for key, values in state.items()},
            offered=step.offered and _each(swap, step.offered),
        )


def _with_slips(step: Step, rng: random.Random) -> Step:
    """Return the step with a memory that has the gaps of a real tracker's."""
    memory, heard = step.memory, f"{step.memory.system} {step.text}"
    state = {key: own for key, own in memory.state.items() if own not in heard or rng.random() > FORGETTING}
    topic, draw = memory.topic, rng.random()
    if draw < TOPIC_DROPOUT:
        topic = {}
    elif draw < 2 * TOPIC_DROPOUT and step.is_topic:
        topic = dict.fromkeys(step.keys, rng.random() < 0.8)
    return step._replace(memory=replace(memory, state=state, topic=topic))


def _is_name(value: str) -> bool:
    return value[0].isupper() and not any(map(str.isdigit, value))


def _each(change: Callable[[str], str], values: State) -> State:
    return {key: change(value) for key, value in values.items()}
