"""What the state trackers share."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import torch
from torch import Tensor, nn

from .configuration_tracker import TrackerConfig
from .known_values import KnownValues
from .pipeline_state import TASK, DialogueStatePipeline
from .portable import PortableModel
from .tracking import Changes, Memory

TURNS_PER_CALL = 32


class TrackerModel(PortableModel):
    config: TrackerConfig
    encoder: Any  # the pre-trained part
    base_model_prefix = kind = "tracker"
    command = "toda track"
    accepts_loss_kwargs = True
    _supports_sdpa = True
    pipelines: ClassVar[dict[str, type]] = {TASK: DialogueStatePipeline}

    def __init__(self, config: TrackerConfig) -> None:
        super().__init__(config)
        self.add_model_tags([TASK, "toda"])

    @cached_property
    def known(self) -> KnownValues:
        return KnownValues(self.config.known_values or {}, self.config.closed_values)

    def changes_of(self, memories: Sequence[Memory]) -> list[Changes]:
        """For each dialogue whose latest turn is the user's, the slots that this turn sets or clears."""
        inputs = [self.read(memory) for memory in memories]
        order = sorted(range(len(inputs)), key=lambda at: len(inputs[at].ids))
        found: dict[int, Changes] = {}
        for start in range(0, len(order), TURNS_PER_CALL):
            batch = order[start : start + TURNS_PER_CALL]
            with self.predicting():
                found.update(zip(batch, self._predict([inputs[at] for at in batch]), strict=True))
        return [found[at] for at in range(len(inputs))]

    def read(self, memory: Memory) -> Any:
        """One example's tokens, as `ids`, with whatever else the model needs."""
        raise NotImplementedError

    def _predict(self, inputs: Sequence[Any]) -> list[Changes]:
        raise NotImplementedError

    def _tensors(self, arrays: dict[str, np.ndarray]) -> dict[str, Tensor]:
        return {name: torch.from_numpy(array).to(self.device) for name, array in arrays.items()}

    def get_input_embeddings(self) -> nn.Module:
        return self.encoder.get_input_embeddings()


def padded(rows: Sequence[Any], fill: int = 0) -> np.ndarray:
    """Stack arrays that differ only in their first size."""
    arrays = [np.asarray(row) for row in rows]
    stack = np.full((len(arrays), max(map(len, arrays)), *arrays[0].shape[1:]), fill, dtype=arrays[0].dtype)
    for place, array in zip(stack, arrays, strict=True):
        place[: len(array)] = array
    return stack
