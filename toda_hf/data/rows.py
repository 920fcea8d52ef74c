"""The one table, a row per turn, and its regrouping into a row per dialogue."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

from toda_hf.data.errors import TodaError


def group_dialogues(turns: Iterable[Mapping[str, Any]]) -> list[dict[str, Any]]:
    """Give a row per dialogue: `{"dialogue_id": ..., "turns": [its rows]}`.

    Shuffle or shard these rows, never the turns: a turn's tags depend on the turns before it.
    Dialogues come in order of first appearance and may interleave. Where the rows have a `turn_id`,
    it orders them, and a gap in it is a warning.
    """
    dialogues: dict[Any, list[Mapping[str, Any]]] = {}
    for turn in turns:
        if "dialogue_id" not in turn:
            raise TodaError(f"A turn has no 'dialogue_id'; its keys are {list(turn)}.")
        dialogues.setdefault(turn["dialogue_id"], []).append(turn)
    for rows in dialogues.values():
        if all(isinstance(row.get("turn_id"), int) for row in rows):
            rows.sort(key=lambda row: row["turn_id"])
    warn_of_gaps(row for rows in dialogues.values() for row in rows)
    return [{"dialogue_id": dialogue_id, "turns": rows} for dialogue_id, rows in dialogues.items()]


def warn_of_gaps(turns: Iterable[Mapping[str, Any]]) -> None:
    """Warn if a dialogue's `turn_id`s do not count up by one, as after shuffling or filtering rows."""
    latest: dict[Any, int] = {}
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
