"""Compares groups of reviewed conversations, and marks only the differences that are beyond chance.

    figures = compare_groups(group_by_field(reviews, "team"))  # each team against the others
    figures = compare_groups(group_by_period(reviews, "week"), in_sequence=True)  # against the week before
    figures = compare_groups({"old": old_runs, "new": new_runs}, pair_by="task_id")
    [(figure.group, figure.measure.name, figure.difference.value) for figure in figures if figure.marked]

There is a `Figure` for each measure and group. `measures=` takes any of `usual_measures(reviews)`, or your
own. The correction counts the comparisons of one call, so make one call for all that is read together.
"""

from toda_hf.review.compare.comparison import Figure, compare_groups
from toda_hf.review.compare.groups import PERIODS, group_by_field, group_by_period
from toda_hf.review.compare.measures import Measure, usual_measures
from toda_hf.review.compare.statistics import Estimate, share_of

__all__ = [
    "PERIODS",
    "Estimate",
    "Figure",
    "Measure",
    "compare_groups",
    "group_by_field",
    "group_by_period",
    "share_of",
    "usual_measures",
]
