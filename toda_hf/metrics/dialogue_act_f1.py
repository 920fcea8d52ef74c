"""Micro, macro and per-class F1, as an `evaluate` module."""

# The loader of `evaluate` reads these imports as text, and wants one on each line.

from collections.abc import Mapping

import datasets
import evaluate

from .counts import score_labels

INPUTS = """
Args:
    predictions: For each turn, the names of its predicted labels.
    references: For each turn, the names of its true labels.
    labels: The labels to score, such as those that a corpus annotates. By default, all that occur.

Returns:
    micro_f1: F1 over all decisions, from 0 to 1.
    macro_f1: The mean F1 of the labels that occur in the references.
    per_class: Each label's precision, recall, f1 and support.
"""


class DialogueActF1(evaluate.Metric):
    """Scores the predicted acts of turns against their true acts."""

    def _info(self) -> evaluate.MetricInfo:
        names = datasets.List(datasets.Value("string"))
        return evaluate.MetricInfo(
            description="F1 for turns that can each have several dialogue acts.",
            citation="",
            inputs_description=INPUTS,
            features=datasets.Features(predictions=names, references=names),
        )

    def _compute(
        self, predictions: list[list[str]], references: list[list[str]], labels: list[str] | None = None
    ) -> Mapping[str, object]:
        return score_labels(predictions, references, labels)
