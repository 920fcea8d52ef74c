"""Scales a context model's logits, so that a score of 0.8 is right about eight times in ten.

Each head gets one temperature, which is folded into its weights. No label's side of 0.5 changes.
"""

import numpy as np
import torch
from scipy.optimize import minimize_scalar
from scipy.special import log_expit, log_softmax

from toda_hf.models.encoding import IGNORED
from toda_hf.models.modeling_tagger import ADDING_HEADS, TaggerModel

SCALES = (0.2, 2.0)


def calibrate(model: TaggerModel, logits: np.ndarray, labels: np.ndarray) -> dict[str, float]:
    """Fit the heads to validation turns, and return their temperatures. The arrays are `(turns, outputs)`.

    Where some turns have signals, only those count: they are the ones that look like real conversations.
    """
    config = model.config
    first_signal, first_outcome = len(config.labels), len(config.labels) + len(config.signals)
    real = (labels[:, first_signal:] != IGNORED).any(1)
    if real.any():
        logits, labels = logits[real], labels[real]
    own = ("adapter", "shortcut") if config.head in ADDING_HEADS else ("classifier",)
    heads = {
        "labels": (slice(first_signal), own, config.is_single_label),
        "signals": (slice(first_signal, first_outcome), ("signal_classifier",), False),
        "outcomes": (slice(first_outcome, None), ("outcome_classifier",), True),
    }
    temperatures = {}
    for name, (columns, layers, exclusive) in heads.items():
        if (labels[:, columns] != IGNORED).any():
            scale = _best_scale(logits[:, columns], labels[:, columns], exclusive)
            temperatures[name] = round(1 / scale, 3)
            with torch.no_grad():
                for key, parameter in model.named_parameters():
                    if key.partition(".")[0] in layers:
                        parameter.mul_(scale)
    return temperatures


@torch.no_grad()
def allow_for_real_talk(model: TaggerModel, signal_odds: float, outcome_temperature: float) -> None:
    """Adjust a calibrated model for talk whose signals and outcomes are less plain than in its training data.

    Args:
        signal_odds: Multiplies the odds of every signal.
        outcome_temperature: Divides the logits of the outcomes, so that above 1 it makes them less sure.
    """
    for key, parameter in model.named_parameters():
        if key == "signal_classifier.bias":
            parameter.add_(np.log(signal_odds))
        elif key.startswith("outcome_classifier."):
            parameter.div_(outcome_temperature)


def _best_scale(logits: np.ndarray, labels: np.ndarray, exclusive: bool) -> float:
    known = labels != IGNORED

    def loss(scale: float) -> float:
        if exclusive:
            return -log_softmax(scale * logits, axis=1)[labels == 1].sum()
        return -log_expit(scale * logits[known] * (2 * labels[known] - 1)).sum()

    return float(minimize_scalar(loss, bounds=SCALES, method="bounded").x)
