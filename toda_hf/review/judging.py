"""Turns the tags of a conversation's turns into its outcome, the turn that shows it, and two scores."""

from collections.abc import Sequence
from heapq import nlargest
from itertools import accumulate
from math import prod
from typing import NamedTuple

from toda_hf.models.decoding import DECIMALS, Tag

BAD_OUTCOMES = ("unresolved", "abandoned")
TELLING_LABELS = {
    "resolved": ("fixed", "sys-notify-success"),
    "handed-off": ("handoff", "follow-up"),
    "unresolved": ("refusal", "still-broken", "sys-notify-failure"),
    "abandoned": ("presence-check",),
}
FRUSTRATED_TURNS = 3  # with more, the small scores of a long and calm conversation would add up


class Judgement(NamedTuple):
    """How a conversation went. `evidence` is a position among its turns."""

    outcome: str
    outcome_scores: dict[str, float]
    evidence: int
    trouble: float
    frustration: float


def judge(tags: Sequence[Tag]) -> Judgement:
    """Return the judgement of the conversation whose turns have these tags."""
    scores = tags[-1]["outcome_scores"] or {}
    outcome = max(scores, key=scores.__getitem__)
    frustrations = ((tag["signal_scores"] or {}).get("frustration", 0.0) for tag in tags)
    calm = prod(1 - chance for chance in nlargest(FRUSTRATED_TURNS, frustrations))
    return Judgement(
        outcome,
        scores,
        evidence=_evidence(tags, outcome),
        trouble=round(min(1.0, sum(scores[bad] for bad in BAD_OUTCOMES)), DECIMALS),
        frustration=round(1 - calm, DECIMALS),
    )


def _evidence(tags: Sequence[Tag], outcome: str) -> int:
    """Return the turn that raises the outcome's chance for good, or that says it outright, or best both."""
    chances = [(tag["outcome_scores"] or {}).get(outcome, 0.0) for tag in tags]
    lasting = list(accumulate(reversed(chances), min))[::-1]  # the lowest chance from each turn on

    def shows(turn: int) -> tuple[float, int]:
        scores = (tags[turn]["scores"] or {}) | (tags[turn]["signal_scores"] or {})
        says = max((scores.get(label, 0.0) for label in TELLING_LABELS.get(outcome, ())), default=0.0)
        return lasting[turn] - lasting[max(turn - 1, 0)] + says * lasting[turn], turn

    return max(range(len(tags)), key=shows)
