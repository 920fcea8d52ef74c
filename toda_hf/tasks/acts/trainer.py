"""The trainer of taggers, which scores by F1 and can hold the embeddings still at first."""

from typing import Any

import numpy as np
import torch
from transformers import EvalPrediction, TrainerCallback, TrainerState, TrainingArguments

from toda_hf.metrics.counts import score_arrays
from toda_hf.models.encoding import IGNORED
from toda_hf.tasks.acts.thresholds import tune_thresholds
from toda_hf.training.trainer import TodaTrainer


class TaggerTrainer(TodaTrainer):
    def __init__(self, *, frozen_epochs: int, tunes_thresholds: bool, **kwargs: Any) -> None:
        super().__init__(compute_metrics=self._score, **kwargs)
        self.tagger = kwargs["model"]
        self.tunes_thresholds = tunes_thresholds
        # Of the latest evaluation. Trainer's logs hold only numbers.
        self._per_class: dict[str, Any] = {}
        self._logits_and_labels: tuple[np.ndarray, ...] = ()
        self.add_callback(_FrozenEmbeddings(self.tagger.get_input_embeddings().weight, frozen_epochs))

    def validate(self) -> dict[str, Any]:
        results = self.evaluate() | {"eval_per_class": self._per_class}
        if self.tunes_thresholds:
            tune_thresholds(self.tagger, *self._logits_and_labels)
        return results

    def _score(self, prediction: EvalPrediction) -> dict[str, float]:
        config = self.tagger.config
        logits, labels = (np.concatenate(part) for part in (prediction.predictions, prediction.label_ids))
        self._logits_and_labels = logits, labels
        logits = np.where(labels == IGNORED, -np.inf, logits)
        bar = logits.max(1, keepdims=True) if config.is_single_label else 0
        scores = score_arrays((logits >= bar) & (labels != IGNORED), labels == 1, config.labels)
        self._per_class = scores.pop("per_class")
        return scores


class _FrozenEmbeddings(TrainerCallback):
    """Holds the embeddings still for the first epochs. The optimizer skips a weight with no gradient."""

    def __init__(self, weight: torch.Tensor, epochs: int) -> None:
        self.weight = weight
        self.epochs = epochs

    def on_pre_optimizer_step(self, args: TrainingArguments, state: TrainerState, *_: Any, **__: Any) -> None:
        if (state.epoch or 0) < self.epochs:
            self.weight.grad = None
