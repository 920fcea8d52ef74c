"""Where a recipe's dialogues come from: configs of a built dataset, or a user's own file."""

import random
from collections.abc import Collection, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path, PurePath
from typing import TypeVar

from datasets import DatasetDict

from toda_hf.augment.enlarging import new_dialogues
from toda_hf.corpora.card import is_built_dataset
from toda_hf.corpora.corpus import Source
from toda_hf.corpora.loading import load_config
from toda_hf.data.dialogue import Dialogue
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SPEAKERS
from toda_hf.data.rows import dialogue_of, rows_of
from toda_hf.logs.dialogues import gather_dialogues
from toda_hf.logs.frames import as_log
from toda_hf.logs.layout import make_layout
from toda_hf.logs.log import Log
from toda_hf.logs.reading import STANDARD_INPUT, read_logs
from toda_hf.training.recipe import Recipe, SupervisedRecipe

Item = TypeVar("Item")


def own_logs(recipe: Recipe) -> list[Log]:
    """Open the file or the folder of logs that the recipe names as its data."""
    path = Path(recipe.data)
    if is_built_dataset(path) or not (path.exists() or path == STANDARD_INPUT):
        raise TodaError("The recipe lacks the key 'config'. Name a config of the dataset, or a file as data.")
    return read_logs([path], recipe.layout)


def given_dialogues(
    data: object,
    layout: dict[str, object],
    needs: str,
    reads: Collection[str] = (),
    speakers: Sequence[str] = SPEAKERS,
) -> list[Dialogue]:
    """Return the dialogues of a path, a list, a frame or a Dataset, which must have the column `needs`."""
    reading = make_layout(layout)
    logs = read_logs([Path(data)], reading) if isinstance(data, str | PathLike) else [as_log(data, reading)]
    return gather_dialogues(logs, speakers, reads, needs)


def own_source(recipe: Recipe) -> Source:
    """Return how a model's card credits a user's own data."""
    return Source(PurePath(recipe.data).name, "its owner's")


def load_configs(recipe: Recipe, column: str) -> dict[str, DatasetDict]:
    """Load the recipe's configs, each of which must have this column and a training split."""
    configs = {name: load_config(recipe.data, name, column) for name in recipe.config}
    for name, splits in configs.items():
        if "train" not in splits:
            raise TodaError(f"{name} in {recipe.data} has no training split.")
    return configs


def in_passes(dialogues: list[Item], passes: float, rng: random.Random) -> list[Item]:
    """Return the dialogues repeated `passes` times, where a fraction of a pass is a random sample."""
    return dialogues * int(passes) + rng.sample(dialogues, round(passes % 1 * len(dialogues)))


def augmented(dialogues: Sequence[Dialogue], recipe: SupervisedRecipe) -> list[Dialogue]:
    """Return the dialogues that the recipe's augmentations add, each with the fields of its source."""
    if not recipe.augment:
        return []
    rows, models, added = list(map(rows_of, dialogues)), recipe.augment_model, []
    fields = {dialogue.id: dialogue.fields for dialogue in dialogues}
    for method in recipe.augment:
        own = models.get(method, []) if isinstance(models, dict) else models
        added += new_dialogues(rows, method, recipe.augment_level, recipe.data_seed, own)[0]
    return [replace(dialogue_of(new), fields=fields[new[0]["source_id"]]) for new in added]
