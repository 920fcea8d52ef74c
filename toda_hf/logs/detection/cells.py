"""Reads a turn's labels from a cell, however they were typed."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace

from toda_hf.data.dialogue import Dialogue, Turn
from toda_hf.data.errors import TodaError
from toda_hf.data.text import is_missing, name_of

MAX_LABELS_CHARACTERS = 10_000


def labels_of(cell: object, place: str) -> tuple[str, ...] | None:
    """Read `a|b`, `a, b` or a list in JSON's or Python's spelling. An empty cell is not labelled: None."""
    if is_missing(cell) or (isinstance(cell, str) and not cell.strip()):
        return None
    if isinstance(cell, str):
        if len(cell) > MAX_LABELS_CHARACTERS:
            raise TodaError(
                f"{place}: the labels are over the limit of {MAX_LABELS_CHARACTERS:,} characters."
            )
        cell = _split_labels(cell.strip())
    names = cell if isinstance(cell, list | tuple | set) else [cell]
    if not all(isinstance(name, str | int | float) for name in names):
        raise TodaError(f'{place}: the labels should be names, as in a|b or ["a", "b"].')
    return tuple(dict.fromkeys(filter(None, map(name_of, names))))


def signals_of(cell: object, place: str) -> tuple[str, ...] | None:
    """Read a cell as `labels_of` does. A column of this name may hold anything, which is then one name."""
    try:
        return labels_of(cell, place)
    except TodaError:
        return (str(cell),)


def respell_labels(dialogues: Sequence[Dialogue], spellings: Sequence[str]) -> list[Dialogue]:
    """Spell each label that differs from one of these only in letter case as the first such one is spelt."""
    exact, folded = set(spellings), {label.casefold(): label for label in reversed(spellings)}

    def respelt(turn: Turn) -> Turn:
        labels = (own if own in exact else folded.get(own.casefold(), own) for own in turn.labels or ())
        return replace(turn, labels=tuple(dict.fromkeys(labels))) if turn.labels else turn

    return [dialogue.with_turns(map(respelt, dialogue.turns)) for dialogue in dialogues]


def _split_labels(text: str) -> object:
    if text[0] + text[-1] in ("[]", "()", "{}"):
        try:
            # numpy prints a list without its commas, and Python would join the names.
            return ast.literal_eval(re.sub(r"""(?<=['"])\s+(?=['"])""", ",", text))
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            text = text[1:-1]  # typed without quotes: [a, b]
    if text.startswith("["):
        return None
    return [name.strip(" '\"") for name in re.split(r"[|,;\n]", text)]
