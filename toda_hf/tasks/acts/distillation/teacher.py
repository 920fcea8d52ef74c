"""The teacher, and the batches in which its answers are the labels."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from scipy.special import expit, softmax
from tqdm.auto import tqdm

from toda_hf.data.dialogue import Turn
from toda_hf.data.errors import TodaError
from toda_hf.models.encoding import IGNORED
from toda_hf.models.pieces import join_pieces, pieces_of
from toda_hf.ready_models import locate
from toda_hf.runtime.onnx.runner import OnnxRunner
from toda_hf.runtime.onnx.saved import SavedTagger, UnsupportedError
from toda_hf.runtime.runners import suits_8_bits
from toda_hf.tasks.acts.collator import TaggerCollator
from toda_hf.tasks.acts.examples import Example, WeightedTurn

CACHE_SIZE = 1_000_000  # texts, or under 2 GB of the bundled model's vectors
TEXTS_AT_ONCE = 4096
OUTCOME_WEIGHT = 0.5  # of the outcome so far, which the teacher gives after every turn


@dataclass
class Answers:
    """What the teacher makes of one dialogue."""

    scores: np.ndarray  # `(turns, outputs)`
    vectors: list[np.ndarray]  # `(pieces, width)` for each turn


class Teacher:
    """A saved context model. It runs in ONNX Runtime, and encodes a text once however often it comes."""

    def __init__(self, name: str) -> None:
        try:
            folder = locate(name)
            saved = SavedTagger(folder)
            if not saved.settings.reads_context:
                raise UnsupportedError(name, "it reads no context")
            self._runner = OnnxRunner(saved, suits_8_bits(folder), CACHE_SIZE)
        except UnsupportedError as error:
            raise TodaError(
                f"teacher: {name} is not a context model over a BERT. Name one that is."
            ) from error
        except TodaError as error:
            raise TodaError(f"teacher: {error}") from error
        self.config = config = saved.settings
        self.weights = {
            speaker: np.array(
                [label in config.speaker_labels[speaker] for label in config.labels]
                + [signal in config.speaker_signals.get(speaker, ()) for signal in config.signals]
                + [OUTCOME_WEIGHT] * len(config.outcomes),
                np.float32,
            )
            for speaker in config.speakers
        }

    def read_ahead(self, dialogues: Iterable[Example]) -> None:
        """Encode the texts that are about to come. In bulk, that is far faster than batch by batch."""
        found = {piece.text for turns in dialogues for turn in turns for piece in self._pieces(turn)}
        texts = sorted(found, key=len)[-CACHE_SIZE:]
        with tqdm(desc="The teacher reads", total=len(texts), unit=" turns", delay=1, disable=None) as bar:
            for start in range(0, len(texts), TEXTS_AT_ONCE):
                bar.update(len(self._runner.vectors(texts[start : start + TEXTS_AT_ONCE])))

    def answer(self, dialogues: Sequence[Example]) -> list[Answers]:
        """Return each dialogue's scores, and the vectors that the encoder gives its turns."""
        cut = [list(map(self._pieces, turns)) for turns in dialogues]
        pieces = [[piece for own in turns for piece in own] for turns in cut]
        order = sorted(range(len(pieces)), key=lambda at: -len(pieces[at]))
        logits = dict(zip(order, self._runner.logits_of([pieces[at] for at in order]), strict=True))
        answers = []
        for at, turns in enumerate(cut):
            counts = list(map(len, turns))
            joined = join_pieces(logits[at][: sum(counts)], counts, len(self.config.outcomes))
            vectors = self._runner.vectors([piece.text for piece in pieces[at]])
            answers.append(Answers(self._scores(joined), np.split(vectors, np.cumsum(counts)[:-1])))
        return answers

    def _pieces(self, turn: WeightedTurn) -> list[Turn]:
        return pieces_of(Turn(turn.speaker, turn.original or turn.text), self.config.piece_characters)

    def _scores(self, logits: np.ndarray) -> np.ndarray:
        config, scores = self.config, expit(logits)
        if config.is_single_label:
            scores[:, : len(config.labels)] = softmax(logits[:, : len(config.labels)], axis=1)
        if config.outcomes:
            scores[:, -len(config.outcomes) :] = softmax(logits[:, -len(config.outcomes) :], axis=1)
        return scores


@dataclass
class TaughtCollator:
    """Makes batches whose labels are the teacher's scores, mixed with any true labels of acts and signals.

    A batch also has `teacher_vectors`, which are zeros where there is none to compare with.

    Args:
        plain: The student's collator.
        teacher: It must have the student's outputs, in the same order.
        teacher_weight: Its share in a label that the data gives too.
    """

    plain: TaggerCollator
    teacher: Teacher
    teacher_weight: float

    def __call__(self, dialogues: Sequence[Example]) -> dict[str, torch.Tensor]:
        batch, config = self.plain(dialogues), self.teacher.config
        true, true_weights = batch["labels"].numpy(), batch["loss_weights"].numpy()
        scores, weights = np.zeros((2, *true.shape), np.float32)
        vectors = np.zeros((*true.shape[:2], config.encoder_config.hidden_size), np.float32)
        for row, answers in enumerate(self.teacher.answer(dialogues)):
            end = 0
            for turn, own_scores, own in zip(dialogues[row], answers.scores, answers.vectors, strict=True):
                pieces = len(pieces_of(turn, self.plain.model.config.piece_characters))
                end += pieces
                scores[row, end - 1], weights[row, end - 1] = own_scores, self.teacher.weights[turn.speaker]
                if pieces == len(own) and (pieces == 1 or turn.original is None):
                    vectors[row, end - pieces : end] = own
        # The outcomes stay the teacher's: there are too few true ones not to be learnt by heart.
        true_weights[..., len(config.labels) + len(config.signals) :] = 0
        share = (1 - self.teacher_weight) * true_weights.clip(max=1)
        labels = np.where(weights > 0, scores + share * (true - scores), IGNORED).astype(np.float32)
        arrays = {"labels": labels, "loss_weights": weights, "teacher_vectors": vectors}
        return batch | {name: torch.from_numpy(array) for name, array in arrays.items()}
