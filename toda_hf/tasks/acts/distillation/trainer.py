"""The trainer of a student, which learns its teacher's scores and what its teacher's vectors hold."""

from typing import Any, cast

import torch
from torch import Tensor
from torch.nn.functional import pad
from torch.utils.data import DataLoader
from transformers import TrainerCallback

from toda_hf.tasks.acts.distillation.student import ProjectedWords
from toda_hf.tasks.acts.distillation.teacher import TaughtCollator, Teacher
from toda_hf.tasks.acts.examples import Example
from toda_hf.tasks.acts.tagger_trainer import TaggerTrainer
from toda_hf.training.epochs import EpochDataset

MEMORY = 0.98  # how much of the earlier batches' sums each batch keeps
RIDGE = 1e-3


class VectorMatch:
    """Measures how much of the teacher's vectors cannot be read off the student's by a linear map.

    The map is the least-squares fit to the latest batches. So the two may differ in width, and a pre-trained
    student need not turn its space to the teacher's, which would undo what aligns its languages.
    """

    def __init__(self) -> None:
        self._sums: Tensor | float = 0.0

    def unexplained(self, student: Tensor, teacher: Tensor) -> Tensor:
        """Return the share of the teacher's variance that is left, for two `(turns, width)` tensors."""
        student = pad(student, (1, 0), value=1)
        with torch.no_grad():
            self._sums = sums = MEMORY * self._sums + student.T @ torch.cat([student, teacher], dim=1)
            own, shared = sums.tensor_split([len(sums)], dim=1)
            ridge = RIDGE * own.diagonal().mean() * torch.eye(len(own), device=own.device)
            mapping = torch.linalg.solve(own + ridge, shared)
            variance = (teacher - shared[0] / own[0, 0]).square().mean().clamp(min=1e-6)
        return (student @ mapping - teacher).square().mean() / variance


class StudentTrainer(TaggerTrainer):
    """Trains a tagger on its teacher's answers, and scores it on the true labels."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        assert self.recipe.teacher is not None
        self._plain = kwargs["data_collator"]
        teacher = Teacher(self.recipe.teacher)
        self._taught = TaughtCollator(self._plain, teacher, self.recipe.teacher_weight)
        if self.args.world_size == 1 and self.args.max_steps < 0:  # or most of the epoch may never come
            self.add_callback(_ReadingAhead(teacher, kwargs["train_dataset"]))
        self._match = VectorMatch()

    def get_train_dataloader(self) -> DataLoader[Any]:
        self.data_collator = self._taught
        try:
            return super().get_train_dataloader()
        finally:
            self.data_collator = self._plain

    def compute_loss(self, model: torch.nn.Module, inputs: dict[str, Any], *args: Any, **kwargs: Any) -> Any:
        if "teacher_vectors" not in inputs:
            return super().compute_loss(model, inputs, *args, **kwargs)
        wanted, seen = inputs.pop("teacher_vectors"), []
        with self.tagger.turn_norm.register_forward_hook(lambda _, __, output: seen.append(output)):
            loss = cast(Tensor, super().compute_loss(model, inputs, *args, **kwargs))
        if not (compared := wanted.any(-1)).any():
            return loss
        left = self._match.unexplained(seen[0][compared].float(), wanted[compared])
        return loss + self.recipe.vector_weight * left / self.args.gradient_accumulation_steps

    def train(self, *args: Any, **kwargs: Any) -> Any:
        output = super().train(*args, **kwargs)
        if isinstance(words := self.tagger.get_input_embeddings(), ProjectedWords):
            self.tagger.set_input_embeddings(words.as_table())
        return output


class _ReadingAhead(TrainerCallback):
    def __init__(self, teacher: Teacher, dataset: EpochDataset[Example]) -> None:
        self.teacher, self.dataset = teacher, dataset

    def on_epoch_begin(self, *_: object, **__: object) -> None:
        self.teacher.read_ahead(self.dataset[index] for index in range(len(self.dataset)))
