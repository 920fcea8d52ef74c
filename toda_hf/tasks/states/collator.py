"""`TrackerCollator`: all that a `transformers.Trainer` needs to train a tracker."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch.utils.data import Dataset
from transformers import EvalPrediction

from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.logs.detection.states import unify_slots
from toda_hf.logs.dialogues import STATE, VALUES
from toda_hf.models.encoding import IGNORED
from toda_hf.models.known_values import count_values
from toda_hf.models.modeling_mintl import MinTL
from toda_hf.models.modeling_trippy import TripPy
from toda_hf.models.trippy_heads import REFER, SPAN
from toda_hf.tasks.states.examples import Step, steps_of
from toda_hf.tasks.states.noise import StepNoise
from toda_hf.tasks.states.recipe import OFFER_DROPOUT, OWN_DATA_VALUE_NOISE
from toda_hf.tasks.states.targets import mintl_batch, trippy_batch
from toda_hf.training.encoders import topic_words
from toda_hf.training.sources import given_dialogues


@dataclass
class TrackerCollator:
    """Makes a tracker's examples, batches and scores, for your own `Trainer` or training loop.

    Args:
        model: A `TripPy` or a `MinTL`, with its tokenizer as `model.tokenizer`.

    Example:
        ```python
        known = TrackerCollator.known_values("examples/bike_hire.csv")
        model = TripPy.from_encoder("sentence-transformers/all-MiniLM-L6-v2", known_values=known)
        collator = TrackerCollator(model)
        examples = collator.examples("examples/bike_hire.csv", for_training=True)
        Trainer(model, data_collator=collator, train_dataset=examples).train()
        ```
    """

    model: TripPy | MinTL

    @staticmethod
    def known_values(data: object, **layout: object) -> dict[str, list[str]]:
        """Return each slot in the data's states with its values, for a new model's `known_values`.

        Args:
            data: A log with states, as `examples` takes it.
            layout: The flags of `toda track` that describe a log, as in `state_column="wants"`.
        """
        return count_values(step.state.items() for step in _steps(data, layout) if step.state)

    def examples(self, data: object, *, for_training: bool = False, **layout: object) -> Dataset[Step]:
        """Return an example for each user turn that has a state, in which the true state before it is given.

        Args:
            data: A log with states: the path of a file or a folder, a list of dicts, a frame or a Dataset.
            for_training: Swap some values for invented ones, and withhold some hints, afresh each time that
                an example is read. Without that, a tracker learns to find only the values that it has seen.
            layout: The flags of `toda track` that describe a log, as in `state_column="wants"`.
        """
        slots = self.model.config.slots
        steps = _steps(data, layout, slots)
        for slot in sorted({slot for step in steps for slot in step.state or ()} - set(slots)):
            raise TodaError(f"The model's known_values lack the slot {slot!r}.{did_you_mean(slot, slots)}")
        if not for_training:
            return _Steps(steps, None)
        words = topic_words(self.model.tokenizer, slice(None))
        return _Steps(
            steps, StepNoise(slots, dict.fromkeys(slots, OWN_DATA_VALUE_NOISE), OFFER_DROPOUT, words)
        )

    def __call__(self, steps: Sequence[Step]) -> dict[str, torch.Tensor]:
        """Return some examples as the arguments of the model's `forward`, labels included."""
        model = self.model
        arrays = mintl_batch(model, steps) if isinstance(model, MinTL) else trippy_batch(model, steps)
        return {name: torch.from_numpy(array) for name, array in arrays.items()}

    def compute_metrics(self, prediction: EvalPrediction) -> dict[str, float]:
        """Return `turn_accuracy`: the share of the examples in which the model's every choice is right.

        Each example starts from the true state, so this is not joint goal accuracy, in which mistakes last.
        """
        found, true = prediction.predictions, prediction.label_ids
        if isinstance(self.model, MinTL):
            return {"turn_accuracy": float(np.all((found == true) | (true == IGNORED), axis=1).mean())}
        gates, spans, referrals = zip(found, true, strict=True)  # each holds logits and labels
        chosen = gates[0].argmax(2)
        right = _is_right(*gates, axis=2)
        right &= (chosen != SPAN) | _is_right(*spans, axis=1).all(2)
        right &= (chosen != REFER) | _is_right(*referrals, axis=2)
        return {"turn_accuracy": float(right.all(1).mean())}


@dataclass
class _Steps(Dataset[Step]):
    steps: list[Step]
    noise: StepNoise | None

    def __len__(self) -> int:
        return len(self.steps)

    def __getitem__(self, index: int) -> Step:
        step = self.steps[index]
        return self.noise(step, random.Random(random.random())) if self.noise else step  # `Trainer` seeds it


def _steps(data: object, layout: dict[str, object], slots: Sequence[str] = ()) -> list[Step]:
    dialogues = unify_slots(given_dialogues(data, layout, needs=STATE, reads=[VALUES]), slots)
    steps = [step for dialogue in dialogues for step in steps_of(dialogue)]
    if not steps:
        raise TodaError("No user turn of the data has a state. States go on the user's rows.")
    return steps


def _is_right(logits: np.ndarray, labels: np.ndarray, axis: int) -> np.ndarray:
    """Return where the likeliest choice along this axis is one that the labels accept."""
    return np.take_along_axis(labels, logits.argmax(axis, keepdims=True), axis).squeeze(axis) == 1
