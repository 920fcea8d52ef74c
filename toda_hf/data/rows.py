"""Dialogues as plain rows, one for each turn, which is how datasets hold them and users get them."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from .dialogue import Dialogue, Row, Turn
from .errors import TodaError
from .messages import values_of
from .text import text_of

DATASET_FIELDS = ("corpus", "source", "outcome")  # the columns that describe a dialogue, not a turn


def group_dialogues(turns: Iterable[Mapping[str, Any]]) -> list[Row]:
    """Regroup a row for each turn into a row for each dialogue: `{"dialogue_id": ..., "turns": [...]}`.

    Shuffle or shard these rows, never the turns: a turn's tags depend on the turns before it.
    Dialogues come in order of first appearance and may interleave. Where the rows have a `turn_id`,
    it orders them, and a gap in it is a warning.

    Args:
        turns: Dicts with a `dialogue_id`, such as the rows of a split of the dataset.

    Example:
        ```python
        rows = [{"dialogue_id": "a", "speaker": "user", "text": "Hello"}]
        group_dialogues(rows)  # [{"dialogue_id": "a", "turns": rows}]
        ```
    """
    dialogues: dict[object, list[Mapping[str, Any]]] = {}
    for turn in turns:
        if "dialogue_id" not in turn:
            raise TodaError(f"A turn has no 'dialogue_id'; its keys are {list(turn)}.")
        dialogues.setdefault(turn["dialogue_id"], []).append(turn)
    for rows in dialogues.values():
        if all(isinstance(row.get("turn_id"), int) for row in rows):
            rows.sort(key=lambda row: row["turn_id"])
    warn_of_gaps(row for rows in dialogues.values() for row in rows)
    return [{"dialogue_id": dialogue_id, "turns": rows} for dialogue_id, rows in dialogues.items()]


def warn_of_gaps(turns: Iterable[Mapping[str, object]]) -> None:
    """Warn if a dialogue's `turn_id`s do not count up by one, as after shuffling or filtering rows."""
    latest: dict[object, int] = {}
    broken = {}
    for turn in turns:
        dialogue_id, turn_id = turn.get("dialogue_id"), turn.get("turn_id")
        if isinstance(turn_id, int):
            expected = (latest[dialogue_id] + 1,) if dialogue_id in latest else (0, 1)
            if turn_id not in expected:
                broken[dialogue_id] = turn_id
            latest[dialogue_id] = turn_id
    if broken:
        warnings.warn(
            f"turn_id does not count up by one in {len(broken)} dialogue(s), first in "
            f"{next(iter(broken))!r}. Tags depend on earlier turns: keep dialogues whole and in order.",
            stacklevel=3,
        )


def dialogue_of(rows: Sequence[Row]) -> Dialogue:
    """Return the dialogue whose turns are these rows, which have labels by name and a mapping as state."""
    turns = (
        Turn(
            row["speaker"],
            text_of(row["text"], row["dialogue_id"]),
            labels=None if row.get("labels") is None else tuple(row["labels"]),
            signals=None if row.get("signals") is None else tuple(row["signals"]),
            values=values_of(row.get("values"), row["dialogue_id"]),
            state=row.get("state"),
            row=position,
        )
        for position, row in enumerate(rows)
    )
    fields = {key: rows[0][key] for key in DATASET_FIELDS if key in rows[0]}
    return Dialogue(rows[0]["dialogue_id"], tuple(turns), fields)


def rows_of(dialogue: Dialogue) -> list[Row]:
    """Return a dialogue's turns as the rows from which `dialogue_of` would make it."""
    return [
        {
            "dialogue_id": dialogue.id,
            "speaker": turn.speaker,
            "text": turn.text,
            "labels": None if turn.labels is None else list(turn.labels),
            "values": [{"slot": slot, "value": value} for slot, value in turn.values],
            "state": turn.state,
        }
        for turn in dialogue.turns
    ]
