"""Joint goal accuracy, slot F1 and slot accuracy, as an `evaluate` module."""

# The loader of `evaluate` reads these imports as text, and wants one on each line.

from collections.abc import Iterable, Mapping, Sequence

import datasets
import evaluate

from toda_hf.metrics.states import score_states
from toda_hf.metrics.types import StateScores
from toda_hf.models.values import as_pairs, as_state

GivenState = Mapping[str, object] | Iterable[Mapping[str, str]] | None

INPUTS = """
Args:
    predictions: For each user turn, its predicted state: a mapping of slot to value, or a list of
        `{slot, value}` as in the dataset.
    references: For each user turn, its true state, likewise.
    slots: Slots to count in slot accuracy, beside those that occur.

Returns:
    joint_goal_accuracy: The share of turns with every slot right, from 0 to 1.
    slot_f1: F1 over the pairs of slot and value.
    slot_accuracy: The share of slots that are right over all turns, the empty ones included.
    per_domain: The three, for slots named `domain-slot`, on the turns where either side has one of them.
    per_slot: Each slot's F1, accuracy and support.
"""


class DialogueStateAccuracy(evaluate.Metric):
    """Scores the predicted states of user turns against their true states."""

    def _info(self) -> evaluate.MetricInfo:
        state = datasets.List({"slot": datasets.Value("string"), "value": datasets.Value("string")})
        return evaluate.MetricInfo(
            description="Strict joint goal accuracy, slot F1 and slot accuracy of dialogue states.",
            citation="",
            inputs_description=INPUTS,
            features=datasets.Features(predictions=state, references=state),
        )

    def add_batch(
        self, *, predictions: Iterable[GivenState] = (), references: Iterable[GivenState] = ()
    ) -> None:
        """Add several turns' states. `evaluate` appends the inputs' description to these docstrings."""
        predicted, true = ([as_pairs(as_state(s or ())) for s in own] for own in (predictions, references))
        super().add_batch(predictions=predicted, references=true)

    def add(self, *, prediction: GivenState = None, reference: GivenState = None) -> None:
        """Add one turn's states."""
        self.add_batch(predictions=[prediction], references=[reference])

    def _compute(
        self, predictions: list[GivenState], references: list[GivenState], slots: Sequence[str] = ()
    ) -> StateScores:
        predicted, true = ([as_state(state or {}) for state in own] for own in (predictions, references))
        return score_states(predicted, true, slots)
