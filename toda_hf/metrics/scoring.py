"""Scores tagged turns for each corpus and speaker."""

import operator
import warnings
from collections.abc import Collection, Iterable, Mapping, Sequence
from statistics import fmean
from typing import TypedDict

import numpy as np

from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.data.labels import ACTS, SPEAKERS, USER
from toda_hf.metrics.counts import score_labels
from toda_hf.metrics.types import ClassScores, GroupScores

PEERS = "all"
MAX_DRAWN_LABELS = 50


class ScoredTurn(TypedDict):
    """A turn's true labels, if it was labelled, beside those that a tagger gave it."""

    corpus: str
    speaker: str
    labels: Sequence[str] | None
    acts: Sequence[str] | None


def check_known(noun: str, found: Collection[str], known: Sequence[str], source: str) -> None:
    """Warn of the labels or slots in the data that the model lacks, and refuse if it lacks them all."""
    unknown = sorted(set(found) - set(known))
    if found and len(unknown) == len(found):
        raise TodaError(
            f"The model knows none of the {noun}s of {source}, such as {unknown[0]!r}. "
            f"It has {', '.join(known[:20])}."
        )
    if unknown:
        warnings.warn(
            f"The model lacks {len(unknown)} {noun}(s) of {source}, which count as missed: "
            f"{', '.join(unknown[:10])}.{did_you_mean(unknown[0], known)}",
            stacklevel=3,
        )


def score_turns(
    turns: Iterable[ScoredTurn], annotated: Mapping[tuple[str, str], set[str]] | None = None
) -> list[GroupScores]:
    """Return the scores of the predicted `acts` against the true `labels`, for each corpus and speaker.

    A group in which every turn has exactly one of each also gets an `accuracy`.

    Args:
        turns: The tagged turns. Those whose `labels` are None are skipped.
        annotated: The labels of the training split, by corpus and speaker. With it, a predicted label
            that the corpus never uses is neither right nor wrong, and there is a `thesis_macro_f1`: the mean
            over these labels, in which one that the scored turns lack counts as 0.
    """
    results = []
    for (corpus, speaker), group in group_turns(turns).items():
        predictions = [list(turn["acts"] or ()) for turn in group]
        references = [list(turn["labels"] or ()) for turn in group]
        trained = None if annotated is None else annotated.get((corpus, speaker))
        labels = set().union(*references, *(predictions if trained is None else [trained]))
        scores = score_labels(predictions, references, sorted(labels, key=_schema_order))
        result = GroupScores(corpus=corpus, speaker=speaker, turns=len(group), **scores)
        if trained:
            result["thesis_macro_f1"] = fmean(scores["per_class"][label]["f1"] for label in trained)
        if all(len(names) == 1 for names in (*predictions, *references)):
            result["accuracy"] = fmean(map(operator.eq, predictions, references))
        results.append(result)
    return results


def group_turns(turns: Iterable[ScoredTurn]) -> dict[tuple[str, str], list[ScoredTurn]]:
    """Return the labelled turns by corpus and speaker, users first. Peers are scored together."""
    groups: dict[tuple[str, str], list[ScoredTurn]] = {}
    for turn in turns:
        if turn["labels"] is not None:
            speaker = turn["speaker"] if turn["speaker"] in SPEAKERS else PEERS
            groups.setdefault((turn["corpus"], speaker), []).append(turn)
    return dict(sorted(groups.items(), key=lambda item: item[0][1] != USER))


def frequent_labels(per_class: Mapping[str, ClassScores]) -> list[str]:
    """Return the most frequent labels, as many as a picture can show, in their own order."""
    frequent = sorted(per_class, key=lambda label: -per_class[label]["support"])[:MAX_DRAWN_LABELS]
    return [label for label in per_class if label in frequent]


def confusion_counts(turns: Iterable[ScoredTurn], labels: list[str]) -> np.ndarray:
    """Return the confusion matrix of the turns that have exactly one true label.

    A row is a true label and a column a predicted one. The last column counts turns with no prediction. A
    turn counts once for each label predicted, so a row can add up to more than its turns.
    """
    counts = np.zeros((len(labels), len(labels) + 1), dtype=int)
    for turn in turns:
        if turn["labels"] and len(turn["labels"]) == 1 and turn["labels"][0] in labels:
            predicted = [labels.index(act) for act in turn["acts"] or () if act in labels]
            counts[labels.index(turn["labels"][0]), predicted or -1] += 1
    return counts


def _schema_order(label: str) -> tuple[int, str]:
    return (ACTS.index(label) if label in ACTS else len(ACTS), label)
