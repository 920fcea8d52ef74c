"""`TaggerCollator`: all that a `transformers.Trainer` needs to train a tagger."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from datasets import Dataset
from transformers import EvalPrediction

from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.logs.detection.cells import respell_labels
from toda_hf.logs.dialogues import LABELS
from toda_hf.models.configuration_udat import UDatConfig
from toda_hf.models.encoding import IGNORED, encode_dialogues, encode_given_acts
from toda_hf.models.modeling_tagger import TaggerModel
from toda_hf.models.pieces import pieces_of
from toda_hf.tasks.acts.corpus_examples import split_examples
from toda_hf.tasks.acts.examples import Example, WeightedTurn, by_turn, teaches, weighted
from toda_hf.tasks.acts.output_scores import score_outputs
from toda_hf.training.sources import given_dialogues


@dataclass
class TaggerCollator:
    """Makes a tagger's examples, batches and scores, for your own `Trainer` or training loop.

    Args:
        model: A `ContextTagger`, a `TodaBert` or a `UDat`, with its tokenizer as `model.tokenizer`.

    Example:
        ```python
        model = ContextTagger.from_encoder("google-bert/bert-base-uncased", id2label=dict(enumerate(ACTS)))
        collator = TaggerCollator(model)
        examples = collator.examples("examples/labelled_chats.csv")
        Trainer(model, data_collator=collator, train_dataset=examples).train()
        ```
    """

    model: TaggerModel

    def examples(self, data: object, **layout: object) -> list[Example]:
        """Return an example for each labelled dialogue or, if the model reads no context, each labelled turn.

        Args:
            data: A log with labels: the path of a file or a folder, a list of dicts, a frame or a Dataset.
                In a split of toda's dataset, a turn teaches only the acts that its corpus labels.
            layout: The flags of `toda tag` that describe a log, as in `labels_column="intent"`.
        """
        config = self.model.config
        if isinstance(data, Dataset) and {"corpus", "turn_id", LABELS} <= data.features.keys() and not layout:
            examples = split_examples(data, config.labels)
        else:
            dialogues = given_dialogues(data, layout, needs=LABELS, speakers=config.speakers)
            dialogues = respell_labels(dialogues, config.labels)
            used = {label for own in dialogues for turn in own.turns for label in turn.labels or ()}
            for label in sorted(used - set(config.labels)):
                raise TodaError(f"The model has no label {label!r}.{did_you_mean(label, config.labels)}")
            weights = {name: dict.fromkeys(own, 1.0) for name, own in (config.speaker_labels or {}).items()}
            examples = [weighted(dialogue, weights) for dialogue in dialogues if teaches(dialogue, weights)]
        if not examples:
            raise TodaError("No turn of the data is labelled with this model's labels.")
        return examples if config.reads_context else by_turn(examples, 0)

    def compute_metrics(self, prediction: EvalPrediction) -> dict[str, float]:
        """Return `micro_f1` and `macro_f1`, and the scores of signals and outcomes where those are known."""
        logits, labels = (np.concatenate(part) for part in (prediction.predictions, prediction.label_ids))
        scores = score_outputs(self.model.config, logits, labels)
        return {name: score for name, score in scores.items() if not isinstance(score, dict)}

    def __call__(self, dialogues: Sequence[Example]) -> dict[str, torch.Tensor]:
        """Return some examples as the arguments of `forward`, with labels for each of `config.outputs`."""
        config = self.model.config
        cut = [[pieces_of(turn, config.piece_characters) for turn in turns] for turns in dialogues]
        pieces = [[piece for own in turns for piece in own] for turns in cut]
        batch = encode_dialogues(pieces, self.model.tokenizer, config.speakers, config.max_turn_tokens)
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
        config = self.model.config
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
