"""The steps that a schema-guided tracker trains on, and the dialogues that it is scored on."""

import logging
import random
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby

from toda_hf.corpora.corpus import Source
from toda_hf.corpora.loading import read_sources
from toda_hf.corpora.slots.described import DescribedDialogue, DescribedTurn, Service, read_described
from toda_hf.data.dialogue import Dialogue, State
from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.data.schemas import read_schema
from toda_hf.data.slots import Schema
from toda_hf.logs.log import Log
from toda_hf.models.guided_words import spoken
from toda_hf.models.tracking import REMEMBERED_TURNS, USER
from toda_hf.models.values import changes
from toda_hf.tasks.states.examples import own_dialogues
from toda_hf.tasks.states.guided.other_talk import with_unrelated_services
from toda_hf.tasks.states.guided.recipe import GuidedRecipe
from toda_hf.tasks.states.guided.steps import Step, steps_of
from toda_hf.training.sources import in_passes, own_source

logger = logging.getLogger(__name__)

OFF_TOPIC_SHARE = 0.4  # of the quiet turns that are kept, for the services that a turn is not about


@dataclass
class GuidedExamples:
    """The steps to train on, the dialogues to score on by config, and the schema that the model keeps."""

    train: list[Step] = field(default_factory=list)
    validation: dict[str, list[DescribedDialogue]] = field(default_factory=dict)
    sources: list[Source] = field(default_factory=list)
    schema: Schema = ()


class _OwnService(Service):
    """Slots of a user's schema, whose names are their keys already."""

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(slot.name for slot in self.wordings[0])


def corpus_examples(recipe: GuidedRecipe) -> GuidedExamples:
    """Return one epoch's examples from the `-slots` configs that the recipe names."""
    if recipe.slots or (recipe.keep_schema and len(recipe.config) > 1):
        raise TodaError("A corpus has its own slots. Drop `slots`, and name one config for `keep_schema`.")
    examples = GuidedExamples()
    for name, passes in recipe.config.items():
        rng = random.Random(f"{recipe.data_seed}/{name}")
        train, held_out = (read_described(recipe.data, name, split) for split in ("train", "validation"))
        if recipe.train_on_validation:
            train, held_out = train + held_out, []
        if recipe.keep_schema:
            services = tuple({own.name: own for dialogue in train for own in dialogue.services}.values())
            train, held_out = (
                [replace(own, services=services) for own in part] for part in (train, held_out)
            )
            examples.schema = tuple(
                replace(slot, name=key)
                for service in services
                for key, slot in zip(service.keys, service.wordings[0], strict=True)
            )
        steps = _chosen_steps(in_passes(train, passes, rng), recipe, rng)
        logger.info("%s gives %s examples.", name, f"{len(steps):,}")
        examples.train += steps
        if held_out:
            examples.validation[name] = rng.sample(held_out, min(len(held_out), recipe.max_eval_dialogues))
    if not examples.train:
        raise TodaError("config: the shares leave no dialogue to train on. Raise them.")
    examples.sources = list(read_sources(recipe.data, recipe.config).values())
    return examples


def file_examples(logs: Sequence[Log], recipe: GuidedRecipe) -> GuidedExamples:
    """Return the examples from a user's logs with states, with some dialogues held out."""
    if not recipe.slots:
        raise TodaError("A guided tracker reads descriptions of the slots. Give their file with --slots.")
    schema = read_schema(recipe.slots)
    names = [slot.name for slot in schema]
    parts = own_dialogues(logs, recipe, names)
    labelled = {slot for part in parts for own in part for turn in own.turns for slot in turn.state or ()}
    for slot in sorted(labelled - set(names)):
        raise TodaError(
            f"{recipe.data} has the slot {slot!r}, which --slots lacks.{did_you_mean(slot, names)}"
        )
    if not labelled:
        raise TodaError(
            f"No user turn of {recipe.data} has a value in its state. States go on the user's rows."
        )
    # Only the offers that were taken can be told, so the model keeps what it has learnt of finding offers.
    services = tuple(
        _OwnService(f"{number}", (tuple(slots),), complete=False)
        for number, (_, slots) in enumerate(groupby(schema, lambda slot: slot.service))
    )
    train, validation = ([_described(own, services) for own in part] for part in parts)
    steps = _chosen_steps(train, recipe, random.Random(recipe.data_seed))
    return GuidedExamples(steps, {"own": validation} if validation else {}, [own_source(recipe)], schema)


def _chosen_steps(
    dialogues: Sequence[DescribedDialogue], recipe: GuidedRecipe, rng: random.Random
) -> list[Step]:
    """Return the steps in which something happens and a share of the others, up to each service's limit."""
    by_service = defaultdict(list)
    for dialogue in with_unrelated_services(dialogues, recipe.other_talk, rng):
        for service, step in steps_of(dialogue):
            share = recipe.quiet_turns * (1 if step.is_topic else OFF_TOPIC_SHARE)
            if not step.is_topic and any(map(step.matters, step.state or ())):  # another service's values
                share = max(share, recipe.other_talk)
            if any(map(step.matters, step.keys)) or rng.random() < share:
                by_service[service.name].append(step)
    limit = recipe.max_service_turns
    return [step for own in by_service.values() for step in rng.sample(own, min(len(own), limit or len(own)))]


def _described(dialogue: Dialogue, services: tuple[Service, ...]) -> DescribedDialogue:
    """Return a user's dialogue with what its states imply of each turn's topic and of the system's offers."""
    turns: list[DescribedTurn] = []
    before, topic = State(), tuple(service.name for service in services)
    for turn in dialogue.turns:
        state = turn.state if turn.speaker == USER else None
        if state is not None:
            changed = changes(before, state)
            before, topic = state, tuple(own.name for own in services if changed.keys() & own.keys) or topic
            for slot, value in changed.items():
                _credit_offer(slot, value or "", [*turns, DescribedTurn(USER, turn.text, None, {}, ())])
        accepted: dict[str, tuple[str, ...]] | None = (
            None if state is None else {slot: (value,) for slot, value in state.items()}
        )
        turns.append(DescribedTurn(turn.speaker, turn.text, accepted, {}, topic))
    return DescribedDialogue(dialogue.id, services, tuple(turns))


def _credit_offer(slot: str, value: str, turns: Sequence[DescribedTurn]) -> None:
    """Count a new value as the system's offer, if the system was the last to say it."""
    said = (
        turn for turn in turns[: -REMEMBERED_TURNS - 1 : -1] if value and spoken(value) in spoken(turn.text)
    )
    if (turn := next(said, None)) and turn.speaker != USER:
        turn.offered[slot] = value
