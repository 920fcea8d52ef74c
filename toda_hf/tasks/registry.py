"""Finds the tasks, and the one that a recipe or a saved model is for."""

from collections.abc import Sequence
from functools import cache
from importlib import import_module
from pathlib import Path
from typing import Any

from toda_hf.data.errors import TodaError
from toda_hf.runtime.streaming import DialogueAnnotator
from toda_hf.tasks.task import Task
from toda_hf.training.job import Results
from toda_hf.training.keys import parse_flags, read_keys
from toda_hf.training.recipe import Keys, Recipe, checked_recipe, without_nulls

AnyTask = Task[Any]


@cache
def all_tasks() -> tuple[AnyTask, ...]:
    """Return the task of each package below this file, with the default one last."""
    here = Path(__file__).parent
    packages = sorted(".".join(file.parent.relative_to(here).parts) for file in here.glob("*/**/task.py"))
    tasks = (import_module(f"{__package__}.{name}.task").TASK for name in packages)
    return tuple(sorted(tasks, key=lambda task: task.is_default))


def task_of_keys(keys: Keys) -> AnyTask:
    """Return the task that a recipe with these keys is for."""
    return next(task for task in all_tasks() if task.claims_recipe(keys) or task.is_default)


def task_of_recipe(recipe: Recipe) -> AnyTask:
    """Return the task whose recipe this is."""
    return next(task for task in all_tasks() if type(recipe) is task.recipe_class)


def task_of_model(name: str, revision: str | None = None) -> AnyTask:
    """Return the task of a saved model. The default task takes an unknown model, and says what is wrong."""
    return next(task for task in all_tasks() if task.is_default or task.claims_model(name, revision))


def load_tagger(name: str, **options: Any) -> DialogueAnnotator[Any]:
    """Load a model of the default task, for a task that builds on tags and may not import their package."""
    return all_tasks()[-1].annotator(name, **options)


def own_keys() -> set[str]:
    """Return every key of a recipe that is toda's own, and not one of `TrainingArguments`."""
    return {key for task in all_tasks() for key in task.recipe_class.own_keys()}


def read_recipe(path: Path, flags: Sequence[str] = ()) -> Any:
    """Read a recipe, with `--key value` flags in place of its own values."""
    keys, overrides = read_keys(path), parse_flags(flags)
    places = {key: f"{path}, {key}" for key in keys} | {key: f"--{key}" for key in overrides}
    if Path(str(overrides.get("data", ""))).is_file():
        keys.pop("config", None)  # a file has none
    return make_recipe({"output_dir": f"runs/{path.stem}"} | keys | overrides, places)


def make_recipe(keys: Keys, places: dict[str, str] | None = None) -> Any:
    """Check the keys, and return them as their task's recipe. `places` says where each came from."""
    places, keys = {key: key for key in keys} | (places or {}), without_nulls(keys)
    task = task_of_keys(keys)
    names = [name for own in all_tasks() for name in own.model_names]
    if keys.get("model") not in (None, *names):
        raise TodaError(f"{places['model']}: it should be one of {', '.join(names)}, not {keys['model']!r}.")
    foreign = keys.keys() & own_keys() - task.recipe_class.own_keys()
    for key in sorted(foreign):
        if not any(other.recipe_class.is_default(key, keys[key]) for other in all_tasks()):
            article = "an" if task.noun[0] in "aeiou" else "a"
            raise TodaError(
                f"{places[key]}: this recipe trains {article} {task.noun}, which has no use for it."
            )
    return checked_recipe(task.recipe_class, {key: keys[key] for key in keys if key not in foreign}, places)


def train(recipe: Recipe) -> Results:
    """Run a recipe, and return the scores on its validation dialogues."""
    return task_of_recipe(recipe).train(recipe)
