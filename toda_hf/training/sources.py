"""Where a recipe's dialogues come from: configs of a built dataset, or a user's own file."""

import logging
import random
from pathlib import Path, PurePath
from typing import Any, TypeVar

from datasets import DatasetDict

from toda_hf.augment.enlarging import new_dialogues
from toda_hf.corpora.card import is_built_dataset
from toda_hf.corpora.corpus import Source
from toda_hf.corpora.loading import load_config
from toda_hf.data.errors import TodaError
from toda_hf.logs.log import Log
from toda_hf.logs.reading import STANDARD_INPUT, read_logs
from toda_hf.training.recipe import Recipe

logger = logging.getLogger(__name__)

Rows = list[dict[str, Any]]  # one dialogue of the one table
Item = TypeVar("Item")


def own_logs(recipe: Recipe) -> list[Log]:
    path = Path(recipe.data)
    if is_built_dataset(path) or not (path.exists() or path == STANDARD_INPUT):
        raise TodaError("The recipe lacks the key 'config'. Name a config of the dataset, or a file as data.")
    return read_logs([path], recipe.layout)


def own_source(recipe: Recipe) -> Source:
    return Source(PurePath(recipe.data).name, "its owner's")


def load_configs(recipe: Recipe, column: str) -> dict[str, DatasetDict]:
    configs = {name: load_config(recipe.data, name, column) for name in recipe.config}
    for name, splits in configs.items():
        if "train" not in splits:
            raise TodaError(f"{name} in {recipe.data} has no training split.")
    return configs


def in_passes(dialogues: list[Item], passes: float, rng: random.Random) -> list[Item]:
    return dialogues * int(passes) + rng.sample(dialogues, round(passes % 1 * len(dialogues)))


def augmented(dialogues: list[Rows], recipe: Recipe) -> list[Rows]:
    """The dialogues that the recipe's augmentations add to these training dialogues."""
    added, models = [], recipe.augment_model
    for method in recipe.augment:
        own = models.get(method, []) if isinstance(models, dict) else models
        added += new_dialogues(dialogues, method, recipe.augment_level, recipe.data_seed, own)[0]
    return added
