"""The `dialogue-state` pipeline."""

from collections import deque
from typing import Any

from .pipeline_turns import TurnsPipeline
from .tracking import Tracking

TASK = "dialogue-state"


class DialogueStatePipeline(TurnsPipeline):
    """Takes a list of turns, each with a `speaker` and a `text`, and gives the user's their `state`.

    The turns are one dialogue, in order, unless a `dialogue_id` tells several apart.
    """

    def preprocess(self, input_: Any, **_: Any) -> Any:
        return Tracking(input_)

    def _forward(self, input_tensors: Any, **_: Any) -> Any:
        model: Any = self.model
        model.tokenizer = self.tokenizer
        deque(input_tensors.run(model.changes_of), maxlen=0)
        return input_tensors
