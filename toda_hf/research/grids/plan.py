"""Reads a grid file into the runs that it stands for."""

import hashlib
import json
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, PositiveFloat, ValidationError

from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.tasks.registry import make_recipe, own_keys
from toda_hf.training.keys import read_keys
from toda_hf.training.recipe import Recipe

Keys = dict[str, Any]  # a recipe's keys, as the user wrote them
Item = TypeVar("Item")
OneOrMore = Annotated[
    list[Item], BeforeValidator(lambda value: value if isinstance(value, list) else [value])
]

AXES = ("corpus", "schema", "share", "model", "seed")
TARGET = "target"  # in the config of adaptive pre-training: each cell's own training text


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid", alias_generator=lambda name: name.rstrip("_"))


class _Block(_Strict):
    """An entry under `cells`, which stands for every combination of its values."""

    corpus: OneOrMore[str]
    schema_: OneOrMore[Literal["universal", "original", "states"]]
    share: OneOrMore[PositiveFloat] = [1.0]
    model: OneOrMore[str]
    seed: OneOrMore[int] = [0]
    keys: Keys = {}


class _Grid(_Strict):
    """The content of a grid file."""

    results: Path | None = None
    pretraining: dict[str, Keys] = {}
    models: dict[str, Keys]
    cells: list[_Block]


@dataclass(frozen=True)
class Cell:
    """One run of a grid.

    Attributes:
        place: Its value on each axis, such as its corpus and its seed.
        keys: Its recipe.
        pretraining: The recipe of the run that it starts from, which may have `pretraining` of its own.
        thesis: The name of the published model whose figures it is shown beside.
    """

    place: Keys
    keys: Keys
    pretraining: Keys | None
    thesis: str

    @property
    def name(self) -> str:
        """Its values on all axes as one word, such as `m2m-universal-1.0-bert-0`."""
        return "-".join(str(value) for value in self.place.values())

    @property
    def config(self) -> str:
        """The config of the dataset that it trains and is scored on."""
        return f"{self.place['corpus']}-{self.place['schema']}"

    @property
    def digest(self) -> str:
        """A hash of its recipe and its pre-training, under which its result is stored."""
        return digest([self.keys, self.pretraining])


def digest(keys: object) -> str:
    """Return a short hash of settings, so that a result is never shown for settings that it did not have."""
    return hashlib.sha256(json.dumps(keys, sort_keys=True).encode()).hexdigest()[:12]


def read_grid(path: Path, overrides: Keys) -> tuple[list[Cell], Path | None]:
    """Return a grid's cells, with `overrides` set in each, and the file that it names for its results."""
    try:
        grid = _Grid(**read_keys(path))
    except ValidationError as error:
        problem = error.errors()[0]
        raise TodaError(f"{path}, {'.'.join(map(str, problem['loc']))}: {problem['msg']}.") from error
    cells = []
    for block in grid.cells:
        for values in product(block.corpus, block.schema_, block.share, block.model, block.seed):
            place: Keys = dict(zip(AXES, values, strict=True))
            keys = _keys(path, "models", grid.models, place["model"]) | block.keys | overrides
            name = keys.pop("pretraining", None)
            pretraining = _pretraining(path, grid.pretraining, [name], place, overrides) if name else None
            thesis = keys.pop("thesis", place["model"])
            keys |= {
                "config": {f"{place['corpus']}-{place['schema']}": place["share"]},
                "seed": place["seed"],
            }
            _check(path, place["model"], keys)
            cells.append(Cell(place, keys, pretraining, thesis))
    return cells, grid.results and path.parent / grid.results


def results_file(grid: Path, named: Path | None, work: Path) -> Path:
    """Return the file for a grid's results: the one that was named, or one in the `work` folder."""
    results = named or work / f"{grid.stem}.jsonl"
    if results.suffix != ".jsonl":
        raise TodaError(f"The results go in a file that ends in .jsonl, not {results}.")
    return results


def select(cells: list[Cell], conditions: list[str]) -> list[Cell]:
    """Return the cells that meet every `axis=value`. Several values for one axis are alternatives."""
    wanted: dict[str, set[str]] = {}
    for condition in ",".join(conditions).split(",") if conditions else ():
        axis, _, value = (part.strip() for part in condition.partition("="))
        if axis not in AXES or not value:
            raise TodaError(f"--only takes axis=value, not {condition!r}. The axes are {', '.join(AXES)}.")
        wanted.setdefault(axis, set()).update((value, f"{value}.0"))
    chosen = [cell for cell in cells if all(str(cell.place[axis]) in wanted[axis] for axis in wanted)]
    if not chosen:
        raise TodaError("No cell of the grid fits --only." if conditions else "The grid has no cells.")
    return chosen


def _keys(path: Path, section: str, entries: dict[str, Keys], name: str) -> Keys:
    """Return the keys of the recipe file that an entry names, with the entry's own keys in their place."""
    if name not in entries:
        raise TodaError(f"{path}: {name!r} is not under {section}.{did_you_mean(name, entries)}")
    keys = dict(entries[name])
    keys = (read_keys(path.parent / str(keys.pop("recipe"))) if "recipe" in keys else {}) | keys
    keys.pop("output_dir", None)
    return keys


def _pretraining(
    path: Path, entries: dict[str, Keys], names: list[str], place: Keys, overrides: Keys
) -> Keys:
    """Return the keys of the last pre-training in `names`, a chain in which each starts from the next."""
    name = names[-1]
    if name in names[:-1]:
        raise TodaError(f"{path}: the pre-training {name!r} starts from itself.")
    keys = _keys(path, "pretraining", entries, name)
    earlier = keys.pop("pretraining", None)
    foreign = own_keys() - _check(path, name, keys).own_keys()
    keys |= {key: value for key, value in overrides.items() if key not in foreign}
    recipe = _check(path, name, keys)
    if not keys.get("objective"):
        keys["config"] = _without(place["corpus"], recipe.config)
    elif TARGET in recipe.config:
        if place["share"] < 1:
            raise TodaError(f"{path}, {name}: `{TARGET}` is a whole training split, so the share must be 1.")
        own = f"{place['corpus']}-{place['schema']}"
        keys["config"] = {own if key == TARGET else key: passes for key, passes in recipe.config.items()}
    if earlier:
        keys["pretraining"] = _pretraining(path, entries, [*names, earlier], place, overrides)
    return keys


def _check(path: Path, name: str, keys: Keys) -> Recipe:
    """Return the keys as a recipe, so that a mistake in them shows before hours of training."""
    return make_recipe(keys | {"output_dir": name}, {key: f"{path}, {name}, {key}" for key in keys})


def _without(corpus: str, configs: dict[str, float]) -> dict[str, float]:
    """Return the configs that do not come from this corpus."""
    if "universal" in configs:
        raise TodaError(
            "Pre-training must leave out each cell's corpus: list configs one by one, not `universal`."
        )
    return {name: passes for name, passes in configs.items() if not name.startswith(f"{corpus}-")}
