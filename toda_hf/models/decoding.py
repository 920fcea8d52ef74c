"""Turns a tagger's logits into labels and scores. This module needs only numpy."""

from collections.abc import Sequence
from itertools import compress
from typing import Protocol, TypedDict

import numpy as np

from .errors import TodaError

DECIMALS = 4


class TaggerSettings(Protocol):
    """What tagging needs of a config, whether transformers or the ONNX backend has read it."""

    threshold: float
    max_turn_tokens: int

    @property
    def labels(self) -> list[str]: ...
    @property
    def speakers(self) -> list[str]: ...
    @property
    def speaker_labels(self) -> dict[str, list[str]] | None: ...
    @property
    def is_single_label(self) -> bool: ...
    @property
    def reads_context(self) -> bool: ...
    @property
    def reads_system_acts(self) -> bool: ...


class Tag(TypedDict):
    """What a tagger says of a turn. Both are None for a speaker that it does not tag."""

    acts: list[str] | None
    scores: dict[str, float] | None


def no_tag() -> Tag:
    """Return the tag of a row that is not a turn."""
    return {"acts": None, "scores": None}


def check_threshold(threshold: float, config: TaggerSettings) -> float:
    """Return a threshold that a user asked for, if this model can take it."""
    if not 0 < threshold <= 1:
        raise TodaError(f"The threshold should be above 0 and at most 1, not {threshold}.")
    if config.is_single_label:
        raise TodaError("This model gives each turn its one likeliest label, so it takes no threshold.")
    return float(threshold)


def decode_turns(logits: np.ndarray, speakers: Sequence[str], config: TaggerSettings) -> list[Tag]:
    """Return the tag for each row of logits. A label that the speaker cannot have scores 0.

    A single-label model gives a turn its likeliest label, and scores that add up to 1.
    """
    labels = config.labels
    masks = {name: [label in own for label in labels] for name, own in (config.speaker_labels or {}).items()}
    allowed = np.array([masks[speaker] for speaker in speakers], bool)
    is_tagged = np.asarray(allowed.any(1, keepdims=True))
    logits = np.where(allowed | ~is_tagged, logits.astype(np.float64), -np.inf)
    if config.is_single_label:
        scores = np.exp(logits - np.logaddexp.reduce(logits, 1, keepdims=True)).round(DECIMALS)
        chosen = np.arange(len(labels)) == logits.argmax(1, keepdims=True)
    else:
        scores = np.exp(logits - np.logaddexp(0, logits)).round(DECIMALS)
        chosen = scores >= config.threshold
    return [
        Tag(acts=list(compress(labels, picks)), scores=dict(zip(labels, row, strict=True)))
        if tagged
        else no_tag()
        for (tagged,), picks, row in zip(is_tagged.tolist(), chosen.tolist(), scores.tolist(), strict=True)
    ]
