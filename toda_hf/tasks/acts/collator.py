"""Batches of labelled dialogues."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch

from toda_hf.models.configuration_tagger import TaggerConfig
from toda_hf.models.configuration_udat import UDatConfig
from toda_hf.models.encoding import IGNORED, encode_dialogues, encode_given_acts
from toda_hf.tasks.acts.examples import Example


@dataclass
class DialogueCollator:
    """Turns examples into a batch for a tagger."""

    tokenizer: Any
    config: TaggerConfig

    def __call__(self, dialogues: list[Example]) -> dict[str, torch.Tensor]:
        batch = encode_dialogues(dialogues, self.tokenizer, self.config.speakers, self.config.max_turn_tokens)
        if isinstance(self.config, UDatConfig):
            batch["given_acts"] = encode_given_acts(dialogues, self.config.labels)
        columns = {label: column for column, label in enumerate(self.config.labels)}
        labels = np.full((*batch["speaker_ids"].shape, len(columns)), IGNORED, dtype=np.int64)
        weights = np.zeros(labels.shape, dtype=np.float32)
        for row, dialogue in enumerate(dialogues):
            for position, turn in enumerate(dialogue):
                for label, weight in turn.weights.items():
                    labels[row, position, columns[label]] = label in (turn.labels or ())
                    weights[row, position, columns[label]] = weight
        batch |= {"labels": labels, "loss_weights": weights}
        return {name: torch.from_numpy(array) for name, array in batch.items()}
