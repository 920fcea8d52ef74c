"""Scores tagged turns for each corpus and speaker."""

import operator
from collections.abc import Iterable, Mapping
from statistics import fmean
from typing import Any

import numpy as np

from toda_hf.data.labels import ACTS, SPEAKERS, USER
from toda_hf.metrics.counts import score_labels

PEERS = "all"
MAX_DRAWN_LABELS = 50


def score_turns(
    turns: Iterable[Mapping[str, Any]], annotated: Mapping[tuple[str, str], set[str]] | None = None
) -> list[dict[str, Any]]:
    """Compare the `acts` of labelled turns with their `labels`. Where all have one of each, add `accuracy`.

    Args:
        annotated: The labels of the training split, by corpus and speaker. With it, a predicted label
            that the corpus never uses is neither right nor wrong, and there is a `thesis_macro_f1`: the mean
            over these labels, in which one that the scored turns lack counts as 0.
    """
    results = []
    for (corpus, speaker), group in group_turns(turns).items():
        predictions, references = [turn["acts"] or [] for turn in group], [turn["labels"] for turn in group]
        trained = None if annotated is None else annotated.get((corpus, speaker))
        labels = set().union(*references, *(predictions if trained is None else [trained]))
        scores = score_labels(predictions, references, sorted(labels, key=_schema_order))
        per_class = scores.pop("per_class")
        if trained:
            scores["thesis_macro_f1"] = fmean(per_class[label]["f1"] for label in trained)
        if all(len(names) == 1 for names in (*predictions, *references)):
            scores["accuracy"] = fmean(map(operator.eq, predictions, references))
        results.append(
            {"corpus": corpus, "speaker": speaker, "turns": len(group), **scores, "per_class": per_class}
        )
    return results


def group_turns(turns: Iterable[Mapping[str, Any]]) -> dict[tuple[str, str], list[Mapping[str, Any]]]:
    """The labelled turns by corpus and speaker, users first. Peers are scored together."""
    groups: dict[tuple[str, str], list[Mapping[str, Any]]] = {}
    for turn in turns:
        if turn["labels"] is not None:
            speaker = turn["speaker"] if turn["speaker"] in SPEAKERS else PEERS
            groups.setdefault((turn["corpus"], speaker), []).append(turn)
    return dict(sorted(groups.items(), key=lambda item: item[0][1] != USER))


def frequent_labels(per_class: Mapping[str, Mapping[str, float]]) -> list[str]:
    """As many labels as a picture can show, in their own order."""
    frequent = sorted(per_class, key=lambda label: -per_class[label]["support"])[:MAX_DRAWN_LABELS]
    return [label for label in per_class if label in frequent]


def confusion_counts(turns: Iterable[Mapping[str, Any]], labels: list[str]) -> np.ndarray:
    """True labels by predicted ones, and a last column for none, of the turns with one true label.

    Each predicted label counts, so a row can exceed its turns.
    """
    counts = np.zeros((len(labels), len(labels) + 1), dtype=int)
    for turn in turns:
        if len(turn["labels"]) == 1 and turn["labels"][0] in labels:
            predicted = [labels.index(act) for act in turn["acts"] or () if act in labels]
            counts[labels.index(turn["labels"][0]), predicted or -1] += 1
    return counts


def _schema_order(label: str) -> tuple[int, str]:
    return (ACTS.index(label) if label in ACTS else len(ACTS), label)
