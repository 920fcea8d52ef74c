"""Tags dialogues in batches, with torch or ONNX Runtime behind it. This module needs only numpy."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from .decoding import Tag, TaggerSettings, decode_turns, no_tag
from .dialogue import Dialogue, Turn
from .pieces import join_pieces, pieces_of

TURNS_PER_BATCH = 2048  # counting the padding of shorter dialogues

# From runs of turns, the longest first, to their logits as `(runs, turns, outputs)`.
LogitsOf = Callable[[Sequence[Sequence[Turn]]], np.ndarray]


class Run(NamedTuple):
    """The turns that the model reads together: a dialogue or, if it reads no context, one turn."""

    pieces: list[Turn]
    counts: list[int]  # of each turn's pieces
    waiting: list[tuple[Turn, Tag]]  # each turn, with the tag to fill in


def tag_dialogues(
    dialogues: Sequence[Dialogue],
    config: TaggerSettings,
    logits_of: LogitsOf,
    progress: Callable[[int], object] | None = None,
) -> list[list[Tag]]:
    """Return a tag for each turn of each dialogue. `progress` is told how many turns each batch held."""
    tags = [[no_tag(config) for _ in dialogue.turns] for dialogue in dialogues]
    runs = [
        [(turn, tag) for turn, tag in zip(dialogue.turns, own, strict=True) if turn.text]
        for dialogue, own in zip(dialogues, tags, strict=True)
    ]
    if not config.reads_context:
        tagged = {speaker for speaker, labels in (config.speaker_labels or {}).items() if labels}
        runs = [[(turn, tag)] for run in runs for turn, tag in run if turn.speaker in tagged]
    for batch in _batches([_in_pieces(run, config.piece_characters) for run in runs if run]):
        logits = logits_of([run.pieces for run in batch])
        rows = np.concatenate([own[: len(run.pieces)] for run, own in zip(batch, logits, strict=True)])
        rows = join_pieces(rows, [count for run in batch for count in run.counts], len(config.outcomes))
        waiting = [pair for run in batch for pair in run.waiting]
        found = decode_turns(rows, [turn.speaker for turn, _ in waiting], config)
        for (_, tag), own in zip(waiting, found, strict=True):
            tag.update(own)
        if progress:
            progress(len(waiting))
    return tags


def _in_pieces(waiting: list[tuple[Turn, Tag]], characters: int) -> Run:
    pieces = [pieces_of(turn, characters) for turn, _ in waiting]
    return Run([piece for own in pieces for piece in own], list(map(len, pieces)), waiting)


def _batches(runs: list[Run]) -> Iterator[list[Run]]:
    runs = sorted(runs, key=lambda run: len(run.pieces), reverse=True)
    start = 0
    while start < len(runs):
        size = max(TURNS_PER_BATCH // len(runs[start].pieces), 1)
        yield runs[start : start + size]
        start += size
