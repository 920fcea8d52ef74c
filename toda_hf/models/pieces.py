"""Cuts a long turn into pieces that a tagger reads one after another, so that none of it goes unread.

A turn has a label if any of its pieces has it. The outcome so far is the one after its last piece.
"""

import re
from dataclasses import replace
from textwrap import wrap

import numpy as np

from .dialogue import Turn

# After a line, or after a sentence. A single digit before the stop numbers a list's item.
BREAK = re.compile(r"\n\s*|(?<=[.!?])(?<!\s\d\.)[ \t]+")


def pieces_of(turn: Turn, characters: int) -> list[Turn]:
    """Return the turn as turns of at most so many characters, cut between sentences. 0 leaves it whole."""
    if not characters or len(turn.text) <= characters:
        return [turn]
    texts: list[str] = []
    for sentence in BREAK.split(turn.text):
        for part in wrap(sentence, characters) if len(sentence) > characters else [sentence]:
            if texts and len(texts[-1]) + len(part) < characters:
                texts[-1] += " " + part
            else:
                texts.append(part)
    return [replace(turn, text=text) for text in texts or [turn.text]]


def join_pieces(logits: np.ndarray, counts: list[int], outcomes: int) -> np.ndarray:
    """Return a row of logits for each turn, from a row for each piece.

    Args:
        logits: A row for each piece, in order.
        counts: How many pieces each turn has.
        outcomes: How many of the last columns are outcomes.
    """
    if len(counts) == len(logits):
        return logits
    ends = np.cumsum(counts)
    joined = np.maximum.reduceat(logits, ends - counts)
    if outcomes:
        joined[:, -outcomes:] = logits[ends - 1, -outcomes:]
    return joined
