"""Scores a tagger's logits during training, on the outputs that each turn says something of."""

import numpy as np

from toda_hf.metrics.counts import score_arrays
from toda_hf.models.configuration_tagger import TaggerConfig
from toda_hf.models.encoding import IGNORED
from toda_hf.training.job import Results


def score_outputs(config: TaggerConfig, logits: np.ndarray, labels: np.ndarray) -> Results:
    """Return the F1 of labels and signals, and the accuracy of outcomes, from `(turns, outputs)` arrays."""
    ends = [len(config.labels), len(config.labels) + len(config.signals)]
    logits = np.where(labels == IGNORED, -np.inf, logits)
    of_labels, of_signals, of_outcomes = np.split(logits, ends, axis=1)
    true_labels, true_signals, true_outcomes = np.split(labels, ends, axis=1)

    known = true_labels != IGNORED
    bar = of_labels.max(1, keepdims=True) if config.is_single_label else 0
    own = score_arrays((of_labels >= bar) & known, true_labels == 1, config.labels)
    scores: Results = {"micro_f1": own["micro_f1"], "macro_f1": own["macro_f1"]}
    scores |= {"per_class": own["per_class"], "turns": int(known.any(1).sum())}
    if (true_signals == 1).any():
        own = score_arrays(of_signals >= 0, true_signals == 1, config.signals)
        scores |= {"signal_micro_f1": own["micro_f1"], "signal_macro_f1": own["macro_f1"]}
        scores["per_signal"] = own["per_class"]
    if (ended := (true_outcomes == 1).any(1)).any():
        right = of_outcomes[ended].argmax(1) == true_outcomes[ended].argmax(1)
        scores["outcome_accuracy"] = float(right.mean())
    return scores
