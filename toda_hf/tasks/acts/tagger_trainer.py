"""The trainer of taggers, which scores by F1 and can hold the embeddings still at first."""

from typing import Any, cast

import numpy as np
import torch
from transformers import EvalPrediction, TrainerCallback, TrainerState, TrainingArguments

from toda_hf.tasks.acts.calibration import allow_for_real_talk, calibrate
from toda_hf.tasks.acts.output_scores import score_outputs
from toda_hf.tasks.acts.recipe import TaggerRecipe
from toda_hf.tasks.acts.thresholds import tune_thresholds
from toda_hf.tasks.acts.topic_anchor import TopicAnchor
from toda_hf.training.job import Results
from toda_hf.training.trainer import TodaTrainer


class TaggerTrainer(TodaTrainer):
    """Trains a tagger, and scores it by F1 on the labels that each validation turn says something of."""

    def __init__(self, *, recipe: TaggerRecipe, **kwargs: Any) -> None:
        super().__init__(compute_metrics=self._score, head_learning_rate=recipe.head_learning_rate, **kwargs)
        self.tagger = kwargs["model"]
        self.recipe = recipe
        # Of the latest evaluation. Trainer's logs hold only numbers.
        self._details: Results = {}
        self._logits_and_labels: tuple[np.ndarray, ...] = ()
        self._anchor = TopicAnchor(recipe.topic_encoder, self.tagger) if recipe.topic_encoder else None
        embeddings = self.tagger.get_input_embeddings().weight
        self.add_callback(_FrozenEmbeddings(embeddings, recipe.thaw_embeddings_after or 0))

    def compute_loss(self, model: torch.nn.Module, inputs: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if self._anchor is None or not model.training:
            return super().compute_loss(model, inputs, *args, **kwargs)
        with self._anchor.watching() as vectors:
            loss = cast(torch.Tensor, super().compute_loss(model, inputs, *args, **kwargs))
        with self.accelerator.autocast():
            distance = self._anchor.distance(vectors[0], inputs["input_ids"], inputs["attention_mask"])
        return loss + self.recipe.topic_weight * distance / self.args.gradient_accumulation_steps

    def validate(self) -> Results:
        results = self.evaluate() | self._details
        if self.recipe.tune_thresholds:
            tune_thresholds(self.tagger, *self._logits_and_labels)
        if self.recipe.calibrate:
            results["temperatures"] = calibrate(self.tagger, *self._logits_and_labels)
        allow_for_real_talk(self.tagger, self.recipe.signal_odds, self.recipe.outcome_temperature)
        return results

    def _score(self, prediction: EvalPrediction) -> dict[str, float]:
        logits, labels = (np.concatenate(part) for part in (prediction.predictions, prediction.label_ids))
        self._logits_and_labels = logits, labels
        scores = score_outputs(self.tagger.config, logits, labels)
        self._details = {f"eval_{name}": own for name, own in scores.items() if isinstance(own, dict)}
        return {name: own for name, own in scores.items() if not isinstance(own, dict)}


class _FrozenEmbeddings(TrainerCallback):
    """Holds the embeddings still for the first epochs. The optimizer skips a weight with no gradient."""

    def __init__(self, weight: torch.Tensor, epochs: int) -> None:
        self.weight = weight
        self.epochs = epochs

    def on_pre_optimizer_step(
        self, args: TrainingArguments, state: TrainerState, *_: object, **__: object
    ) -> None:
        if (state.epoch or 0) < self.epochs:
            self.weight.grad = None
