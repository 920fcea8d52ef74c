"""Cuts a long turn into pieces that a tagger reads one after another, so that none of it goes unread.

A turn has a label if any of its pieces has it. The outcome so far is the one after its last piece.
"""

import re
from dataclasses import replace
from textwrap import wrap

import numpy as np

from .dialogue import Turn

# The patterns are compiled when they are first needed, since their wide ranges take milliseconds.
# Chinese, Japanese and Korean. A token covers under two of these, where it covers four or five letters.
DENSE = "[\u1100-\u11ff\u3000-\u9fff\uac00-\ud7af\uf900-\ufaff\uff00-\uffef\U00020000-\U0003ffff]"
DENSE_SIZE = 3
STOPS = "[.!?\u061f\u06d4\u0964\u104b\u1362\u17d4]"  # also of Arabic, Urdu, Hindi, Burmese, Amharic and Khmer
WIDE_STOPS = "\u3002\uff01\uff1f\uff61"  # no space follows these
CLOSING = "\u201d\u300d\u300f\uff09\"')"
# After a line, or after a sentence. A single digit before the stop numbers a list's item.
BREAK = (
    rf"\n\s*|(?<={STOPS})(?<!\s\d\.)[ \t]+|(?<=[{WIDE_STOPS}])\s*(?=[^\s{WIDE_STOPS}{CLOSING}])"
    rf"|(?<=[!?])(?={DENSE})"
)


def pieces_of(turn: Turn, characters: int) -> list[Turn]:
    """Return the turn as turns of at most so many characters, cut between sentences. 0 leaves it whole.

    A Chinese, Japanese or Korean character counts as three, so that such a piece has no more tokens.
    """
    if not characters or _size(turn.text) <= characters:
        return [turn]
    texts: list[str] = []
    for sentence in re.split(BREAK, turn.text):
        width = max(characters // DENSE_SIZE, 1) if _size(sentence) > len(sentence) else characters
        for part in wrap(sentence, width) if _size(sentence) > characters else [sentence]:
            if texts and _size(texts[-1]) + _size(part) < characters:
                texts[-1] += " " + part
            else:
                texts.append(part)
    return [replace(turn, text=text) for text in texts or [turn.text]]


def _size(text: str) -> int:
    return len(text) if text.isascii() else len(text) + (DENSE_SIZE - 1) * len(re.findall(DENSE, text))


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
