"""Sorts conversations into a user's own reasons. Each gets the same answer whatever else is in the log."""

from collections.abc import Mapping

import numpy as np

from toda_hf.review.reasons.topics import tokens_of, topic_of, units

NO_GROUP = -1
MIN_LIKENESS = (
    0.3  # the cosine below which none fits; about the best on the intents of CLINC150 and Banking77
)


def nearest_reasons(topics: np.ndarray, reasons: Mapping[str, str]) -> np.ndarray:
    """Return the position of the reason that each topic is nearest to, or `NO_GROUP` if none is near."""
    described = np.stack([units(topic_of(tokens_of(f"{name}. {text}"))) for name, text in reasons.items()])
    likeness = topics @ described.T
    return np.where(likeness.max(1) >= MIN_LIKENESS, likeness.argmax(1), NO_GROUP)
