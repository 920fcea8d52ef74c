"""Training examples: dialogues whose turns say which labels hold, which do not, and which are unknown."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace

from toda_hf.corpora.corpus import Source
from toda_hf.data.dialogue import Dialogue, Turn
from toda_hf.data.labels import ACTS, SIGNALS, SPEAKERS, may_perform

Weights = Mapping[str, float]  # each label's weight in the loss; a turn says nothing of a label not in here

SPEAKER_SIGNALS = {speaker: [name for name in SIGNALS if may_perform(speaker, name)] for speaker in SPEAKERS}
ALL_SIGNALS = {speaker: dict.fromkeys(names, 1.0) for speaker, names in SPEAKER_SIGNALS.items()}
# From the last turn backwards. A dialogue that is cut a turn or two short has mostly the same outcome.
OUTCOME_WEIGHTS = (1.0, 0.4, 0.2)


@dataclass(frozen=True, slots=True)
class WeightedTurn(Turn):
    """A turn to learn from. One with no weights is only context for the turns after it."""

    weights: Weights = field(default_factory=dict)
    signal_weights: Weights = field(default_factory=dict)
    outcome: str | None = None  # the dialogue's, on the turns at which it is to be told
    outcome_weight: float = 0.0
    original: str | None = None  # what a teacher reads, where the text is a translation of that

    def as_context(self) -> "WeightedTurn":
        """Return this turn with nothing to learn from it."""
        return replace(self, weights={}, signal_weights={}, outcome=None)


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

    @property
    def has_signals(self) -> bool:
        """Whether any training turn says which signals it has."""
        return any(turn.signal_weights for example in self.train for turn in example)

    @property
    def has_outcomes(self) -> bool:
        """Whether any training dialogue says how it ends."""
        return any(example[-1].outcome for example in self.train)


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
            signals=turn.signals,
            values=turn.values,
            row=turn.row,
            weights={} if turn.labels is None else weights.get(turn.speaker, {}),
            signal_weights={} if turn.signals is None else ALL_SIGNALS.get(turn.speaker, {}),
        )
        for turn in dialogue.turns
        if turn.text  # the tagger passes over blank turns too
    ]


def with_outcome(example: Example, outcome: str, weights: Sequence[float] = OUTCOME_WEIGHTS) -> Example:
    """Return an example whose last turns teach this outcome."""
    last = zip(reversed(example), weights, strict=False)
    ending = [replace(turn, outcome=outcome, outcome_weight=weight) for turn, weight in last]
    return example[: -len(ending)] + ending[::-1]


def only_judged(turn: WeightedTurn, judged: Collection[str]) -> WeightedTurn:
    """Return a turn that says nothing of any act or signal but these."""
    return replace(
        turn,
        weights={name: weight for name, weight in turn.weights.items() if name in judged},
        signal_weights={name: weight for name, weight in turn.signal_weights.items() if name in judged},
    )


def by_turn(examples: list[Example], memory: int) -> list[Example]:
    """Return an example for each turn to learn, after `memory` earlier turns that are only its context."""
    single = []
    for turns in examples:
        context = [turn.as_context() for turn in turns] if memory else []
        single += [
            [*context[max(at - memory, 0) : at], turn] for at, turn in enumerate(turns) if turn.weights
        ]
    return single
