"""Runs any tagger in torch."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from toda_hf.models.encoding import encode_dialogues, encode_for_tagging
from toda_hf.models.modeling_tagger import EncoderTagger
from toda_hf.runtime.checkpoint import load_tagger, place_on

Turn = Mapping[str, Any]


class TorchRunner:
    def __init__(self, name: str, revision: str | None, device: str | None) -> None:
        self._model = load_tagger(name, revision=revision)
        self.config = self._model.config
        place_on(self._model, device)
        if self._model.device.type != "cpu" and isinstance(self._model, EncoderTagger):
            self._model.halve_encoder()

    def logits_of(self, dialogues: Sequence[Sequence[Turn]]) -> np.ndarray:
        return self._model.logits_of(encode_for_tagging(dialogues, self._model.tokenizer, self.config))

    def next_logits(self, turn: Turn, state: Any) -> tuple[np.ndarray, Any]:
        config = self.config
        arrays = encode_dialogues([[turn]], self._model.tokenizer, config.speakers, config.max_turn_tokens)
        logits, state = self._model.next_logits(arrays, state)
        return logits[0], state
