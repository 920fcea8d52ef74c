"""What `toda compare` does with logs: review them, split them into groups, and compare those."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence

from toda_hf.data.errors import TodaError
from toda_hf.data.names import plain
from toda_hf.logs.fields import field_text
from toda_hf.logs.log import Log
from toda_hf.review.compare.comparison import Figure, compare_groups
from toda_hf.review.compare.groups import PERIODS, Groups, group_by_field, group_by_period
from toda_hf.review.compare.measures import Measure, usual_measures
from toda_hf.review.reviewer import Reviewer
from toda_hf.review.rows import Review

TASK_FIELDS = ("taskid", "task", "scenario", "scenarioid", "testcase")


def compare_logs(
    parts: Mapping[str, Sequence[Log]],
    reviewer: Reviewer,
    by: str | None = None,
    pair_by: str | None = None,
    fields: Sequence[str] = (),
) -> tuple[list[str], list[Figure]]:
    """Return the names of the groups, and their figures.

    Args:
        parts: The logs of each group, under its name.
        reviewer: Reviews them. All groups share their reasons for contact.
        by: Pool the logs, and split them by this field, or by `day`, `week` or `month`.
        pair_by: The field that names a run's task.
        fields: Own fields to compare, beside those with usual names.
    """
    groups = {name: [own.review for own in reviewer.stream_logs(logs)] for name, logs in parts.items()}
    if empty := [name for name, own in groups.items() if not own]:
        raise TodaError(f"{empty[0]} has no conversation to compare.")
    reviews = [review for own in groups.values() for review in own]
    reviewer.assign_reasons(reviews)
    measures = usual_measures(reviews, fields)
    in_sequence = False
    if by is not None:
        is_own = any(plain(name) == plain(by) for review in reviews for name in review.fields)
        in_sequence = plain(by) in PERIODS and not is_own
        groups = _by_period(reviews, plain(by)) if in_sequence else group_by_field(reviews, by)
        if len(groups) < 2:
            raise TodaError(
                f"Every conversation has the same {by}, {next(iter(groups))!r}. Split by another."
            )
        measures = [measure for measure in measures if not _restates(measure, by, is_own)]
    if pair_by is None:
        _warn_of_repeated_tasks(groups, by)
    return list(groups), compare_groups(groups, measures=measures, in_sequence=in_sequence, pair_by=pair_by)


def _by_period(reviews: Sequence[Review], period: str) -> Groups:
    timeless = sum(review.started is None for review in reviews)
    if timeless == len(reviews):
        raise TodaError(f"The log has no times to split by {period}. Name their column with --time-column.")
    if timeless:
        warnings.warn(f"Left out {timeless:,} conversation(s) without a time.", stacklevel=3)
    return group_by_period(reviews, period)


def _restates(measure: Measure, by: str, is_own: bool) -> bool:
    """Return whether a measure is the very thing that the groups were split by."""
    if is_own:
        return measure.topic == "field" and plain(by) in map(
            plain, (measure.name, measure.name.partition(": ")[0])
        )
    return measure.topic == plain(by)


def _warn_of_repeated_tasks(groups: Groups, by: str | None) -> None:
    """Warn if a task has several runs. They are alike, so counting each overstates a difference."""
    for reviews in groups.values():
        tasks = Counter(
            (name, field_text(value))
            for review in reviews
            for name, value in review.fields.items()
            if plain(name) in TASK_FIELDS and plain(name) != plain(by or "") and field_text(value)
        )
        for (name, _), count in tasks.most_common(1):
            if count > 1:
                message = (
                    f"Some tasks have several runs, which makes the intervals too narrow. Add --pair {name}."
                )
                return warnings.warn(message, stacklevel=3)
