"""Scores predictions of an own outcome, beside those from the length of a conversation alone."""

from collections.abc import Mapping, Sequence

import numpy as np
from scipy.stats import spearmanr
from sklearn.metrics import roc_auc_score

from toda_hf.tasks.outcomes.features import TOOL_CALLS, TURNS
from toda_hf.tasks.outcomes.fitting import Examples, Fitted, deviations, fit, split
from toda_hf.tasks.outcomes.model import Target
from toda_hf.terminal import print_table

Scores = dict[str, float | None]  # None where the true answers are all the same

MODEL = "the model"
BASELINES = {"turns alone": TURNS, "tool calls alone": TOOL_CALLS}
TITLES = {
    "auroc": "AUROC",
    "accuracy": "accuracy",
    "rank_correlation": "rank correlation",
    "mean_error": "mean error",
}
STRONGEST = 6


def score(target: Target, expected: np.ndarray, answers: np.ndarray) -> Scores:
    """Return how well the predictions rank the conversations, and how near they come.

    The AUROC of several labels is the mean of each label's against the rest.
    """
    seen = np.unique(answers)
    if target.is_rating:
        ratings = expected[:, 0]
        ranks = float(spearmanr(ratings, answers).statistic) if np.ptp(ratings) and len(seen) > 1 else 0.0
        error = float(np.abs(ratings - answers).mean())
        return {"rank_correlation": ranks if len(seen) > 1 else None, "mean_error": error}
    aurocs = [roc_auc_score(answers == own, expected[:, own]) for own in seen if len(seen) > 1]
    accuracy = float((expected.argmax(1) == answers).mean())
    return {"auroc": float(np.mean(aurocs)) if aurocs else None, "accuracy": accuracy}


def cross_validate(examples: Examples, folds: int, seed: int) -> dict[str, list[Scores]]:
    """Return the scores in each fold, for the model and for each baseline that the log allows."""
    kept = {MODEL: np.arange(len(examples.names))}
    kept |= {name: np.flatnonzero(examples.names == feature) for name, feature in BASELINES.items()}
    scores: dict[str, list[Scores]] = {name: [] for name, columns in kept.items() if len(columns)}
    for own, held in split(examples, folds, seed):
        for name, by_fold in scores.items():
            expected = fit(own.columns(kept[name]), seed).expected(held.columns(kept[name]))
            by_fold.append(score(examples.target, expected, held.answers))
    return scores


def summary(by_fold: Sequence[Scores]) -> Scores:
    """Return each score's mean over the folds and, under `NAME_deviation`, its standard deviation."""
    summed: Scores = {}
    for name in by_fold[0]:
        values = [value for scores in by_fold if (value := scores[name]) is not None]
        summed[name] = float(np.mean(values)) if values else None
        summed[f"{name}_deviation"] = float(np.std(values, ddof=1)) if len(values) > 1 else None
    return summed


def strongest_features(examples: Examples, fitted: Fitted) -> dict[str, list[str]]:
    """Return the features that do most to raise and to lower a number, or to raise each label's chance."""
    effects, target = fitted.weights * deviations(examples)[:, None], examples.target
    if target.labels:
        towards = dict(zip(target.labels, (effects - effects.mean(1, keepdims=True)).T, strict=True))
    else:
        towards = {"higher": effects[:, -1], "lower": -effects[:, -1]}
    return {
        side: [examples.names[at] for at in np.argsort(-own)[:STRONGEST] if own[at] > 0]
        for side, own in towards.items()
    }


def score_table(scores: Mapping[str, Scores]) -> list[list[str]]:
    """Return a header, and a row of text for each predictor."""

    def cell(own: Scores, name: str) -> str:
        mean, deviation = own[name], own.get(f"{name}_deviation")
        return "-" if mean is None else f"{mean:.2f}" + ("" if deviation is None else f" ± {deviation:.2f}")

    names = [name for name in TITLES if name in scores[MODEL]]
    rows = [[predictor, *(cell(own, name) for name in names)] for predictor, own in scores.items()]
    return [["predicted by", *(TITLES[name] for name in names)], *rows]


def show_scores(scores: Mapping[str, Scores]) -> None:
    """Print the scores of each predictor."""
    header, *rows = score_table(scores)
    print_table(header, [rows], numbers=len(header) - 1)
