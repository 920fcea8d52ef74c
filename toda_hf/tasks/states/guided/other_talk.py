"""Shows a tracker talk that is not about the slots it is asked for, which real conversations are full of."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from toda_hf.corpora.slots.described import DescribedDialogue, Service
from toda_hf.data.dialogue import State
from toda_hf.tasks.states.guided.steps import Step


def with_unrelated_services(
    dialogues: Sequence[DescribedDialogue], share: float, rng: random.Random
) -> Iterator[DescribedDialogue]:
    """Give the dialogues, a share of them with one more service, on a subject that they never come to."""
    # Only a corpus that mixes services has labelled where one ends and the next begins.
    mixed = list(
        {own.name: own for one in dialogues if len(one.services) > 1 for own in one.services}.values()
    )
    for dialogue in dialogues:
        subjects = set(map(_subject, dialogue.services))
        unrelated = [own for own in mixed if _subject(own) not in subjects]
        if share and unrelated and rng.random() < share:
            yield replace(dialogue, services=(*dialogue.services, rng.choice(unrelated)))
        else:
            yield dialogue


def alone(step: Step) -> Step:
    """Return the step as a tracker meets it that follows this one service, and so remembers no other."""

    def own(values: State) -> State:
        return {key: value for key, value in values.items() if key in step.keys}

    memory = step.memory
    return step._replace(memory=replace(memory, state=own(memory.state), offered=own(memory.offered)))


def _subject(service: Service) -> str:
    """Return what SGD's `Hotels_1` and `Hotels_2` have in common."""
    return service.name.partition("_")[0]
