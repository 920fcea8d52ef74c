"""Scores a tracker on a built dataset or on a user's file with states."""

import warnings
from collections.abc import Callable, Sequence
from typing import Any

from toda_hf.corpora.loading import load_split, read_dialogues
from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.data.labels import SYSTEM, USER
from toda_hf.logs.detection.states import unify_slots
from toda_hf.logs.dialogues import gather_turns
from toda_hf.logs.log import Log
from toda_hf.metrics.states import score_states
from toda_hf.models.values import changes

Turns = list[dict[str, Any]]


def dataset_turns(data: str, config: str, split: str) -> Turns:
    return [turn for turns in read_dialogues(load_split(data, config, split, "state")) for turn in turns]


def log_turns(logs: Sequence[Log], slots: Sequence[str]) -> Turns:
    turns = gather_turns(logs, labelled=True, part="state")
    unify_slots(turns, slots)
    return turns


def track_unseen(track: Callable[[Turns], Turns], turns: Turns, offers: bool = False) -> Turns:
    """Add the `tracked` state. The model sees no true state, and what the system offered only if allowed."""
    bare = [
        {key: turn[key] for key in ("dialogue_id", "speaker", "text")}
        | {"values": turn.get("values") if offers and turn["speaker"] == SYSTEM else None}
        for turn in turns
    ]
    return [turn | {"tracked": result["state"]} for turn, result in zip(turns, track(bare), strict=True)]


def check_slots(turns: Turns, slots: Sequence[str], source: str) -> None:
    if not any(map(_is_scored, turns)):
        raise TodaError(f"{source} has no user turn with a state to score.")
    found = {slot for turn in turns if _is_scored(turn) for slot in turn["state"]}
    unknown = sorted(found - set(slots))
    if found and len(unknown) == len(found):
        raise TodaError(
            f"The model knows none of the slots of {source}, such as {unknown[0]!r}. "
            f"It has {', '.join(slots[:20])}."
        )
    if unknown:
        warnings.warn(
            f"The model lacks {len(unknown)} slot(s) of {source}, which count as missed: "
            f"{', '.join(unknown[:10])}.{did_you_mean(unknown[0], slots)}",
            stacklevel=2,
        )


def score_tracked(turns: Turns, slots: Sequence[str]) -> dict[str, Any]:
    scored = list(filter(_is_scored, turns))
    predictions = [turn["tracked"] or {} for turn in scored]
    return {"turns": len(scored)} | score_states(predictions, [turn["state"] for turn in scored], slots)


def first_errors(turns: Turns) -> list[dict[str, Any]]:
    """The first turn of each dialogue whose state is wrong. Later ones mostly inherit its mistake."""
    errors: dict[Any, dict[str, Any]] = {}
    before: dict[Any, Turns] = {}
    for turn in turns:
        earlier = before.setdefault(turn["dialogue_id"], [])
        tracked = turn["tracked"] or {}
        if _is_scored(turn) and (wrong := sorted(changes(turn["state"], tracked))):
            error = {
                "dialogue_id": turn["dialogue_id"],
                "turn": len(earlier),
                "system": earlier[-1]["text"] if earlier and earlier[-1]["speaker"] == SYSTEM else "",
                "user": turn["text"],
                "true": {slot: turn["state"].get(slot) for slot in wrong},
                "predicted": {slot: tracked.get(slot) for slot in wrong},
            }
            errors.setdefault(turn["dialogue_id"], error)
        earlier.append(turn)
    return list(errors.values())


def _is_scored(turn: dict[str, Any]) -> bool:
    return turn["speaker"] == USER and turn["state"] is not None
