"""Moves each label's bias, so that the threshold that suits it best on validation turns is the model's."""

import numpy as np
import torch

from toda_hf.models.encoding import IGNORED
from toda_hf.models.modeling_tagger import ADDING_HEADS, TaggerModel

SHIFTS = np.arange(-3, 6.01, 0.25)  # of a logit
NEIGHBOURS = 2  # a shift is judged with those on either side, so that one lucky turn does not choose it


def tune_thresholds(model: TaggerModel, logits: np.ndarray, labels: np.ndarray) -> None:
    """Both arrays are `(turns, labels)`. A label that no turn has stays as it is."""
    config = model.config
    layer = model.adapter if config.head in ADDING_HEADS else model.classifier
    outputs = config.labels if config.head in ADDING_HEADS else config.classifier_labels
    for column, label in enumerate(config.labels):
        known = labels[:, column] != IGNORED
        with torch.no_grad():
            layer.bias[outputs.index(label)] += _best_shift(logits[known, column], labels[known, column] == 1)


def _best_shift(logits: np.ndarray, true: np.ndarray) -> float:
    given = logits + SHIFTS[:, None] >= 0
    f1 = 2 * (given & true).sum(1) / np.maximum(given.sum(1) + true.sum(), 1)
    steady = np.convolve(np.pad(f1, NEIGHBOURS, "edge"), np.ones(2 * NEIGHBOURS + 1), "valid").round(9)
    return float(min(SHIFTS[steady == steady.max()], key=abs))
