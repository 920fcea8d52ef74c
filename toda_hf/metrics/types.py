"""The shapes of the scores, which are plain dicts so that they can be printed as JSON."""

from typing import NotRequired, TypedDict


class ClassScores(TypedDict):
    """One label's scores, and the number of turns that truly have it."""

    precision: float
    recall: float
    f1: float
    support: int


class LabelScores(TypedDict):
    """F1 over all labels, and each label's own scores."""

    micro_f1: float
    macro_f1: float
    per_class: dict[str, ClassScores]


class GroupScores(LabelScores):
    """The scores on one corpus's turns of one speaker."""

    corpus: str
    speaker: str
    turns: int
    thesis_macro_f1: NotRequired[float]
    accuracy: NotRequired[float]


class SlotScores(TypedDict):
    """One slot's scores, and the number of turns whose true state has it."""

    slot_f1: float
    slot_accuracy: float
    support: int


class DomainScores(TypedDict):
    """The scores of whole states, over some turns."""

    joint_goal_accuracy: float
    slot_f1: float
    slot_accuracy: float
    turns: int


class StateScores(DomainScores):
    """A tracker's scores: overall, for each domain and for each slot."""

    per_domain: dict[str, DomainScores]
    per_slot: dict[str, SlotScores]
