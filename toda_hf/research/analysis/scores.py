"""Figures 2 and 3: a grid's joint goal accuracy by the level of augmentation, and by domain."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.typing import ColorType

from toda_hf.corpora.corpus import STATES
from toda_hf.data.errors import TodaError
from toda_hf.research.analysis.pictures import picture
from toda_hf.research.grids.plan import Cell, digest, read_grid, results_file, select
from toda_hf.research.grids.results import Run, read_results, usual_data
from toda_hf.research.grids.summary import by_seeds
from toda_hf.tasks.registry import make_recipe
from toda_hf.training.keys import parse_flags

Groups = list[tuple[Cell, list[Run]]]

SCORE = "joint_goal_accuracy"
VARIED_KEYS = ("augment", "augment_level", "augment_model", "seed")


def finished_runs(
    words: Sequence[str], only: list[str], results: Path | None, split: str, data: str | None
) -> Groups:
    """Return a grid's finished tracker runs, grouped over seeds. The arguments are those of `toda grid`."""
    path = Path(words[0])
    cells, named = read_grid(path, parse_flags(words[1:]))
    results = results_file(path, results or named, Path("runs"))
    tracked = [cell for cell in select(cells, only) if cell.place["schema"] == STATES]
    if groups := by_seeds(tracked, read_results(results, split, data or usual_data(results))):
        return groups
    raise TodaError(f"{results} has no tracker's {split} scores for these cells. Run `toda grid` first.")


def draw_levels(groups: Groups, split: str, out: Path) -> None:
    """Draw a line for each augmentation, whose point at level 0 is the same recipe without it."""
    plain: dict[str, list[Run]] = {}
    lines: dict[tuple[str, str], dict[float, list[Run]]] = {}
    names: dict[tuple[str, str], str] = {}
    for cell, runs in groups:
        recipe = make_recipe(cell.keys | {"output_dir": "-"})
        rest = digest([{k: v for k, v in cell.keys.items() if k not in VARIED_KEYS}, cell.pretraining])
        if not recipe.augment:
            plain[rest] = runs
            continue
        line = (rest, " and ".join(recipe.augment))
        lines.setdefault(line, {})[recipe.augment_level] = runs
        if line not in names or recipe.augment_level == 1:
            names[line] = _name(cell, groups)
    if not lines:
        raise TodaError("None of the finished cells has `augment`, so there is no level to draw.")

    with picture(out, (8, 4.5)) as axes:
        for number, (line, points) in enumerate(lines.items()):
            points = dict(sorted((points | ({0: plain[line[0]]} if line[0] in plain else {})).items()))
            means, errors = zip(
                *(_spread(run[SCORE] for run in runs) for runs in points.values()), strict=True
            )
            levels = [100 * level for level in points]
            axes.errorbar(
                levels, means, errors, marker="o", capsize=3, label=names[line], color=_colour(number)
            )
        axes.set(xticks=range(0, 101, 25), xlabel="dialogues augmented, %")
        _finish(axes, split)


def draw_domains(groups: Groups, split: str, out: Path) -> None:
    """Draw a group of bars for each domain, with a bar for each model."""
    domains = sorted({domain for _, runs in groups for run in runs for domain in run["per_domain"]})
    if not domains:
        raise TodaError("These cells' slots have no domains, as `hotel-area` has.")
    width = 0.8 / len(groups)
    with picture(out, (5 + 0.2 * len(domains) * (len(groups) + 1), 4.5)) as axes:
        for number, (cell, runs) in enumerate(groups):
            scores = [
                [
                    run["per_domain"][name][SCORE]
                    for run in runs
                    if run["per_domain"].get(name, {}).get("turns")
                ]
                for name in domains
            ]
            means, errors = zip(*map(_spread, scores), strict=True)
            places = np.arange(len(domains)) - 0.4 + (number + 0.5) * width
            axes.bar(places, means, width, yerr=errors, label=_name(cell, groups), color=_colour(number))
        axes.set_xticks(range(len(domains)), domains)
        _finish(axes, split)


def _name(cell: Cell, groups: Groups) -> str:
    """Return a cell's name for a legend: its model, and whatever else tells it from the others."""
    varied = [axis for axis in ("corpus", "share") if len({other.place[axis] for other, _ in groups}) > 1]
    return ", ".join(str(cell.place[axis]) for axis in ("model", *varied))


def _spread(scores: Iterable[float]) -> tuple[float, float]:
    percents = [100 * score for score in scores]
    return fmean(percents or [np.nan]), stdev(percents) if len(percents) > 1 else np.nan


def _colour(number: int) -> ColorType:
    """Return one of ten strong colours or, once those are used, one of their pale twins."""
    return colormaps["tab20"](2 * number % 20 + number // 10 % 2)


def _finish(axes: Axes, split: str) -> None:
    axes.set_ylabel(f"joint goal accuracy on {split}, %")
    axes.set_title("Error bars: the standard deviation, where there are several seeds", fontsize=9)
    axes.grid(axis="y", alpha=0.3)
    axes.set_axisbelow(True)
    axes.figure.legend(loc="outside right upper", fontsize=8, frameon=False)
