"""Sorts conversations into a user's own reasons. Each gets the same answer whatever else is in the log."""

from collections.abc import Mapping

import numpy as np

from toda_hf.review.reasons.topics import Topics

NO_GROUP = -1


def nearest_reasons(vectors: np.ndarray, reasons: Mapping[str, str], topics: Topics) -> np.ndarray:
    """Return the position of the reason that each topic's vector is nearest to, or `NO_GROUP` for none."""
    described = np.stack([topics.described(name, text) for name, text in reasons.items()])
    likeness = vectors @ described.T
    return np.where(likeness.max(1) >= topics.min_likeness, likeness.argmax(1), NO_GROUP)
