"""Turns the tags of a conversation's turns into its outcome, the turn that shows it, and two scores."""

from collections.abc import Sequence
from typing import NamedTuple

from toda_hf.models.decoding import DECIMALS, Tag

BAD_OUTCOMES = ("unresolved", "abandoned")


class Judgement(NamedTuple):
    """How a conversation went. `evidence` is a position among its turns."""

    outcome: str
    outcome_scores: dict[str, float]
    evidence: int
    trouble: float
    frustration: float


def judge(tags: Sequence[Tag]) -> Judgement:
    """Return the judgement of the conversation whose turns have these tags."""
    course = [tag["outcome_scores"] or {} for tag in tags]
    scores = course[-1]
    outcome = max(scores, key=scores.__getitem__)
    chances = [own.get(outcome, 0.0) for own in course]
    rises = [now - before for before, now in zip([chances[0], *chances], chances, strict=False)]
    return Judgement(
        outcome,
        scores,
        evidence=max(range(len(tags)), key=lambda turn: (rises[turn], turn)),
        trouble=round(min(1.0, sum(scores[bad] for bad in BAD_OUTCOMES)), DECIMALS),
        frustration=max((tag["signal_scores"] or {}).get("frustration", 0.0) for tag in tags),
    )
