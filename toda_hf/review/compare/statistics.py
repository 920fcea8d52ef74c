"""Intervals and tests on arrays of numbers. Every interval is at 95%, and every test is two-sided."""

from collections.abc import Sequence
from math import hypot, sqrt
from typing import NamedTuple

import numpy as np
from scipy import stats

ALPHA = 0.05
Z = 1.959964  # the normal quantile that leaves ALPHA / 2 on each side
MIN_EXPECTED = 5  # the usual count from which a normal approximation is trusted


class Estimate(NamedTuple):
    """A value with its 95% interval. The bounds are None where there are too few cases to give any."""

    value: float
    low: float | None = None
    high: float | None = None


def share_of(count: float, total: int) -> Estimate:
    """Return `count / total` with Wilson's interval, which holds for small totals and near 0 and 1."""
    share, weight = count / total, Z**2 / total
    centre, reach = share + weight / 2, sqrt(weight * (share * (1 - share) + weight / 4))
    low, high = (centre - reach) / (1 + weight), (centre + reach) / (1 + weight)
    return Estimate(share, min(max(low, 0.0), share), max(min(high, 1.0), share))


def mean_of(values: np.ndarray) -> Estimate:
    """Return the mean with Student's interval."""
    mean = float(values.mean())
    if len(values) < 2:
        return Estimate(mean)
    reach = float(stats.t.isf(ALPHA / 2, len(values) - 1) * values.std(ddof=1) / sqrt(len(values)))
    return Estimate(mean, mean - reach, mean + reach)


def median_of(values: np.ndarray) -> Estimate:
    """Return the median with the interval from its order statistics, which needs six values."""
    median = float(np.median(values))
    low, high = stats.quantile_test(values, q=median).confidence_interval(1 - ALPHA)
    return Estimate(median) if np.isnan(low + high) else Estimate(median, float(low), float(high))


def difference_of(own: Estimate, baseline: Estimate) -> Estimate:
    """Return the difference of two independent estimates, with Newcombe's interval from their own."""
    value = own.value - baseline.value
    if own.low is None or own.high is None or baseline.low is None or baseline.high is None:
        return Estimate(value)
    below = hypot(own.value - own.low, baseline.high - baseline.value)
    above = hypot(own.high - own.value, baseline.value - baseline.low)
    return Estimate(value, value - below, value + above)


def paired_difference_of(changes: np.ndarray, are_shares: bool) -> Estimate:
    """Return the mean of the changes within pairs."""
    if not are_shares:
        return mean_of(changes)
    # Bonett and Price's two extra pairs. Without them, ten pairs that agree would prove that all do.
    value, padded = float(changes.mean()), np.append(changes, (1, -1))
    centre, reach = float(padded.mean()), float(Z * padded.std() / sqrt(len(padded)))
    return Estimate(value, min(max(centre - reach, -1.0), value), max(min(centre + reach, 1.0), value))


def unpaired_p(own: np.ndarray, baseline: np.ndarray) -> float:
    """Return the p-value of two independent samples: Fisher's for two values, else Mann and Whitney's."""
    values, counts = np.unique(np.concatenate([own, baseline]), return_counts=True)
    uncommon = 1 - counts.max() / counts.sum()
    if len(values) > 2 and uncommon * min(len(own), len(baseline)) >= MIN_EXPECTED:
        return float(stats.mannwhitneyu(own, baseline, method="asymptotic").pvalue)
    # Where nearly all have one value, such as no tool call, a rank test would mark a single exception.
    usual = values[counts.argmax()]
    table = [[(side == usual).sum(), (side != usual).sum()] for side in (own, baseline)]
    return float(stats.fisher_exact(table).pvalue)


def paired_p(changes: np.ndarray) -> float:
    """Return the p-value of changes within pairs: McNemar's if all are of one size, else Wilcoxon's."""
    changes = changes.round(9)  # so that 2/3 - 1/3 ties with 1/3
    changes = changes[changes != 0]
    if not len(changes):
        return 1.0
    if len(set(np.abs(changes))) == 1:
        return float(stats.binomtest(int((changes > 0).sum()), len(changes)).pvalue)
    return float(stats.wilcoxon(changes, method="asymptotic", correction=True).pvalue)


def holm_adjusted(p_values: Sequence[float]) -> list[float]:
    """Return the p-values raised by Holm's method, so that the chance of any false mark is at most ALPHA."""
    order = np.argsort(p_values)
    raised = np.maximum.accumulate(np.array(p_values)[order] * np.arange(len(order), 0, -1))
    return np.minimum(raised, 1)[np.argsort(order)].tolist()
