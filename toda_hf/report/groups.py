"""Sets groups of conversations, and periods of time, side by side, with intervals."""

from collections.abc import Collection, Sequence
from datetime import date
from itertools import chain
from typing import NamedTuple

from toda_hf.report.census import Census, Figure
from toda_hf.report.conversations import Conversation
from toda_hf.report.marks import ENDED_BADLY, OUTCOMES, Mark, plain_mark, signal_mark
from toda_hf.review.compare import PERIODS, Estimate, Measure, compare_groups, share_of

MAX_GROUPS = 40  # the largest groups, or the latest periods
MIN_PERIOD_CONVERSATIONS = 10  # on average: with fewer, a longer period says more
MEASURES = 3
PERIOD_TITLES = {"day": "{0.day} {0:%b %Y}", "week": "Week of {0.day} {0:%b %Y}", "month": "{0:%B %Y}"}


class Share(NamedTuple):
    """A group's figure with its interval. `differs` is `higher` or `lower` if it stands out beyond chance."""

    figure: Figure
    estimate: Estimate
    differs: str


class Comparison(NamedTuple):
    """A row for each group, with its size and a share for each measure. `left_out` counts the others."""

    name: str
    measures: list[Mark]
    rows: list[tuple[Figure, list[Share]]]
    left_out: int
    is_tested: bool


def mark_periods(conversations: Sequence[Conversation], period: str | None) -> tuple[str, list[Mark]]:
    """Mark when each conversation began. Return `day`, `week` or `month`, and the periods in order.

    Without a `period`, it is the shortest that gives neither too many points nor too few conversations each.
    """
    timed = [(one, started) for one in conversations if (started := one.started)]
    if period is None:
        sizes = {name: len({name_of(time) for _, time in timed}) for name, name_of in PERIODS.items()}
        several = [name for name, size in sizes.items() if size > 1]
        if not several:
            return "", []
        most = min(MAX_GROUPS, len(timed) / MIN_PERIOD_CONVERSATIONS)
        period = next((name for name in several if sizes[name] <= most), several[-1])
    marks = {}
    for name in sorted({PERIODS[period](time) for _, time in timed}):
        first_day = date.fromisoformat(f"{name}-01" if period == "month" else name)
        marks[name] = plain_mark(period, name, PERIOD_TITLES[period].format(first_day))
    for conversation, time in timed:
        conversation.marks.append(marks[PERIODS[period](time)])
    return period, list(marks.values())


def compare(
    name: str, groups: Sequence[Mark], conversations: Sequence[Conversation], census: Census
) -> Comparison:
    """Return the main shares of each group. Only reviews are tested for differences."""
    is_reviewed = conversations[0].review is not None
    measures = _measures(census, is_reviewed)
    by_size = sorted(groups, key=lambda group: census.figure(group).conversations)
    shown = set((groups if groups[0].kind in PERIODS else by_size)[-MAX_GROUPS:])
    beyond_chance = (
        _differences([own for own in groups if own in shown], measures, conversations) if is_reviewed else {}
    )

    def share(group: Mark, measure: Mark) -> Share:
        figure = census.figure(measure, among=group)
        differs = beyond_chance.get((group.key, measure.key), "")
        return Share(figure, share_of(figure.conversations, figure.total), differs)

    rows = [
        (census.figure(own), [share(own, measure) for measure in measures]) for own in groups if own in shown
    ]
    return Comparison(name, measures, rows, len(groups) - len(shown), is_reviewed)


def _measures(census: Census, is_reviewed: bool) -> list[Mark]:
    """Return what to compare: outcomes and frustration or, failing those, the commonest signs and labels."""
    if is_reviewed:
        return [OUTCOMES["resolved"], ENDED_BADLY, signal_mark("frustration")]
    signs = [mark for mark in census.marks if mark.is_sign]
    return [*signs, *(mark for mark in census.marks if mark.kind == "act")][:MEASURES]


def _differences(
    groups: Collection[Mark], marks: Sequence[Mark], conversations: Sequence[Conversation]
) -> dict[tuple[str, str], str]:
    """Return, by the keys of a group and a mark, the direction of each difference that is beyond chance."""

    def measure(mark: Mark) -> Measure:
        holders = {id(one.review) for one in conversations if mark in chain(one.marks, *one.entry_marks)}
        return Measure(mark.kind, mark.key, "share", lambda review: id(review) in holders)

    reviews = {
        group.key: [one.review for one in conversations if one.review and group in one.marks]
        for group in groups
    }
    directions = {}
    for figure in compare_groups(reviews, measures=list(map(measure, marks))):
        if figure.marked and figure.difference:
            own, opposite = ("higher", "lower") if figure.difference.value > 0 else ("lower", "higher")
            directions[figure.group, figure.measure.name] = own
            if figure.baseline in reviews:  # of two groups, only the second is tested
                directions[figure.baseline, figure.measure.name] = opposite
    return directions
