"""What an augmentation is."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

Turn = dict[str, Any]  # a row of the one table, with `labels` as names or `state` as a mapping
Dialogue = list[Turn]


class Method:
    """Makes a new dialogue of an old one, with labels that are true of it.

    Args:
        corpus: All the training dialogues, to draw values from.
        models: The names of the models to use in place of the method's own.
    """

    default_models: tuple[str, ...] = ()

    def __init__(self, corpus: Sequence[Dialogue], models: Sequence[str]) -> None:
        self.models = tuple(models) or self.default_models
        self.dropped: Counter[str] = Counter()  # rewrites, by the reason

    def apply(self, dialogues: Sequence[Dialogue], rng: random.Random) -> Iterator[Dialogue | None]:
        """For each dialogue its new form, or None where the method has none."""
        raise NotImplementedError
