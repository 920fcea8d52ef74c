"""Runs any tagger in torch."""

from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from toda_hf.data.dialogue import Turn
from toda_hf.models.encoding import encode_dialogues, encode_for_tagging
from toda_hf.models.modeling_tagger import EncoderTagger, TaggerModel
from toda_hf.models.portable import has_own_forward
from toda_hf.runtime.checkpoint import ready_model


class TorchRunner:
    """Runs a saved tagger, or one in memory, which stays on its device unless another is named."""

    def __init__(
        self, model: str | TaggerModel, revision: str | None, device: str | None, threshold: float | None
    ) -> None:
        loaded = ready_model(model, TaggerModel, revision, device)
        if isinstance(model, str) and loaded.device.type != "cpu" and isinstance(loaded, EncoderTagger):
            loaded.halve_encoder()
        self._model = loaded if threshold is None else loaded.with_threshold(threshold)
        self.config = self._model.config

    def logits_of(self, dialogues: Sequence[Sequence[Turn]]) -> np.ndarray:
        """Return the logits of every turn, in the shape `(dialogues, turns, outputs)`."""
        arrays = encode_for_tagging(dialogues, self._model.tokenizer, self.config)
        return self._model.logits_of(arrays, all_outputs=True)

    def next_logits(self, turn: Turn, state: Any) -> tuple[np.ndarray, Any]:
        """Return one row of logits, and the state to pass with the dialogue's next turn."""
        if has_own_forward(self._model):  # `forward` keeps no state, so it reads the whole dialogue again
            turns = (*(state or ()), turn)
            return self.logits_of([turns])[0, -1:], turns
        config = self.config
        arrays = encode_dialogues([[turn]], self._model.tokenizer, config.speakers, config.max_turn_tokens)
        logits, state = self._model.next_logits(arrays, state, all_outputs=True)
        return logits[0], state

    def preparing(self, turns: Iterable[Turn]) -> AbstractContextManager[object]:
        """Do nothing ahead, since torch keeps no vectors."""
        return nullcontext()
