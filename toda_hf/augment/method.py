"""The base class of the augmentation methods, and the rows that they work on."""

import random
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

TurnRow = dict[str, Any]  # a turn with all of the user's columns, and with `state` as a mapping
DialogueRows = list[TurnRow]


class Method:
    """Turns a dialogue into a new one whose labels are still true.

    Args:
        corpus: All the training dialogues, to draw values from.
        models: The names of the models to use in place of the method's own.
    """

    default_models: tuple[str, ...] = ()

    def __init__(self, corpus: Sequence[DialogueRows], models: Sequence[str]) -> None:
        self.models = tuple(models) or self.default_models
        self.dropped: Counter[str] = Counter()  # rewrites, by the reason

    def apply(self, dialogues: Sequence[DialogueRows], rng: random.Random) -> Iterator[DialogueRows | None]:
        """Yield the new form of each dialogue, or None where the method cannot make one."""
        raise NotImplementedError
