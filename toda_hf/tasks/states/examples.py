"""Training examples for trackers: each user turn, with the true state before it and after it."""

import logging
import random
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from toda_hf.corpora.corpus import Source
from toda_hf.corpora.loading import read_dialogues, read_sources
from toda_hf.data.dialogue import Dialogue, State
from toda_hf.data.errors import TodaError
from toda_hf.logs.detection.states import unify_slots
from toda_hf.logs.dialogues import STATE, gather_dialogues
from toda_hf.logs.log import Log
from toda_hf.models.known_values import TRUTHS, count_values
from toda_hf.models.tracking import USER, Memory
from toda_hf.models.values import DONTCARE, changes, find_value, normalise, words_of
from toda_hf.tasks.states.recipe import TrackerRecipe
from toda_hf.training.recipe import Recipe
from toda_hf.training.sources import augmented, in_passes, load_configs, own_source

logger = logging.getLogger(__name__)

MAX_SLOTS = 300
SHOWN_VALUES = 3


class Step(NamedTuple):
    """One user turn to learn from: what the tracker knows by then, and the true state after it."""

    memory: Memory  # its latest turn is the user's
    state: State | None  # None in a filler, which adds nothing to the loss
    unmarked: tuple[int, ...] = ()  # slots whose known values TripPy is not shown


@dataclass
class StateExamples:
    """The turns to train on, the dialogues to score on, and what the training data says of each slot."""

    train: list[Step] = field(default_factory=list)
    validation: list[Dialogue] = field(default_factory=list)
    known_values: dict[str, list[str]] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)


def corpus_examples(recipe: TrackerRecipe) -> StateExamples:
    """Return one epoch's examples from the configs that the recipe names."""
    train: list[Dialogue] = []
    validation: list[Dialogue] = []
    for name, splits in load_configs(recipe, "state").items():
        rng = random.Random(f"{recipe.data_seed}/{name}")
        dialogues = read_dialogues(splits["train"])
        held_out = read_dialogues(splits["validation"]) if "validation" in splits else []
        if recipe.train_on_validation:
            dialogues, held_out = dialogues + held_out, []
        train += in_passes(dialogues, recipe.config[name], rng)
        validation += rng.sample(held_out, min(len(held_out), recipe.max_eval_dialogues))
    if not train:
        raise TodaError("config: the shares leave no dialogue to train on. Raise them.")
    sources = read_sources(recipe.data, sorted({str(dialogue.fields["corpus"]) for dialogue in train}))
    return _examples(recipe, train, validation, list(sources.values()))


def file_examples(logs: Sequence[Log], recipe: TrackerRecipe) -> StateExamples:
    """Return the examples from a user's logs with states, with some dialogues held out."""
    train, validation = own_dialogues(logs, recipe)
    return _examples(recipe, train, validation, [own_source(recipe)])


def own_dialogues(
    logs: Sequence[Log], recipe: Recipe, slots: Sequence[str] = ()
) -> tuple[list[Dialogue], list[Dialogue]]:
    """Return a user's dialogues with states: those to train on, and those held out.

    Args:
        logs: The user's logs.
        recipe: Says how many to hold out.
        slots: The spellings to give the slots' names, where a schema has them.
    """
    dialogues = [
        dialogue
        for dialogue in unify_slots(gather_dialogues(logs, needs=STATE), slots)
        if any(turn.speaker == USER and turn.state is not None for turn in dialogue.turns)
    ]
    train, validation = _hold_out(dialogues, recipe.holdout, random.Random(recipe.data_seed))
    if recipe.holdout and not validation:
        warnings.warn(
            f"{recipe.data} has too few dialogues to hold some out, so there are no scores.", stacklevel=2
        )
    steps = (step for dialogue in train for step in steps_of(dialogue))
    kept = [slot in (step.state or ()) for step in steps for slot in step.memory.state]
    if 2 * sum(kept) < len(kept):
        warnings.warn(
            f"In {recipe.data}, most slots are gone again one turn after they were set, and the tracker will "
            "learn to drop them. Each turn should have the whole state so far, not only what is new.",
            stacklevel=2,
        )
    return train, validation


def _hold_out(
    dialogues: list[Dialogue], share: float, rng: random.Random
) -> tuple[list[Dialogue], list[Dialogue]]:
    """Hold out whole dialogues, but never more than half of those that have a slot."""

    def slots_of(dialogue: Dialogue) -> set[str]:
        return {slot for turn in dialogue.turns if turn.speaker == USER for slot in turn.state or ()}

    spare = Counter(slot for dialogue in dialogues for slot in slots_of(dialogue))
    spare = Counter({slot: count // 2 for slot, count in spare.items()})
    wanted = max(round(share * len(dialogues)), share > 0)
    train: list[Dialogue] = []
    validation: list[Dialogue] = []
    for dialogue in rng.sample(dialogues, len(dialogues)):
        if len(validation) < wanted and all(spare[slot] for slot in slots_of(dialogue)):
            validation.append(dialogue)
            spare.subtract(slots_of(dialogue))
        else:
            train.append(dialogue)
    return train, validation


def _examples(
    recipe: TrackerRecipe, train: list[Dialogue], validation: list[Dialogue], sources: list[Source]
) -> StateExamples:
    steps = [step for dialogue in train for step in steps_of(dialogue)]
    known = count_values(step.state.items() for step in steps if step.state)
    if not known:
        raise TodaError(
            f"No user turn of {recipe.data} has a value in its state. States go on the user's rows."
        )
    if len(known) > MAX_SLOTS:
        raise TodaError(f"{recipe.data} has {len(known):,} different slots, over the limit of {MAX_SLOTS}.")
    counts = _count_unfound(steps)
    steps += [step for dialogue in augmented(train, recipe) for step in steps_of(dialogue)]
    return StateExamples(steps, validation, known, sources, counts)


def steps_of(dialogue: Dialogue) -> Iterator[Step]:
    """Give a step for each user turn that has a true state, with the true state before it in memory."""
    memory = Memory()
    for turn in dialogue.turns:
        if not turn.text:  # the tracker passes over blank turns too
            continue
        memory = memory.hearing(turn)
        if turn.speaker == USER:
            if turn.state is not None:
                yield Step(memory, turn.state)
            memory = memory.settled(memory.state if turn.state is None else turn.state)


def _count_unfound(steps: list[Step]) -> dict[str, int]:
    """Count the labelled values that are nowhere in the text, which are often slips in the labels."""
    new = [
        (step.memory, slot, value)
        for step in steps
        for slot, value in changes(step.memory.state, step.state or {}).items()
        if value
    ]
    unfound = [
        f"{slot}={value}"
        for memory, slot, value in new
        if normalise(value) not in (DONTCARE, *TRUTHS, *map(normalise, memory.state.values()))
        and not any(find_value(value, words_of(text), nearly=True) for _, text in memory.turns)
    ]
    shown = ", ".join(pair for pair, _ in Counter(unfound).most_common(SHOWN_VALUES))
    logger.info(
        "Could not find %s of %s labelled values in the text%s.",
        *(f"{len(own):,}" for own in (unfound, new)),
        f", such as {shown}" * bool(shown),
    )
    return {"labelled_values": len(new), "values_not_found": len(unfound)}
