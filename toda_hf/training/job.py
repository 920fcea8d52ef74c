"""What the training loop asks of a task."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from pathlib import Path
from typing import ClassVar, Generic, TypeVar

from transformers import PreTrainedModel, TrainingArguments

from toda_hf.logs.log import Log
from toda_hf.training.recipe import Recipe
from toda_hf.training.trainer import Results, TodaTrainer

OwnRecipe = TypeVar("OwnRecipe", bound=Recipe)
Examples = TypeVar("Examples")
Model = TypeVar("Model", bound=PreTrainedModel)


class Job(ABC, Generic[OwnRecipe, Examples, Model]):
    """The steps of a training run that differ from task to task."""

    noun: ClassVar[str]  # what a run makes, as in "Saved the tagger"

    @abstractmethod
    def corpus_examples(self, recipe: OwnRecipe) -> Examples:
        """Return the examples from the configs of a built dataset that the recipe names."""

    @abstractmethod
    def file_examples(self, logs: Sequence[Log], recipe: OwnRecipe) -> Examples:
        """Return the examples from a user's own logs, with some held out to score on."""

    @abstractmethod
    def starting_model(self, recipe: OwnRecipe, examples: Examples) -> Model:
        """Return the model before training, with its tokenizer as `model.tokenizer`."""

    @abstractmethod
    def make_trainer(
        self, recipe: OwnRecipe, arguments: TrainingArguments, examples: Examples, model: Model
    ) -> TodaTrainer:
        """Return the trainer that fits the model to the examples."""

    @abstractmethod
    def save(
        self, folder: Path, model: Model, recipe: OwnRecipe, examples: Examples, results: Results
    ) -> None:
        """Save the trained model and its card in an empty folder."""
