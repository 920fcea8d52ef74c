"""The order in which the page asks for labels: what the model is least sure of comes first."""

from collections.abc import Iterable, Mapping
from heapq import nlargest
from typing import NamedTuple, TypeVar

from toda_hf.data.dialogue import Turn
from toda_hf.models.decoding import Tag

MAX_QUEUE = 500

Place = TypeVar("Place")


class Doubt(NamedTuple):
    """The label of a turn that is most in doubt, with its score. The smaller the margin, the less sure."""

    margin: float
    label: str
    score: float


def doubt_of(tag: Tag, threshold: float | None) -> Doubt | None:
    """Return the act or signal whose score is nearest the threshold, or None for a turn without scores.

    A model without a threshold gives one label, and is in doubt when a second comes close.
    """
    if not tag["scores"]:
        return None
    if threshold is None:
        return closest_contest(tag["scores"])
    scores = tag["scores"] | (tag.get("signal_scores") or {})
    # A label that the speaker cannot have scores 0, which is near a low threshold but in no doubt.
    return Doubt(
        *min((abs(score - threshold) if score else 1, label, score) for label, score in scores.items())
    )


def closest_contest(scores: Mapping[str, float]) -> Doubt:
    """Return the likeliest label, with its lead over the next as the margin."""
    best, *second = nlargest(2, scores, key=scores.__getitem__)
    return Doubt(scores[best] - sum(scores[label] for label in second), best, scores[best])


def least_certain(turns: Iterable[tuple[Place, Turn, Doubt]]) -> list[tuple[Place, Doubt]]:
    """Return the places of the turns to label, the least certain first. A text that recurs comes once."""
    distinct: dict[tuple[str, str], tuple[Place, Doubt]] = {}
    for place, turn, doubt in sorted(turns, key=lambda own: own[2].margin):
        distinct.setdefault((turn.speaker, turn.text.casefold()), (place, doubt))
        if len(distinct) == MAX_QUEUE:
            break
    return list(distinct.values())
