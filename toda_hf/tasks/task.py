"""What the commands ask of a task. Each task's package has a `task.py` whose `TASK` is one of these."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar

from toda_hf.data.errors import TodaError
from toda_hf.logs.log import Log
from toda_hf.training.job import Examples, Job, Model, OwnRecipe, Results
from toda_hf.training.recipe import Keys, Recipe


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


class Task(Job[OwnRecipe, Examples, Model]):
    """Something that toda can learn: how to train a model for it, and how to score one."""

    recipe_class: ClassVar[type[Recipe]]
    model_names: ClassVar[tuple[str, ...]] = ()  # the values of a recipe's `model` that are this task's
    is_default: ClassVar[bool] = False  # whether it takes the recipes and logs that no task claims

    def claims_recipe(self, keys: Keys) -> bool:
        """Return whether a recipe with these keys is for this task."""
        return keys.get("model") in self.model_names

    def claims_logs(self, logs: Sequence[Log]) -> bool:
        """Return whether `toda train --data` should learn this task from these logs, if no model is named."""
        return False

    def own_data_keys(self, logs: Sequence[Log], keys: Keys) -> Keys:
        """Return the keys with which `toda train --data` learns this task, unless the user sets others."""
        raise TodaError("To train on a built dataset or one of its configs, or to pre-train, write a recipe.")

    def own_data_schedule(self, recipe: OwnRecipe, examples: Examples) -> Keys:
        """Return more such keys, which depend on the examples, such as the number of epochs."""
        return {}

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
