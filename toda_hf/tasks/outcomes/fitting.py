"""Fits a linear model to features, and tests it on conversations that it was not fitted on."""

import warnings
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.feature_extraction import DictVectorizer
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold

from toda_hf.tasks.outcomes.features import Features, block_of
from toda_hf.tasks.outcomes.model import Target

PENALTIES = (100.0, 30.0, 10.0, 3.0, 1.0, 0.3)
USUAL_PENALTY = 3.0  # for too few groups to choose by, and for a single feature, which cannot overfit
INNER_FOLDS = 3
MAX_TO_CHOOSE = 3000  # conversations on which the penalties are compared
MIN_CONVERSATIONS_OF_FEATURE = 3
MAX_FEATURES = 20_000
MIN_DEVIATION = 0.1  # so that a feature which hardly varies is not blown up
NEVER = -20.0  # the bias of a class that training did not see


class Examples(NamedTuple):
    """Conversations as a matrix with a column for each of `names`, and the answer and the group of each."""

    target: Target
    names: np.ndarray
    matrix: sparse.csr_array
    answers: np.ndarray
    groups: np.ndarray

    def rows(self, chosen: np.ndarray) -> "Examples":
        """Return only these conversations."""
        return self._replace(
            matrix=self.matrix[chosen], answers=self.answers[chosen], groups=self.groups[chosen]
        )

    def columns(self, chosen: np.ndarray) -> "Examples":
        """Return only these features."""
        return self._replace(names=self.names[chosen], matrix=self.matrix[:, chosen])


class Fitted(NamedTuple):
    """A linear model: `weights` has a row for each feature and, like `bias`, a column for each output."""

    weights: np.ndarray
    bias: np.ndarray

    def expected(self, examples: Examples) -> np.ndarray:
        """Return a row for each conversation, with its rating or the probability of each class."""
        return examples.target.expected(examples.matrix @ self.weights + self.bias)


def make_examples(
    target: Target, features: Iterable[Features], answers: np.ndarray, groups: np.ndarray
) -> Examples:
    """Return the examples, without the features that too few conversations have."""
    vectorizer = DictVectorizer()
    matrix = sparse.csr_array(vectorizer.fit_transform(features))
    counts = (matrix != 0).sum(0)
    commonest = np.argsort(-counts, kind="stable")[:MAX_FEATURES]
    examples = Examples(target, vectorizer.get_feature_names_out(), matrix, answers, groups)
    return examples.columns(np.sort(commonest[counts[commonest] >= MIN_CONVERSATIONS_OF_FEATURE]))


def split(examples: Examples, folds: int, seed: int) -> Iterator[tuple[Examples, Examples]]:
    """Give the examples to fit on and those to test on, for each fold. No group is in both."""
    has_classes = not examples.target.is_rating and np.bincount(examples.answers).max() >= folds
    splitter = (StratifiedGroupKFold if has_classes else GroupKFold)(folds, shuffle=True, random_state=seed)
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of a class that some folds lack
        parts = list(splitter.split(examples.answers, examples.answers, examples.groups))
    return ((examples.rows(own), examples.rows(held)) for own, held in parts if len(own) and len(held))


def fit(examples: Examples, seed: int) -> Fitted:
    """Return a model, with the penalty that does best in a cross-validation within these examples."""
    sample = examples.rows(np.random.default_rng(seed).permutation(len(examples.answers))[:MAX_TO_CHOOSE])
    if len(set(sample.groups)) < INNER_FOLDS or len(examples.names) == 1:
        return next(_fits(examples, [USUAL_PENALTY]))
    losses = [
        [_loss(fitted, held) for fitted in _fits(own, PENALTIES)]
        for own, held in split(sample, INNER_FOLDS, seed)
    ]
    return next(_fits(examples, [PENALTIES[np.sum(losses, axis=0).argmin()]]))


def deviations(examples: Examples) -> np.ndarray:
    """Return each feature's standard deviation."""
    return np.sqrt((examples.matrix.power(2).mean(0) - examples.matrix.mean(0) ** 2).clip(0))


def _fits(examples: Examples, penalties: Iterable[float]) -> Iterator[Fitted]:
    scales = _scales(examples)
    scaled, answers, outputs = (examples.matrix * scales).tocsr(), examples.answers, examples.target.outputs
    logistic = LogisticRegression(solver="newton-cg", warm_start=True)
    for penalty in penalties:
        weights, bias = np.zeros((len(scales), outputs)), np.full(outputs, NEVER)
        if examples.target.is_rating:
            bias[0] = answers.mean()
            if scales.any():
                ridge = Ridge(penalty).fit(scaled, answers)
                weights[:, 0], bias[0] = ridge.coef_, ridge.intercept_
        elif len(seen := np.unique(answers)) == 1 or not scales.any():
            bias[seen] = np.log(np.bincount(answers)[seen])
        else:
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                logistic.set_params(C=1 / penalty).fit(scaled, answers)
            learnt = seen[-len(logistic.coef_) :]  # of two classes, only the second has weights
            bias[seen] = 0
            weights[:, learnt], bias[learnt] = logistic.coef_.T, logistic.intercept_
        yield Fitted(weights * scales[:, None], bias)


def _scales(examples: Examples) -> np.ndarray:
    """Return factors that give each block the same variance, or thousands of words would drown the rest."""
    spread = deviations(examples)
    scales = (spread > 1e-6) / np.hypot(spread, MIN_DEVIATION)
    blocks = np.unique([block_of(name) for name in examples.names], return_inverse=True)[1]
    return scales / np.sqrt(np.bincount(blocks, (spread * scales) ** 2).clip(MIN_DEVIATION))[blocks]


def _loss(fitted: Fitted, held: Examples) -> float:
    expected = fitted.expected(held)
    if held.target.is_rating:
        return float(((expected[:, 0] - held.answers) ** 2).sum())
    return float(-np.log(expected[np.arange(len(expected)), held.answers].clip(1e-6)).sum())
