"""Sets each group's measures beside those of its baseline, and corrects for the number of comparisons."""

import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError
from toda_hf.logs.fields import field_text, find_field
from toda_hf.review.compare import statistics
from toda_hf.review.compare.measures import Measure, usual_measures
from toda_hf.review.compare.statistics import ALPHA, Estimate
from toda_hf.review.rows import Review

MAX_GROUPS = 400  # a year of days
THE_REST = "the rest"
DECIMALS = 4


@dataclass(slots=True)
class Figure:
    """One measure of one group, and how it differs from that of the group's baseline.

    Attributes:
        group: The group's name.
        measure: What was measured.
        size: How many of the group's conversations have a value or, where runs are paired, how many tasks.
        estimate: The share, mean or median, with its interval.
        baseline: The name of the group that it is set against, or `the rest`. This and what follows are None
            for the first of two groups or of a sequence, and where the baseline has no value.
        difference: The estimate less the baseline's. Its interval is not corrected.
        p_value: The chance of such a difference if there were none, corrected for all the comparisons.
    """

    group: str
    measure: Measure
    size: int
    estimate: Estimate
    baseline: str | None = None
    difference: Estimate | None = None
    p_value: float | None = None

    @property
    def marked(self) -> bool:
        """Whether the difference is beyond chance."""
        return bool(self.difference and self.difference.value) and (self.p_value or 0) < ALPHA

    def as_row(self) -> Row:
        """Return the row that `toda compare` writes."""
        value, low, high = map(_rounded, self.estimate)
        change, least, most = map(_rounded, self.difference or (None, None, None))
        return {
            "topic": self.measure.topic,
            "measure": self.measure.name,
            "kind": self.measure.kind,
            "group": self.group,
            "size": self.size,
            "value": value,
            "low": low,
            "high": high,
            "baseline": self.baseline,
            "difference": change,
            "difference_low": least,
            "difference_high": most,
            "p_value": self.p_value and float(f"{self.p_value:.3g}"),
            "marked": self.marked,
        }


def compare_groups(
    groups: Mapping[str, Sequence[Review]],
    *,
    measures: Sequence[Measure] | None = None,
    in_sequence: bool = False,
    pair_by: str | None = None,
) -> list[Figure]:
    """Return a figure for each measure and each group that has a value of it, measure by measure.

    The second of two groups is set against the first, and each of three or more against all the others. If
    the groups differ only by chance, the probability that any figure is marked is at most about 5%.

    Args:
        groups: The reviews of each group, under its name.
        measures: What to compare. The default is `usual_measures` of all the reviews.
        in_sequence: Set each group against the one before it, as for weeks.
        pair_by: The field that names a run's task. Each task then counts once, with the mean of its runs, and
            is set against itself. Tasks that some group lacks are left out.

    Example:
        ```python
        figures = compare_groups({"May": may.reviews, "June": june.reviews})
        [figure.measure.name for figure in figures if figure.marked]  # ["unresolved", "frustration"]
        ```
    """
    if len(groups) > MAX_GROUPS:
        raise TodaError(f"There are {len(groups):,} groups, and at most {MAX_GROUPS} can be compared.")
    reviews = [review for own in groups.values() for review in own]
    members = np.repeat(np.arange(len(groups)), [len(own) for own in groups.values()])
    tasks = None if pair_by is None else _task_numbers(groups, pair_by)
    figures, tested = [], []
    for measure in usual_measures(reviews) if measures is None else measures:
        values = np.array([measure.value_of(review) for review in reviews], float)  # None becomes NaN
        if tasks is None:
            samples = [values[(members == group) & ~np.isnan(values)] for group in range(len(groups))]
        else:
            samples = _means_by_task(values, members, tasks, len(groups))
            if measure.kind == "median":  # whose change is not the median of the changes
                measure = Measure(measure.topic, measure.name, "mean", measure.value_of)
        own = list(_figures(measure, list(groups), samples, in_sequence, tasks is not None))
        figures += own
        if len(np.unique(values[~np.isnan(values)])) > 1:  # what never varies cannot be marked by chance
            tested += [figure for figure in own if figure.p_value is not None]
    adjusted = statistics.holm_adjusted([figure.p_value or 0 for figure in tested])
    for figure, p_value in zip(tested, adjusted, strict=True):
        figure.p_value = p_value
    return figures


def _figures(
    measure: Measure, names: list[str], samples: list[np.ndarray], in_sequence: bool, paired: bool
) -> Iterator[Figure]:
    """Give each group's figure, with its p-value not yet corrected."""
    for at, (name, own) in enumerate(zip(names, samples, strict=True)):
        if not len(own):
            continue
        figure = Figure(name, measure, len(own), _estimate(measure, own))
        if in_sequence or len(names) < 3:
            against, baseline = names[at - 1], samples[at - 1] if at else np.empty(0)
        else:
            others = samples[:at] + samples[at + 1 :]
            against, baseline = THE_REST, np.mean(others, axis=0) if paired else np.concatenate(others)
        if len(baseline):
            figure.baseline = against
            if paired:
                figure.difference = statistics.paired_difference_of(own - baseline, measure.kind == "share")
                figure.p_value = statistics.paired_p(own - baseline)
            else:
                figure.difference = statistics.difference_of(figure.estimate, _estimate(measure, baseline))
                figure.p_value = statistics.unpaired_p(own, baseline)
        yield figure


def _estimate(measure: Measure, values: np.ndarray) -> Estimate:
    if measure.kind == "share":
        return statistics.share_of(float(values.sum()), len(values))
    return statistics.mean_of(values) if measure.kind == "mean" else statistics.median_of(values)


def _task_numbers(groups: Mapping[str, Sequence[Review]], name: str) -> np.ndarray:
    """Return a number for each review's task, or -1 if not every group has that task."""
    field = find_field((review.fields for own in groups.values() for review in own), name)
    named = [[field_text(review.fields.get(field)) for review in own] for own in groups.values()]
    shared = sorted(set.intersection(*map(set, named)) - {""})
    if not shared:
        raise TodaError(f"No value of {field!r} is in every group, so no runs can be paired.")
    numbers = {task: number for number, task in enumerate(shared)}
    tasks = np.array([numbers.get(task, -1) for own in named for task in own])
    if lone := int((tasks < 0).sum()):
        warnings.warn(
            f"Left out {lone:,} of {len(tasks):,} runs, whose {field!r} is not in every group.", stacklevel=3
        )
    return tasks


def _means_by_task(
    values: np.ndarray, members: np.ndarray, tasks: np.ndarray, groups: int
) -> list[np.ndarray]:
    """Return each group's mean for each task in which every group has a value."""
    usable = (tasks >= 0) & ~np.isnan(values)
    sums, counts = np.zeros((2, groups, tasks.max() + 1))
    np.add.at(sums, (members[usable], tasks[usable]), values[usable])
    np.add.at(counts, (members[usable], tasks[usable]), 1)
    complete = counts.all(axis=0)
    return list(sums[:, complete] / counts[:, complete])


def _rounded(number: float | None) -> float | None:
    return None if number is None else round(number, DECIMALS)
