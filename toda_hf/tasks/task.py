"""What the commands ask of a task. Each task's package has a `task.py` whose `TASK` is one of these."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, ClassVar, Generic

from toda_hf.data.errors import TodaError
from toda_hf.logs.log import Log
from toda_hf.ready_models import BUNDLED
from toda_hf.runtime.checkpoint import family_of
from toda_hf.runtime.streaming import DialogueAnnotator
from toda_hf.training import run
from toda_hf.training.job import Examples, Job, Model, OwnRecipe, Results
from toda_hf.training.recipe import Keys, Recipe

RecipeMaker = Callable[[Keys], Any]  # checks keys, and returns them as a recipe
QUIET = {"base_model": BUNDLED, "save_strategy": "no", "logging_strategy": "no"}


@dataclass(frozen=True)
class EvaluationRequest:
    """The flags of `toda evaluate`, with the logs that were read if the data is not a built dataset."""

    model: str
    data: str
    logs: Sequence[Log] = ()
    config: str = "universal"
    split: str = "test"
    revision: str | None = None
    threshold: float | None = None
    backend: str = "auto"
    device: str | None = None
    plots: Path | None = None
    system_acts: bool = True
    offers: bool = False
    errors: bool = False
    slots: str | None = None


class Task(ABC, Generic[OwnRecipe]):
    """Something that toda can learn: how to train a model for it, and how to score one."""

    noun: ClassVar[str]
    recipe_class: ClassVar[type[Recipe]]
    model_names: ClassVar[tuple[str, ...]] = ()  # the values of a recipe's `model` that are this task's
    is_default: ClassVar[bool] = False  # whether it takes the recipes and logs that no task claims
    takes_slots: ClassVar[bool] = False  # whether its models can be scored on slots that a user describes

    def claims_recipe(self, keys: Keys) -> bool:
        """Return whether a recipe with these keys is for this task."""
        return keys.get("model") in self.model_names

    def claims_logs(self, logs: Sequence[Log]) -> bool:
        """Return whether `toda train --data` should learn this task from these logs, if no model is named."""
        return False

    def claims_model(self, name: str, revision: str | None) -> bool:
        """Return whether the saved model with this name is one of this task's."""
        family = family_of(name, revision)
        return family is not None and family.kind == self.noun

    @abstractmethod
    def train(self, recipe: OwnRecipe) -> Results:
        """Run a recipe, and return the scores on dialogues that were held out."""

    @abstractmethod
    def train_on_logs(self, logs: Sequence[Log], keys: Keys, make_recipe: RecipeMaker) -> Results:
        """Do the same for `toda train --data`, which has only the keys that the user set."""

    def annotator(self, model: str, **options: Any) -> DialogueAnnotator[Any]:
        """Load one of this task's models, to run it on turns."""
        raise TodaError(f"{model} says nothing of single turns.")

    def show_held_out(self, results: Results) -> None:
        """Print a run's scores on its held-out dialogues, if it has any."""

    def evaluate(self, request: EvaluationRequest) -> Results:
        """Score a model, and return what `toda evaluate --json` prints."""
        raise TodaError(f"toda has no score for {request.model}, which is for training other models on.")

    def show_evaluation(self, report: Results) -> None:
        """Print what `evaluate` returned, as tables."""

    def grid_scores(self, request: EvaluationRequest, run: Results) -> Results:
        """Return the scores that a grid records for one of its cells, whose training gave `run`."""
        return self.evaluate(request)["results"][0]


class TrainerTask(Task[OwnRecipe], Job[OwnRecipe, Examples, Model]):
    """A task whose model is a neural network, which the training loop fits."""

    def train(self, recipe: OwnRecipe) -> Results:
        return run.train(self, recipe)

    def train_on_logs(self, logs: Sequence[Log], keys: Keys, make_recipe: RecipeMaker) -> Results:
        keys = QUIET | self.own_data_keys(logs, keys) | keys
        recipe = make_recipe(keys)
        examples = self.file_examples(logs, recipe)
        return run.train(self, make_recipe(self.own_data_schedule(recipe, examples) | keys), examples)

    def own_data_keys(self, logs: Sequence[Log], keys: Keys) -> Keys:
        """Return the keys with which `toda train --data` learns this task, unless the user sets others."""
        raise TodaError("To train on a built dataset or one of its configs, or to pre-train, write a recipe.")

    def own_data_schedule(self, recipe: OwnRecipe, examples: Examples) -> Keys:
        """Return more such keys, which depend on the examples, such as the number of epochs."""
        return {}
