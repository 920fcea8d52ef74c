"""Training examples: dialogues whose turns say which labels hold, which do not, and which are unknown."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from toda_hf.corpora.corpus import Source
from toda_hf.data.labels import ACTS


@dataclass(frozen=True)
class LabelledTurn:
    speaker: str
    text: str
    labels: frozenset[str]
    # Each label's weight in the loss. Of a label that is not here, the turn says nothing.
    weights: Mapping[str, float]
    values: tuple[tuple[str, str], ...] = ()  # each with its slot
    is_labelled: bool = True


Dialogue = list[LabelledTurn]


@dataclass
class Examples:
    labels: list[str] = field(default_factory=list)
    speaker_labels: dict[str, list[str]] = field(default_factory=dict)
    train: list[Dialogue] = field(default_factory=list)
    validation: list[Dialogue] = field(default_factory=list)
    sources: list[Source] = field(default_factory=list)

    @property
    def is_single_label(self) -> bool:
        """Whether the labels exclude each other, as intents do. Universal acts never do."""
        counts = {len(turn.labels) for dialogue in self.train for turn in dialogue if turn.weights}
        return counts == {1} and not set(self.labels) <= set(ACTS)


def label_dialogues(
    dialogues: list[list[dict[str, Any]]], weights: Callable[[dict[str, Any]], Mapping[str, float]]
) -> list[Dialogue]:
    """From rows of the one table. A dialogue with nothing to learn is left out."""
    labelled = [
        [
            LabelledTurn(
                turn["speaker"],
                turn["text"],
                frozenset(turn["labels"] or ()),
                {} if turn["labels"] is None else weights(turn),
                tuple((pair["slot"], pair["value"]) for pair in turn.get("values", ())),
                is_labelled=turn["labels"] is not None,
            )
            for turn in turns
            if turn["text"].strip()  # the tagger passes over blank turns too
        ]
        for turns in dialogues
    ]
    return [turns for turns in labelled if any(turn.weights for turn in turns)]


def by_turn(dialogues: list[Dialogue], memory: int) -> list[Dialogue]:
    """An example for each turn to learn, after `memory` earlier turns that are only its context."""
    examples = []
    for turns in dialogues:
        context = [replace(turn, weights={}) for turn in turns] if memory else []
        examples += [
            [*context[max(at - memory, 0) : at], turn] for at, turn in enumerate(turns) if turn.weights
        ]
    return examples
