"""Turns a tagger's logits into labels and scores. This module needs only numpy."""

from collections.abc import Collection, Mapping, Sequence
from itertools import compress
from typing import NotRequired, Protocol, TypedDict

import numpy as np

from .errors import TodaError

DECIMALS = 4
SIGNAL_COLUMNS = ("signals", "signal_scores")
OWN_PREFIX = "toda_"


class TaggerSettings(Protocol):
    """What tagging needs of a config, whether transformers or the ONNX backend has read it."""

    threshold: float
    max_turn_tokens: int
    piece_characters: int
    signals: list[str]
    speaker_signals: dict[str, list[str]]
    outcomes: list[str]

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
    """What a tagger says of a turn. Each value is None for a turn that it does not tag.

    The last three keys are there only if the model has signals and outcomes. `outcome_scores` has the
    probability of each outcome, were the dialogue to end with this turn.
    """

    acts: list[str] | None
    scores: dict[str, float] | None
    signals: NotRequired[list[str] | None]
    signal_scores: NotRequired[dict[str, float] | None]
    outcome_scores: NotRequired[dict[str, float] | None]


def no_tag(config: TaggerSettings) -> Tag:
    """Return the tag of a turn that this model does not tag."""
    tag: Tag = {"acts": None, "scores": None}
    if config.signals:
        tag["signals"] = tag["signal_scores"] = None
    if config.outcomes:
        tag["outcome_scores"] = None
    return tag


def signal_columns(config: TaggerSettings, taken: Collection[str], prefix: str = "") -> dict[str, str]:
    """Return the columns for a model's signals, which give way to a log's own columns of those names."""
    while any(prefix + column in taken for column in SIGNAL_COLUMNS):
        prefix = OWN_PREFIX + prefix
    return {column: prefix + column for column in SIGNAL_COLUMNS if config.signals}


def check_threshold(threshold: float, config: TaggerSettings) -> float:
    """Return a threshold that a user asked for, if this model can take it."""
    if not 0 < threshold <= 1:
        raise TodaError(f"The threshold should be above 0 and at most 1, not {threshold}.")
    if config.is_single_label:
        raise TodaError("This model gives each turn its one likeliest label, so it takes no threshold.")
    return float(threshold)


def decode_turns(logits: np.ndarray, speakers: Sequence[str], config: TaggerSettings) -> list[Tag]:
    """Return the tag for each row of logits. A label or signal that the speaker cannot have scores 0.

    A single-label model gives a turn its likeliest label, and scores that add up to 1.
    """
    labels, signals, outcomes = config.labels, config.signals, config.outcomes
    of_labels, of_signals, of_outcomes = np.split(
        logits.astype(np.float64), [len(labels), len(labels) + len(signals)], axis=1
    )
    allowed = _allowed(labels, config.speaker_labels or {}, speakers)
    is_tagged = np.asarray(allowed.any(1, keepdims=True))
    of_labels = np.where(allowed | ~is_tagged, of_labels, -np.inf)
    if config.is_single_label:
        scores = _softmax(of_labels)
        chosen = np.arange(len(labels)) == of_labels.argmax(1, keepdims=True)
    else:
        scores = _sigmoid(of_labels)
        chosen = scores >= config.threshold
    tags = [
        Tag(acts=list(compress(labels, picks)), scores=dict(zip(labels, row, strict=True)))
        if tagged
        else no_tag(config)
        for (tagged,), picks, row in zip(is_tagged.tolist(), chosen.tolist(), scores.tolist(), strict=True)
    ]
    if signals:
        scores = _sigmoid(of_signals) * _allowed(signals, config.speaker_signals, speakers)
        for tag, picks, row in zip(tags, (scores >= config.threshold).tolist(), scores.tolist(), strict=True):
            tag["signals"] = list(compress(signals, picks))
            tag["signal_scores"] = dict(zip(signals, row, strict=True))
    if outcomes:
        for tag, row in zip(tags, _softmax(of_outcomes).tolist(), strict=True):
            tag["outcome_scores"] = dict(zip(outcomes, row, strict=True))
    return tags


def _allowed(names: list[str], by_speaker: Mapping[str, list[str]], speakers: Sequence[str]) -> np.ndarray:
    distinct = list(set(speakers))
    masks = np.array([[name in by_speaker.get(speaker, ()) for name in names] for speaker in distinct], bool)
    return masks[[distinct.index(speaker) for speaker in speakers]]


def _sigmoid(logits: np.ndarray) -> np.ndarray:
    return np.exp(logits - np.logaddexp(0, logits)).round(DECIMALS)


def _softmax(logits: np.ndarray) -> np.ndarray:
    return np.exp(logits - np.logaddexp.reduce(logits, 1, keepdims=True)).round(DECIMALS)
