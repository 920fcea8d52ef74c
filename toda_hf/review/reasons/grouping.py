"""Groups conversations by their topics, and chooses how many groups there are."""

from math import isqrt

import numpy as np
from scipy.cluster.hierarchy import fcluster, linkage

from toda_hf.review.reasons.sorting import NO_GROUP
from toda_hf.review.reasons.topics import units

MAX_GROUPS = 40
MAX_SAMPLE = 3000  # the tree's cost is the square of this; the other topics join its groups afterwards
MIN_TO_CHOOSE = 12  # fewer topics say too little of what is usual in the log, or of how many groups it has
ALIKE = 0.5  # the mean cosine from which so few are grouped
NEARLY_AS_CLEAR = 0.9  # a finer grouping is taken if its silhouette is this share of the best one
MIN_LIKENESS = 0.3  # the cosine to its group's centre below which a topic belongs to none
ROUNDS = 3


def find_groups(topics: np.ndarray) -> np.ndarray:
    """Return the number of each topic's group, or `NO_GROUP`. A topic is a row of length 1."""
    if len(topics) >= MIN_TO_CHOOSE:
        return _groups_of_many(topics)
    if len(topics) == 1:
        return np.zeros(1, int)
    return fcluster(linkage(topics, "average"), np.sqrt(2 - 2 * ALIKE), "distance") - 1


def _groups_of_many(topics: np.ndarray) -> np.ndarray:
    if (topics @ units(topics.mean(0))).min() > 0.999:  # all alike, so only rounding would tell them apart
        return np.zeros(len(topics), int)
    # What all conversations share, such as the product and the desk's set phrases, is no reason.
    topics = units(topics - topics.mean(0))
    sample = topics[np.random.default_rng(0).permutation(len(topics))[:MAX_SAMPLE]]
    tree = linkage(sample, "ward")
    # Real needs overlap, and then the silhouette goes on rising until most groups are mere pairs.
    most = min(MAX_GROUPS, isqrt(4 * len(sample)))
    cuts = [fcluster(tree, count, "maxclust") - 1 for count in range(2, most + 1)]
    clarity = np.array([_silhouette(sample, cut) for cut in cuts])
    finest = np.flatnonzero(clarity >= min(clarity.max(), NEARLY_AS_CLEAR * clarity.max()))[-1]
    centres = units(_sums(sample, cuts[finest]))
    for _ in range(ROUNDS):
        likeness = topics @ centres.T
        groups = likeness.argmax(1)
        centres = units(_sums(topics, groups))
    return np.where(likeness.max(1) >= MIN_LIKENESS, groups, NO_GROUP)


def _sums(topics: np.ndarray, groups: np.ndarray) -> np.ndarray:
    return np.stack([topics[groups == group].sum(0) for group in range(groups.max() + 1)])


def _silhouette(topics: np.ndarray, groups: np.ndarray) -> float:
    """Return the mean silhouette by cosine. A group's sum gives its mean cosine without a pass over pairs."""
    sizes, rows = np.bincount(groups), np.arange(len(topics))
    totals = topics @ _sums(topics, groups).T
    within = 1 - (totals[rows, groups] - 1) / np.maximum(sizes[groups] - 1, 1)
    distances = 1 - totals / sizes
    distances[rows, groups] = np.inf
    nearest = distances.min(1).clip(max=2)
    return float(np.mean((sizes[groups] > 1) * (nearest - within) / np.maximum(nearest, within).clip(1e-6)))
