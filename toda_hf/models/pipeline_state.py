"""The pipeline `dialogue-state`, which runs a tracker through `transformers.pipeline`."""

from typing import Any

from .dialogue import Row
from .messages import read_messages
from .pipeline_turns import TurnsPipeline, with_results
from .tracking import SPEAKERS, track_dialogues

TASK = "dialogue-state"


class DialogueStatePipeline(TurnsPipeline):
    """Takes a list of turns, each with a `speaker` and a `text`, and gives the user's their `state`.

    The turns are one dialogue, in order, unless an id such as `dialogue_id` tells several apart.
    """

    def _forward(self, input_tensors: Row, **_: object) -> Any:
        model: Any = self.model
        model.tokenizer, messages = self.tokenizer, input_tensors["messages"]
        dialogues = read_messages(messages, SPEAKERS, ["values"])
        return with_results(
            messages, dialogues, track_dialogues(dialogues, model.changes_of), {"state": "state"}
        )
