"""The pipeline `dialogue-state`, which runs a tracker through `transformers.pipeline`."""

from typing import Any

from .dialogue import Row
from .messages import read_messages
from .pipeline_turns import TurnsPipeline, with_results
from .tracking import SPEAKERS

TASK = "dialogue-state"


class DialogueStatePipeline(TurnsPipeline):
    """Takes a list of turns, each with a `speaker` and a `text`, and gives the user's their `state`.

    The turns are one dialogue, in order, unless an id such as `dialogue_id` tells several apart. A
    schema-guided tracker takes `slots` too, and also gives `state_scores` and `state_turns`.
    """

    def _sanitize_parameters(self, slots: object = None, **_: object) -> tuple[Row, Row, Row]:
        return {}, {} if slots is None else {"slots": slots}, {}

    def _forward(self, input_tensors: Row, slots: object = None, **_: object) -> Any:
        model: Any = self.model
        model.tokenizer, messages = self.tokenizer, input_tensors["messages"]
        dialogues = read_messages(messages, SPEAKERS, ["values"])
        results, columns = model.track(dialogues, slots), model.columns
        return with_results(messages, dialogues, results, dict(zip(columns, columns, strict=True)))
