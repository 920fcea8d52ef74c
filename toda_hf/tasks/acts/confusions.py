"""The thesis's two kinds of confusion matrix, as PNG files."""

import logging
import math
import re
from collections.abc import Sequence
from pathlib import Path
from textwrap import shorten

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from toda_hf.metrics.scoring import ScoredTurn, confusion_counts, frequent_labels, group_turns
from toda_hf.metrics.types import GroupScores
from toda_hf.outputs import staged_folder

logger = logging.getLogger(__name__)

Turns = Sequence[ScoredTurn]

PANELS_PER_ROW = 5


def draw_confusions(turns: Turns, results: Sequence[GroupScores], folder: Path) -> None:
    """Draw both pictures for each corpus and speaker."""
    groups = group_turns(turns)
    # A label with dollar signs is text, not mathematics.
    with staged_folder(folder) as stage, rc_context({"text.parse_math": False, "savefig.dpi": 120}):
        for result in results:
            group, per_class = groups[result["corpus"], result["speaker"]], result["per_class"]
            shown = {label: per_class[label]["f1"] for label in frequent_labels(per_class)}
            title = f"{result['corpus']}, {result['speaker']} turns"
            name = re.sub(r"\W+", "-", f"{result['corpus']} {result['speaker']}")
            if len(shown) < len(per_class):
                title += f" (the {len(shown)} most frequent labels)"
            _per_class(group, shown, title).savefig(stage / f"{name}-per-class.png")
            _single_label(group, list(shown), title).savefig(stage / f"{name}-single-label.png")
    logger.info("Drew %d pictures in %s", 2 * len(results), folder)


def _per_class(turns: Turns, f1s: dict[str, float], title: str) -> Figure:
    columns = min(len(f1s), PANELS_PER_ROW)
    rows = math.ceil(len(f1s) / columns)
    figure = Figure(figsize=(2.3 * columns + 0.6, 2.2 * rows + 0.8), layout="constrained")
    for position, (label, f1) in enumerate(f1s.items(), start=1):
        counts = np.zeros((2, 2), dtype=int)
        for turn in turns:
            counts[int(label in (turn["labels"] or ())), int(label in (turn["acts"] or ()))] += 1
        axes = figure.add_subplot(rows, columns, position)
        draw_counts(axes, counts, ["no", "yes"], ["no", "yes"])
        axes.set_title(f"{short_name(label)}\nF1 {100 * f1:.1f}", fontsize=10)
    return _caption(figure, title)


def _single_label(turns: Turns, labels: list[str], title: str) -> Figure:
    counts = confusion_counts(turns, labels)
    side = 3.5 + 0.45 * len(labels)
    figure = Figure(figsize=(side + 0.5, side), layout="constrained")
    axes = figure.add_subplot()
    names = [short_name(label) for label in labels]
    draw_counts(axes, counts, names, [*names, "(none)"])
    axes.tick_params(axis="x", labelrotation=90)
    return _caption(figure, f"{title} with one true label")


def draw_counts(axes: Axes, counts: np.ndarray, rows: list[str], columns: list[str]) -> None:
    """Counts, shaded by their share of the row so that a rare label shows as clearly as a common one."""
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set_xticks(range(len(columns)), columns)
    axes.set_yticks(range(len(rows)), rows)
    for (row, column), count in np.ndenumerate(counts):
        if count or counts.size == 4:
            colour = "white" if shares[row, column] > 0.5 else "black"
            axes.text(column, row, f"{count:,}", ha="center", va="center", color=colour, fontsize=8)


def _caption(figure: Figure, title: str) -> Figure:
    figure.suptitle(title)
    figure.supxlabel("predicted")
    figure.supylabel("true")
    return figure


def short_name(label: str) -> str:
    label = label.encode(errors="replace").decode()  # half an emoji would stop the font's code
    return shorten(label, 30, placeholder="…") if " " in label[:29] else label[:30]
