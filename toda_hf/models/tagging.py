"""Tags dialogues in batches, whatever runs the model. This module needs only numpy."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np

from .decoding import Tag, TaggerSettings, decode_turns, no_tag
from .dialogue import Dialogue, Turn

TURNS_PER_BATCH = 2048  # counting the padding of shorter dialogues

# From runs of turns, the longest first, to their logits as `(runs, turns, labels)`.
LogitsOf = Callable[[Sequence[Sequence[Turn]]], np.ndarray]
Run = list[tuple[Turn, Tag]]  # turns that the model reads together, each with the tag to fill in


def tag_dialogues(
    dialogues: Sequence[Dialogue],
    config: TaggerSettings,
    logits_of: LogitsOf,
    progress: Callable[[int], object] | None = None,
) -> list[list[Tag]]:
    """Return a tag for each turn of each dialogue. `progress` is told how many turns each batch held."""
    tags = [[no_tag() for _ in dialogue.turns] for dialogue in dialogues]
    runs = [
        [(turn, tag) for turn, tag in zip(dialogue.turns, own, strict=True) if turn.text]
        for dialogue, own in zip(dialogues, tags, strict=True)
    ]
    if not config.reads_context:
        tagged = {speaker for speaker, labels in (config.speaker_labels or {}).items() if labels}
        runs = [[(turn, tag)] for run in runs for turn, tag in run if turn.speaker in tagged]
    for batch in _batches(sorted(filter(None, runs), key=len, reverse=True)):
        logits = logits_of([[turn for turn, _ in run] for run in batch])
        rows = np.concatenate([own[: len(run)] for run, own in zip(batch, logits, strict=True)])
        waiting = [pair for run in batch for pair in run]
        found = decode_turns(rows, [turn.speaker for turn, _ in waiting], config)
        for (_, tag), own in zip(waiting, found, strict=True):
            tag.update(own)
        if progress:
            progress(len(waiting))
    return tags


def _batches(runs: list[Run]) -> Iterator[list[Run]]:
    start = 0
    while start < len(runs):
        size = max(TURNS_PER_BATCH // len(runs[start]), 1)
        yield runs[start : start + size]
        start += size
