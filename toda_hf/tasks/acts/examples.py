"""Training examples: dialogues whose turns say which labels hold, which do not, and which are unknown."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from toda_hf.corpora.corpus import Source
from toda_hf.data.dialogue import Dialogue, Turn
from toda_hf.data.labels import ACTS

Weights = Mapping[str, float]  # each label's weight in the loss; a turn says nothing of a label not in here


@dataclass(frozen=True, slots=True)
class WeightedTurn(Turn):
    """A turn to learn from. One with no weights is only context for the turns after it."""

    weights: Weights = field(default_factory=dict)


Example = list[WeightedTurn]


@dataclass
class Examples:
    """All that a run learns from and is scored on, with the labels that the model will have."""

    labels: list[str] = field(default_factory=list)
    speaker_labels: dict[str, list[str]] = field(default_factory=dict)
    train: list[Example] = field(default_factory=list)
    validation: list[Example] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)

    @property
    def is_single_label(self) -> bool:
        """Whether the labels exclude each other, as intents do. Universal acts never do."""
        counts = {len(turn.labels or ()) for example in self.train for turn in example if turn.weights}
        return counts == {1} and not set(self.labels) <= set(ACTS)


def teaches(dialogue: Dialogue, weights: Mapping[str, Weights]) -> bool:
    """Return whether a dialogue has a labelled turn of a speaker who has weights."""
    return any(turn.text and turn.labels is not None and weights.get(turn.speaker) for turn in dialogue.turns)


def weighted(dialogue: Dialogue, weights: Mapping[str, Weights]) -> Example:
    """Return a dialogue as an example, in which each labelled turn has its speaker's weights."""
    return [
        WeightedTurn(
            turn.speaker,
            turn.text,
            labels=turn.labels,
            values=turn.values,
            weights={} if turn.labels is None else weights.get(turn.speaker, {}),
        )
        for turn in dialogue.turns
        if turn.text  # the tagger passes over blank turns too
    ]


def by_turn(examples: list[Example], memory: int) -> list[Example]:
    """Return an example for each turn to learn, after `memory` earlier turns that are only its context."""
    single = []
    for turns in examples:
        context = [replace(turn, weights={}) for turn in turns] if memory else []
        single += [
            [*context[max(at - memory, 0) : at], turn] for at, turn in enumerate(turns) if turn.weights
        ]
    return single
