"""`transformers.Trainer`, with a learning rate for the head and defaults that suit the hardware."""

from typing import Any

import numpy as np
import torch
from transformers import (
    EvalPrediction,
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainerState,
    TrainingArguments,
)

from toda_hf.errors import TodaError, first_line
from toda_hf.metrics.counts import score_arrays
from toda_hf.models.encoding import IGNORED
from toda_hf.training.examples import DialogueDataset
from toda_hf.training.sampler import FilledSampler

DEFAULTS: dict[str, Any] = {
    "learning_rate": 1.5e-4,
    "num_train_epochs": 1,
    "warmup_steps": 0.05,
    "weight_decay": 0.01,
    "logging_steps": 100,
    "save_steps": 200,
    "save_total_limit": 1,
    "report_to": "none",
}


def make_arguments(given: dict[str, Any]) -> TrainingArguments:
    on_cpu = given.get("use_cpu") or not torch.accelerator.is_available()
    chosen: dict[str, Any] = DEFAULTS | {"use_cpu": on_cpu, "dataloader_pin_memory": not on_cpu}
    if "bf16" not in given and "fp16" not in given:
        chosen |= _precision(on_cpu)
    chosen |= given | {"remove_unused_columns": False, "push_to_hub": False}  # a run pushes once, at its end
    try:
        return TrainingArguments(**chosen)
    except ValueError as error:
        raise TodaError(f"The recipe's training arguments do not fit: {first_line(error)}.") from error


def _precision(on_cpu: bool) -> dict[str, bool]:
    """Mixed precision only where the hardware has instructions for it: emulated, it is slower."""
    if on_cpu:
        capabilities = torch.cpu.get_capabilities()
        return {"bf16": bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))}
    if torch.cuda.is_available():
        return {"bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp16": True}
    return {}


class TaggerTrainer(Trainer):
    def __init__(
        self, *, head_learning_rate: float, frozen_epochs: int, train_dataset: DialogueDataset, **kwargs: Any
    ) -> None:
        super().__init__(train_dataset=train_dataset, compute_metrics=self._score, **kwargs)
        self.tagger_config = kwargs["model"].config
        self.per_class: dict[str, Any] = {}  # of the latest evaluation; Trainer's logs hold only numbers
        self.scored: tuple[np.ndarray, np.ndarray] | None = None  # its logits and labels
        self.add_callback(_EpochNotice(train_dataset))
        self.add_callback(_FrozenEmbeddings(kwargs["model"].get_input_embeddings().weight, frozen_epochs))
        if self.args.logging_strategy == "no":
            self.remove_callback(PrinterCallback)
        optimizer, settings = self.get_optimizer_cls_and_kwargs(self.args, kwargs["model"])
        self.optimizer_cls_and_kwargs = (optimizer, settings | {"params": self._groups(head_learning_rate)})

    def validate(self) -> dict[str, Any]:
        return self.evaluate() | {"eval_per_class": self.per_class}

    def _get_train_sampler(self, train_dataset: Any = None) -> Any:
        args = self.args
        if args.world_size == 1 or args.dataloader_drop_last or args.train_sampling_strategy != "random":
            return super()._get_train_sampler(train_dataset)
        return FilledSampler(train_dataset, args.train_batch_size * args.world_size, args.data_seed)

    def _groups(self, head_learning_rate: float) -> list[dict[str, Any]]:
        """The encoder has only to adapt, while the head starts from nothing and needs a higher rate."""
        assert self.model is not None
        decaying = set(self.get_decay_parameter_names(self.model))
        groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
        for name, parameter in self.model.named_parameters():
            if parameter.requires_grad:
                rate = self.args.learning_rate if name.startswith("encoder.") else head_learning_rate
                decay = self.args.weight_decay if name in decaying else 0.0
                groups.setdefault((rate, decay), []).append(parameter)
        return [
            {"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()
        ]

    def _score(self, prediction: EvalPrediction) -> dict[str, float]:
        logits, labels = (np.concatenate(part) for part in (prediction.predictions, prediction.label_ids))
        self.scored = logits, labels
        logits = np.where(labels == IGNORED, -np.inf, logits)
        bar = logits.max(1, keepdims=True) if self.tagger_config.is_single_label else 0
        scores = score_arrays((logits >= bar) & (labels != IGNORED), labels == 1, self.tagger_config.labels)
        self.per_class = scores.pop("per_class")
        return scores


class _EpochNotice(TrainerCallback):
    def __init__(self, dataset: DialogueDataset) -> None:
        self.dataset = dataset

    def on_epoch_begin(self, args: TrainingArguments, state: TrainerState, *_: Any, **__: Any) -> None:
        self.dataset.epoch = int(state.epoch or 0)


class _FrozenEmbeddings(TrainerCallback):
    """Holds the embeddings still for the first epochs. The optimizer skips a weight with no gradient."""

    def __init__(self, weight: torch.Tensor, epochs: int) -> None:
        self.weight = weight
        self.epochs = epochs

    def on_pre_optimizer_step(self, args: TrainingArguments, state: TrainerState, *_: Any, **__: Any) -> None:
        if (state.epoch or 0) < self.epochs:
            self.weight.grad = None
