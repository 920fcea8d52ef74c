"""Batches of labelled dialogues."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from toda_hf.models.configuration_tagger import TaggerConfig
from toda_hf.models.configuration_udat import UDatConfig
from toda_hf.models.encoding import IGNORED, encode_dialogues, encode_given_acts
from toda_hf.models.pieces import pieces_of
from toda_hf.tasks.acts.examples import Example, WeightedTurn


@dataclass
class DialogueCollator:
    """Turns examples into a batch for a tagger, with a column of labels for each of `config.outputs`."""

    tokenizer: Any
    config: TaggerConfig

    def __call__(self, dialogues: list[Example]) -> dict[str, torch.Tensor]:
        config = self.config
        cut = [[pieces_of(turn, config.piece_characters) for turn in turns] for turns in dialogues]
        pieces = [[piece for own in turns for piece in own] for turns in cut]
        batch = encode_dialogues(pieces, self.tokenizer, config.speakers, config.max_turn_tokens)
        if isinstance(config, UDatConfig):
            batch["given_acts"] = encode_given_acts(dialogues, config.labels)
        labels = np.full((*batch["speaker_ids"].shape, len(config.outputs)), IGNORED, dtype=np.int64)
        weights = np.zeros(labels.shape, dtype=np.float32)
        continues = np.zeros_like(batch["speaker_ids"])
        for row, (dialogue, turns) in enumerate(zip(dialogues, cut, strict=True)):
            end = 0
            for turn, own in zip(dialogue, turns, strict=True):
                continues[row, end + 1 : end + len(own)] = 1
                end += len(own)
                for column, holds, weight in self._targets(turn):
                    labels[row, end - 1, column], weights[row, end - 1, column] = holds, weight
        batch |= {"labels": labels, "loss_weights": weights}
        if continues.any():
            batch["continues"] = continues
        return {name: torch.from_numpy(array) for name, array in batch.items()}

    def _targets(self, turn: WeightedTurn) -> Iterator[tuple[int, bool, float]]:
        """Yield each output that the turn says something of: its column, whether it holds, and its weight."""
        config = self.config
        outcome_weights = dict.fromkeys(config.outcomes, turn.outcome_weight) if turn.outcome else {}
        layers = (
            (config.labels, turn.weights, turn.labels or ()),
            (config.signals, turn.signal_weights, turn.signals or ()),
            (config.outcomes, outcome_weights, (turn.outcome,)),
        )
        first = 0
        for names, weights, true in layers:
            for column, name in enumerate(names if weights else (), first):
                if name in weights:
                    yield column, name in true, weights[name]
            first += len(names)
