"""What the state trackers share."""

from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, Generic, Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from .configuration_base import TodaConfig
from .configuration_tracker import TrackerConfig
from .dialogue import Dialogue
from .encoder_model import EncoderModel
from .errors import TodaError
from .known_values import KnownValues
from .pipeline_state import TASK, DialogueStatePipeline
from .results import Result
from .tracking import ONLY_OWN_SLOTS, Changes, Memory, track_dialogues

TURNS_PER_CALL = 32


class HasTokens(Protocol):
    """A tracker's input for one user turn, which holds at least the ids of its tokens."""

    @property
    def ids(self) -> list[int]: ...


Input = TypeVar("Input", bound=HasTokens)


class StateModel(EncoderModel):
    """The base of every tracker."""

    base_model_prefix = kind = "tracker"
    command = "toda track"
    pipelines: ClassVar[dict[str, type]] = {TASK: DialogueStatePipeline}
    columns: ClassVar[tuple[str, ...]] = ("state",)

    def __init__(self, config: TodaConfig) -> None:
        super().__init__(config)
        self.add_model_tags([TASK, "toda"])

    def track(self, dialogues: Sequence[Dialogue], slots: object = None) -> Sequence[Sequence[Result]]:
        """Return a result for each turn of each dialogue, with the keys in `columns`."""
        raise NotImplementedError


class TrackerModel(StateModel, Generic[Input]):
    """A tracker for the slots that it was trained on, which says what the latest turn changes."""

    config: TrackerConfig

    @cached_property
    def known(self) -> KnownValues:
        """The values that the training data had for each slot."""
        return KnownValues(self.config.known_values or {}, self.config.closed_values)

    def track(self, dialogues: Sequence[Dialogue], slots: object = None) -> Sequence[Sequence[Result]]:
        if slots is not None:
            raise TodaError(ONLY_OWN_SLOTS)
        return track_dialogues(dialogues, self.changes_of)

    def changes_of(self, memories: Sequence[Memory]) -> list[Changes]:
        """Return the slots that the latest turn of each dialogue, which is the user's, sets or clears."""
        inputs = [self.read(memory) for memory in memories]
        order = sorted(range(len(inputs)), key=lambda at: len(inputs[at].ids))
        found: dict[int, Changes] = {}
        for start in range(0, len(order), TURNS_PER_CALL):
            batch = order[start : start + TURNS_PER_CALL]
            with self.predicting():
                found.update(zip(batch, self._predict([inputs[at] for at in batch]), strict=True))
        return [found[at] for at in range(len(inputs))]

    def read(self, memory: Memory) -> Input:
        """Return the model's input for the user's turn that this memory ends with."""
        raise NotImplementedError

    def collate(self, inputs: Sequence[Input]) -> dict[str, np.ndarray]:
        """Return several results of `read` as padded arrays, under the names that `forward` has for them."""
        return {
            "input_ids": padded([one.ids for one in inputs], self.tokenizer.pad_token_id),
            "attention_mask": padded([[1] * len(one.ids) for one in inputs]),
        }

    def _predict(self, inputs: Sequence[Input]) -> list[Changes]:
        raise NotImplementedError


def padded(rows: Sequence[ArrayLike], fill: int = 0) -> np.ndarray:
    """Stack arrays that differ only in length, filling up the shorter ones at their end."""
    arrays = [np.asarray(row) for row in rows]
    stack = np.full((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), fill, dtype=arrays[0].dtype)
    for place, array in zip(stack, arrays, strict=True):
        place[: len(array)] = array
    return stack
