"""Precision, recall and F1 of multi-label predictions. This module needs only numpy."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING

import numpy as np

if TYPE_CHECKING:
    from toda_hf.metrics.types import LabelScores


def score_arrays(predicted: np.ndarray, true: np.ndarray, labels: Sequence[str]) -> "LabelScores":
    """Score two boolean `(turns, labels)` arrays, from 0 to 1. A ratio with nothing to count is 0."""
    hits, guesses, support = (predicted & true).sum(0), predicted.sum(0), true.sum(0)
    precision, recall = hits / np.maximum(guesses, 1), hits / np.maximum(support, 1)
    f1 = 2 * hits / np.maximum(guesses + support, 1)
    rows = zip(labels, precision.tolist(), recall.tolist(), f1.tolist(), support.tolist(), strict=True)
    return {
        "micro_f1": float(2 * hits.sum() / max(guesses.sum() + support.sum(), 1)),
        "macro_f1": float(f1[support > 0].mean()) if support.any() else 0.0,
        "per_class": {
            label: {"precision": p, "recall": r, "f1": f, "support": n} for label, p, r, f, n in rows
        },
    }


def score_labels(
    predictions: Sequence[Collection[str]],
    references: Sequence[Collection[str]],
    labels: Sequence[str] | None = None,
) -> "LabelScores":
    """Score predicted against true label names, for these `labels` or else for all that occur."""
    if labels is None:
        labels = sorted({label for turn in (*predictions, *references) for label in turn})
    predicted, true = (
        np.array([[label in turn for label in labels] for turn in turns], bool).reshape(
            len(turns), len(labels)
        )
        for turns in (predictions, references)
    )
    return score_arrays(predicted, true, labels)
