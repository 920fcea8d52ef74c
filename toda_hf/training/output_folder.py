"""Looks after a run's folder: whose files are in it, where to resume, and how the model gets there."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatch
from pathlib import Path
from tempfile import mkdtemp

import yaml

from toda_hf import models
from toda_hf.data.errors import TodaError
from toda_hf.outputs import check_writable, staged_file, staged_folder
from toda_hf.training.recipe import Recipe

RECIPE_FILE = "recipe.yaml"
# What a run writes, apart from the model's code. Trainer also deletes any folder named like a checkpoint.
RUN_FILES = (
    "config.json",
    "generation_config.json",
    "README.md",
    "model*.safetensors*",
    "tokenizer.json",
    "tokenizer_config.json",
    "results.json",
    RECIPE_FILE,
    "checkpoint-*",
)
CHECKPOINT = re.compile(r"checkpoint-([0-9]+)")
# A recipe that a run saved spells out every key. One that a person wrote hardly has all of these.
SPELT_OUT_KEYS = {"output_dir", "layout", "holdout", "max_eval_dialogues", "train_on_validation"}


def check_output_dir(folder: Path, more_files: Sequence[str] = ()) -> None:
    """Raise a `TodaError` unless a run can write here without replacing anything but its own earlier work."""
    place = folder.resolve()
    check_writable(place)
    code = [file.name for file in Path(models.__file__).parent.glob("[!_]*.py")]
    written = (*RUN_FILES, *code, *more_files)
    names = sorted(entry.name for entry in place.glob("*"))
    taken = [name for name in names if any(fnmatch(name, pattern) for pattern in written)]
    if _saved_recipe(place):
        taken = [name for name in taken if name != RECIPE_FILE and not CHECKPOINT.fullmatch(name)]
    if taken:
        raise TodaError(
            f"{folder} already holds a model or other work: training would replace its {taken[0]}. "
            "Move that, or name another folder."
        )


def write_recipe(recipe: Recipe, folder: Path) -> None:
    """Save the recipe with every default filled in, which also marks the folder as a run's own."""
    with staged_file(folder / RECIPE_FILE) as stage:
        stage.write_text(yaml.safe_dump(recipe.as_keys(), sort_keys=False), encoding="utf-8")


def checkpoint_to_resume(recipe: Recipe) -> str | None:
    """Return the last whole checkpoint in the recipe's folder, refusing one that had other settings."""
    folder = recipe.output_dir
    # The state is the last file that a checkpoint gets: one without it was cut off.
    whole = [state.parent for state in folder.glob("checkpoint-*/trainer_state.json")]
    if not whole:
        return None
    now = recipe.as_keys()
    defaults = type(recipe).model_construct().model_dump(mode="json")
    # Older releases had fewer keys.
    earlier = {key: defaults[key] for key in now.keys() & defaults} | _saved_recipe(folder)
    changed = [key for key in sorted(earlier | now) if earlier.get(key) != now.get(key)]
    if changed:
        raise TodaError(
            f"{folder} holds an unfinished run with another {changed[0]}. "
            f"Resume it with `toda train {folder / RECIPE_FILE}`, or pass another --output_dir."
        )
    return str(max(whole, key=lambda checkpoint: int(checkpoint.name.removeprefix("checkpoint-"))))


@contextmanager
def staged_model(folder: Path) -> Iterator[Path]:
    """Yield a folder to save the trained model in, whose files then move into `folder`.

    If one of their names was taken during training, both that file and the model are kept: the model goes
    into a new subfolder, which a `TodaError` names.
    """
    place, aside = folder.resolve(), None
    with staged_folder(place) as stage:
        yield stage
        files = sorted(stage.iterdir())
        own = {RECIPE_FILE} if _saved_recipe(place) else set()
        if taken := [file.name for file in files if (place / file.name).exists() and file.name not in own]:
            aside = Path(mkdtemp(prefix="trained-", dir=place))
            for file in files:
                file.rename(aside / file.name)
    if aside:
        raise TodaError(f"{folder / taken[0]} is in the way, so the model is saved in {folder / aside.name}.")


def _saved_recipe(folder: Path) -> dict[str, object]:
    """Return the keys that a run saved in this folder, or none if its recipe is missing or a person's own."""
    try:
        keys = yaml.safe_load((folder / RECIPE_FILE).read_bytes())
    except (OSError, ValueError, yaml.YAMLError):
        return {}
    if not isinstance(keys, dict) or not keys.keys() >= SPELT_OUT_KEYS:
        return {}
    # A copy of another run's recipe names that run's folder. A run that was moved has its checkpoints.
    is_here = Path(str(keys["output_dir"])).resolve() == folder.resolve()
    return keys if is_here or any(folder.glob("checkpoint-*/trainer_state.json")) else {}
