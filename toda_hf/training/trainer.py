"""`transformers.Trainer`, with a learning rate for the head and defaults that suit the hardware."""

import json
import logging
from typing import Any

import torch
from torch.utils.data import Sampler
from transformers import (
    PrinterCallback,
    Trainer,
    TrainerCallback,
    TrainerState,
    TrainingArguments,
)

from toda_hf.data.errors import TodaError, first_line
from toda_hf.models.precision import native_precision
from toda_hf.training.epochs import EpochDataset, FilledSampler
from toda_hf.training.keys import Keys

logger = logging.getLogger(__name__)

Results = dict[str, Any]  # a run's figures, under the names that `Trainer` gives them

DEFAULTS: Keys = {
    "learning_rate": 1.5e-4,
    "num_train_epochs": 1,
    "warmup_steps": 0.05,
    "weight_decay": 0.01,
    "logging_steps": 100,
    "save_steps": 200,
    "save_total_limit": 1,
    "report_to": "none",
}


def make_arguments(given: Keys, allows_fp16: bool = True) -> TrainingArguments:
    """Return a recipe's training arguments, with defaults that suit the hardware and the model."""
    on_cpu = given.get("use_cpu") or not torch.accelerator.is_available()
    chosen: Keys = DEFAULTS | {"use_cpu": on_cpu, "dataloader_pin_memory": not on_cpu}
    if "bf16" not in given and "fp16" not in given:
        precision = native_precision(on_cpu)
        chosen |= {"bf16": precision == "bf16", "fp16": precision == "fp16" and allows_fp16}
    chosen |= given | {"remove_unused_columns": False, "push_to_hub": False}  # a run pushes once, at its end
    # A recipe's nested values are still text. `TrainingArguments` finds the numbers in them if it gets JSON.
    chosen |= {key: json.dumps(own) for key, own in chosen.items() if isinstance(own, dict)}
    try:
        arguments = TrainingArguments(**chosen)
    except ValueError as error:
        raise TodaError(f"The recipe's training arguments do not fit: {first_line(error)}.") from error
    if arguments.n_gpu > 1:
        # `Trainer` would use `DataParallel`, and the recipe's batch would grow with the machine.
        logger.info(
            "Training on one GPU of %s. To use all, run `accelerate launch -m toda_hf.train`.",
            arguments.n_gpu,
        )
        arguments._n_gpu = 1
    return arguments


class TodaTrainer(Trainer):
    """The base of each task's trainer.

    Args:
        head_learning_rate: The rate of the layers that start untrained. The others have `learning_rate`.
        train_dataset: The examples, which are told of each new epoch.
        kwargs: The arguments of `Trainer`.
    """

    def __init__(self, *, head_learning_rate: float, train_dataset: EpochDataset, **kwargs: Any) -> None:
        super().__init__(train_dataset=train_dataset, **kwargs)
        self.add_callback(_EpochNotice(train_dataset))
        if self.args.logging_strategy == "no":
            self.remove_callback(PrinterCallback)
        optimizer, settings = self.get_optimizer_cls_and_kwargs(self.args, kwargs["model"])
        self.optimizer_cls_and_kwargs = (optimizer, settings | {"params": self._groups(head_learning_rate)})

    def validate(self) -> Results:
        """Return the scores on the validation data, with the details that Trainer's logs cannot hold."""
        return self.evaluate()

    def is_head(self, name: str) -> bool:
        """Return whether the weight with this name starts untrained."""
        return not name.startswith("encoder.")

    def _get_train_sampler(self, train_dataset: EpochDataset) -> Sampler[int] | None:  # type: ignore[override]
        args = self.args
        is_plain = args.world_size == 1 and not train_dataset.lengths
        if is_plain or args.dataloader_drop_last or args.train_sampling_strategy != "random":
            return super()._get_train_sampler(train_dataset)
        return FilledSampler(train_dataset, args.train_batch_size * args.world_size, args.data_seed)

    def _groups(self, head_learning_rate: float) -> list[dict[str, object]]:
        """Return the optimizer's groups of weights. The head starts from nothing, and needs a higher rate."""
        assert self.model is not None
        decaying = set(self.get_decay_parameter_names(self.model))
        groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
        for name, parameter in self.model.named_parameters():
            if parameter.requires_grad:
                rate = head_learning_rate if self.is_head(name) else self.args.learning_rate
                decay = self.args.weight_decay if name in decaying else 0.0
                groups.setdefault((rate, decay), []).append(parameter)
        return [
            {"params": group, "lr": rate, "weight_decay": decay} for (rate, decay), group in groups.items()
        ]


class _EpochNotice(TrainerCallback):
    def __init__(self, dataset: EpochDataset) -> None:
        self.dataset = dataset

    def on_epoch_begin(self, args: TrainingArguments, state: TrainerState, *_: object, **__: object) -> None:
        self.dataset.epoch = int(state.epoch or 0)
