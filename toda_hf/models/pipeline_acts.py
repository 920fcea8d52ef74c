"""The `dialogue-acts` pipeline."""

from collections import deque
from typing import Any

from .encoding import encode_for_tagging
from .pipeline_turns import TurnsPipeline
from .tagging import Tagging

TASK = "dialogue-acts"


class DialogueActsPipeline(TurnsPipeline):
    """Takes a list of turns, each with a `speaker` and a `text`, and gives each its `acts` and `scores`.

    The turns are one dialogue, in order, unless a `dialogue_id` tells several apart.
    """

    def preprocess(self, input_: Any, **_: Any) -> Any:
        return Tagging(input_, self.model.config)

    def _forward(self, input_tensors: Any, **_: Any) -> Any:
        model: Any = self.model

        def logits_of(dialogues: Any) -> Any:
            return model.logits_of(encode_for_tagging(dialogues, self.tokenizer, model.config))

        deque(input_tensors.run(logits_of), maxlen=0)
        return input_tensors
