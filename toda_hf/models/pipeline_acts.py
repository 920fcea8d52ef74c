"""The pipeline `dialogue-acts`, which runs a tagger through `transformers.pipeline`."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from .decoding import signal_columns
from .dialogue import Row, Turn
from .encoding import encode_for_tagging
from .messages import read_messages
from .pipeline_turns import TurnsPipeline, with_results
from .tagging import tag_dialogues

TASK = "dialogue-acts"


class DialogueActsPipeline(TurnsPipeline):
    """Takes a list of turns, each with a `speaker` and a `text`, and gives each its `acts` and `scores`.

    A model with signals adds `signals` and `signal_scores`. The turns are one dialogue, in order, unless an
    id such as `dialogue_id` tells several apart. A `threshold` replaces the model's own, for one call or for
    the whole pipeline.
    """

    def _sanitize_parameters(self, threshold: object = None, **_: object) -> tuple[Row, Row, Row]:
        return {}, {} if threshold is None else {"threshold": threshold}, {}

    def _forward(self, input_tensors: Row, **options: object) -> Any:
        model: Any = self.model
        model = model.with_threshold(options["threshold"]) if options else model
        config, messages, tokenizer = model.config, input_tensors["messages"], self.tokenizer
        assert tokenizer is not None

        def logits_of(runs: Sequence[Sequence[Turn]]) -> np.ndarray:
            return model.logits_of(encode_for_tagging(runs, tokenizer, config), all_outputs=True)

        dialogues = read_messages(messages, config.speakers, ["labels"] * config.reads_system_acts)
        tags = tag_dialogues(dialogues, config, logits_of)
        signals = signal_columns(config, {key for message in messages for key in message})
        return with_results(messages, dialogues, tags, {"acts": "acts", "scores": "scores"} | signals)
