"""Joint goal accuracy, slot F1 and slot accuracy of predicted dialogue states."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from toda_hf.metrics.types import DomainScores, SlotScores, StateScores
from toda_hf.models.values import normalise


def score_states(
    predictions: Sequence[Mapping[str, str]],
    references: Sequence[Mapping[str, str]],
    slots: Iterable[str] = (),
) -> StateScores:
    """Score each turn's whole state, from 0 to 1, over `slots` and any others that occur."""
    names = sorted({*slots, *(slot for state in (*predictions, *references) for slot in state)})
    predicted, true = (
        np.array([[normalise(state.get(slot, "")) for slot in names] for state in states], object).reshape(
            len(states), len(names)
        )
        for states in (predictions, references)
    )
    domains: dict[str, list[int]] = {}
    for column, slot in enumerate(names):
        if "-" in slot:
            domains.setdefault(slot.partition("-")[0], []).append(column)

    def of_domain(columns: list[int]) -> DomainScores:
        own, wanted = predicted[:, columns], true[:, columns]
        concerned = ((own != "") | (wanted != "")).any(1)
        return _scores(own[concerned], wanted[concerned])

    def of_slot(column: int) -> SlotScores:
        scores = _scores(predicted[:, [column]], true[:, [column]])
        support = int((true[:, column] != "").sum())
        return {"slot_f1": scores["slot_f1"], "slot_accuracy": scores["slot_accuracy"], "support": support}

    return {
        **_scores(predicted, true),
        "per_domain": {domain: of_domain(columns) for domain, columns in domains.items()},
        "per_slot": {slot: of_slot(column) for column, slot in enumerate(names)},
    }


def _scores(predicted: np.ndarray, true: np.ndarray) -> DomainScores:
    """Score two `(turns, slots)` arrays of values. Where there was nothing to get wrong, a score is 1."""
    right = predicted == true
    stated = (predicted != "").sum() + (true != "").sum()
    return {
        "turns": len(right),
        "joint_goal_accuracy": float(right.all(1).mean()) if len(right) else 1.0,
        "slot_f1": float(2 * (right & (true != "")).sum() / stated) if stated else 1.0,
        "slot_accuracy": float(right.mean()) if right.size else 1.0,
    }
