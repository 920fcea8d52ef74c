"""Scores a tracker on a built dataset or on a user's file with states."""

from collections.abc import Sequence
from typing import TypedDict

from toda_hf.corpora.loading import load_split, read_dialogues
from toda_hf.data.dialogue import Dialogue, Turn
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SYSTEM, USER
from toda_hf.logs.detection.states import unify_slots
from toda_hf.logs.dialogues import STATE, gather_dialogues
from toda_hf.metrics.scoring import check_known
from toda_hf.metrics.states import score_states
from toda_hf.metrics.types import StateScores
from toda_hf.models.tracking import Tracked
from toda_hf.models.values import changes
from toda_hf.tasks.states.tables import spell_state
from toda_hf.tasks.states.tracker import Tracker
from toda_hf.tasks.task import EvaluationRequest
from toda_hf.terminal import print_table
from toda_hf.training.job import Results


class FirstError(TypedDict):
    """The first turn of a dialogue whose state is wrong, and the slots that differ."""

    dialogue_id: str
    turn: int
    system: str
    user: str
    true: dict[str, str | None]
    predicted: dict[str, str | None]


def evaluate_tracker(request: EvaluationRequest) -> Results:
    """Track dialogues from their speakers and text, and compare the states with the true ones."""
    if request.threshold is not None or request.plots is not None:
        raise TodaError(f"{request.model} is a tracker. --threshold and --plots are for taggers.")
    tracker = Tracker(
        request.model,
        slots=request.slots,
        backend=request.backend,
        revision=request.revision,
        device=request.device,
    )
    if request.logs:
        dialogues = unify_slots(gather_dialogues(request.logs, needs=STATE), tracker.slots)
    else:
        dialogues = read_dialogues(load_split(request.data, request.config, request.split, STATE))
    source = request.data if request.logs else request.config
    states = [turn.state or {} for dialogue in dialogues for turn in dialogue.turns if _is_scored(turn)]
    if not states:
        raise TodaError(f"{source} has no user turn with a state to score.")
    check_known("slot", {slot for state in states for slot in state}, tracker.slots, source)

    tracked = tracker.annotate_with_bar(
        [own.without_answers(keep_values=request.offers) for own in dialogues]
    )
    report: Results = {
        "given_offers": request.offers,
        "results": [score_tracked(dialogues, tracked, tracker.slots)],
    }
    if request.errors:
        report["errors"] = list(filter(None, map(_first_error, dialogues, tracked)))
    return report


def score_tracked(
    dialogues: Sequence[Dialogue], tracked: Sequence[Sequence[Tracked]], slots: Sequence[str]
) -> StateScores:
    """Score the tracked states of the user's turns that have a true one."""
    pairs = [
        (result["state"] or {}, turn.state or {})
        for dialogue, results in zip(dialogues, tracked, strict=True)
        for turn, result in zip(dialogue.turns, results, strict=True)
        if _is_scored(turn)
    ]
    return score_states([found for found, _ in pairs], [true for _, true in pairs], slots)


def _first_error(dialogue: Dialogue, results: Sequence[Tracked]) -> FirstError | None:
    """Return a dialogue's first wrong turn. Later ones mostly inherit its mistake."""
    turns = dialogue.turns
    for at, (turn, result) in enumerate(zip(turns, results, strict=True)):
        true, found = turn.state or {}, result["state"] or {}
        if _is_scored(turn) and (wrong := sorted(changes(true, found))):
            return {
                "dialogue_id": dialogue.id,
                "turn": at,
                "system": turns[at - 1].text if at and turns[at - 1].speaker == SYSTEM else "",
                "user": turn.text,
                "true": {slot: true.get(slot) for slot in wrong},
                "predicted": {slot: found.get(slot) for slot in wrong},
            }
    return None


def show_errors(errors: Sequence[FirstError]) -> None:
    """Print each dialogue's first wrong turn."""
    rows = (
        [(e["dialogue_id"], e["system"], e["user"], spell_state(e["true"]), spell_state(e["predicted"]))]
        for e in errors
    )
    print_table(["dialogue", "system", "user", "true", "predicted"], rows, "Each dialogue's first wrong turn")


def _is_scored(turn: Turn) -> bool:
    return turn.speaker == USER and turn.state is not None
