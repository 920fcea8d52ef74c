"""A trained model of a user's own outcome: a weight for each feature, kept as JSON."""

import json
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import numpy as np
from pydantic import BaseModel, FiniteFloat, model_validator

from toda_hf.data.errors import TodaError
from toda_hf.models.decoding import DECIMALS
from toda_hf.tasks.outcomes.features import Features

MODEL_TYPE = "toda-own-outcome"
FORMAT_VERSION = 1
CONFIG_FILE, WEIGHTS_FILE = "config.json", "weights.json"


@dataclass(frozen=True, slots=True)
class Prediction:
    """What a model that was trained on a user's own outcome expects of a conversation.

    Attributes:
        column: The column that the model learnt, such as `reward`.
        value: The likeliest label, or the expected number. For a column of 0 and 1, that is the chance of 1.
        scores: The probability of each label, or None if the column holds numbers.
    """

    column: str
    value: str | float
    scores: dict[str, float] | None = None


class Target(BaseModel, frozen=True):
    """What a model predicts: one of some labels, one of two numbers, or a rating.

    Attributes:
        column: The log's name for it.
        labels: The labels, for a column of text.
        span: The lowest and the highest value, for a column of numbers.
        is_rating: Whether there are numbers between those two.
    """

    column: str
    labels: tuple[str, ...] = ()
    span: tuple[FiniteFloat, FiniteFloat] = (0, 1)
    is_rating: bool = False

    @property
    def outputs(self) -> int:
        """The number of the model's outputs: one for a rating, and otherwise one for each class."""
        return 1 if self.is_rating else len(self.labels) or 2

    def expected(self, sums: np.ndarray) -> np.ndarray:
        """Turn weighted sums, with the outputs on the last axis, into ratings or into probabilities."""
        if self.is_rating:
            return sums.clip(*self.span)
        return np.exp(sums - np.logaddexp.reduce(sums, -1, keepdims=True))


class OutcomeModel(BaseModel, frozen=True):
    """A linear model of a target. `tagger` names the model whose tags it was trained on."""

    target: Target
    tagger: str
    bias: list[FiniteFloat]
    weights: dict[str, list[FiniteFloat]]

    @model_validator(mode="after")
    def _has_a_weight_for_each_output(self) -> Self:
        if any(len(own) != self.target.outputs for own in (self.bias, *self.weights.values())):
            raise ValueError("the weights do not fit the target")
        return self

    def expected(self, features: Features) -> np.ndarray:
        """Return the rating alone in an array, or the probability of each class."""
        known = [name for name in features if name in self.weights]
        weights = np.array([self.bias, *(self.weights[name] for name in known)])
        return self.target.expected(np.array([1.0, *(features[name] for name in known)]) @ weights)

    def predict(self, features: Features) -> Prediction:
        """Return what to expect of the conversation that has these features."""
        target, expected = self.target, self.expected(features)
        if target.labels:
            scores = dict(zip(target.labels, expected.round(DECIMALS).tolist(), strict=True))
            return Prediction(target.column, target.labels[expected.argmax()], scores)
        value = expected[0] if target.is_rating else expected @ target.span
        return Prediction(target.column, round(float(value), DECIMALS))

    def save(self, folder: Path) -> None:
        """Write the model's two files in a folder."""
        header = {"model_type": MODEL_TYPE, "outcome_format_version": FORMAT_VERSION}
        config = header | self.model_dump(include={"target", "tagger"})
        (folder / CONFIG_FILE).write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")
        (folder / WEIGHTS_FILE).write_text(json.dumps(self.model_dump(include={"bias", "weights"})), "utf-8")


def is_outcome_model(name: str | PathLike[str]) -> bool:
    """Return whether the name is that of a folder which `toda train --outcome-column` wrote."""
    try:
        return json.loads(Path(name, CONFIG_FILE).read_bytes())["model_type"] == MODEL_TYPE
    except (OSError, ValueError, LookupError, TypeError):
        return False  # loading it as a tagger says what is wrong


def load_outcome_model(folder: str | PathLike[str]) -> OutcomeModel:
    """Return the model in a folder for which `is_outcome_model` holds."""
    config = json.loads(Path(folder, CONFIG_FILE).read_bytes())
    if config.get("outcome_format_version") != FORMAT_VERSION:
        raise TodaError(f"{folder} was saved by another release of toda. Train it again.")
    try:
        return OutcomeModel.model_validate(config | json.loads(Path(folder, WEIGHTS_FILE).read_bytes()))
    except (FileNotFoundError, TypeError, ValueError) as error:
        raise TodaError(f"{folder} lacks its {WEIGHTS_FILE}, or is damaged. Copy it again.") from error
