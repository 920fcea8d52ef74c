"""Turns dialogues into the arrays that a tagger reads."""

from collections.abc import Sequence
from threading import Lock
from typing import TYPE_CHECKING, TypeVar

import numpy as np

from .decoding import TaggerSettings
from .dialogue import Turn

if TYPE_CHECKING:  # the ONNX backend uses this module, and starts without transformers
    from transformers import PreTrainedTokenizerBase

Text = TypeVar("Text", str, list[int])

# More characters than a token covers in any script. It only bounds the work on an enormous turn.
CHARACTERS_PER_TOKEN = 16
IGNORED = -100  # in place of a label that is not known
TOKENIZING = Lock()  # a call sets options on the tokenizer, which fails while another thread is using it


def encode_dialogues(
    dialogues: Sequence[Sequence[Turn]],
    tokenizer: "PreTrainedTokenizerBase",
    speakers: list[str],
    max_turn_tokens: int,
) -> dict[str, np.ndarray]:
    """Return the `input_ids`, `attention_mask` and `speaker_ids` of dialogues, padded on the right."""
    texts = [readable_text(turn.text, max_turn_tokens) for turns in dialogues for turn in turns]
    with TOKENIZING:
        encoded = tokenizer(texts, split_special_tokens=True, verbose=False)["input_ids"]
    tokens = [ends(ids, max_turn_tokens) for ids in encoded]

    shape = (len(dialogues), max(map(len, dialogues)), max(1, *map(len, tokens)))
    input_ids = np.full(shape, tokenizer.pad_token_id, dtype=np.int64)
    attention_mask = np.zeros(shape, dtype=np.int64)
    speaker_ids = np.zeros(shape[:2], dtype=np.int64)
    places = ((row, column) for row, turns in enumerate(dialogues) for column in range(len(turns)))
    for (row, column), ids in zip(places, tokens, strict=True):
        input_ids[row, column, : len(ids)] = ids
        attention_mask[row, column, : len(ids)] = 1
        speaker_ids[row, column] = speakers.index(dialogues[row][column].speaker)
    return {"input_ids": input_ids, "attention_mask": attention_mask, "speaker_ids": speaker_ids}


def encode_given_acts(dialogues: Sequence[Sequence[Turn]], labels: list[str]) -> np.ndarray:
    """Return U-DAT's `given_acts`, from the labels of the turns that have them."""
    given = np.full((len(dialogues), max(map(len, dialogues)), len(labels)), IGNORED, dtype=np.int64)
    for row, turns in enumerate(dialogues):
        for column, turn in enumerate(turns):
            if turn.labels is not None:
                given[row, column] = [label in turn.labels for label in labels]
    return given


def encode_for_tagging(
    dialogues: Sequence[Sequence[Turn]], tokenizer: "PreTrainedTokenizerBase", config: TaggerSettings
) -> dict[str, np.ndarray]:
    """Return all the arrays that a tagger with this config reads."""
    arrays = encode_dialogues(dialogues, tokenizer, config.speakers, config.max_turn_tokens)
    if config.reads_system_acts:
        arrays["given_acts"] = encode_given_acts(dialogues, config.labels)
    return arrays


def readable_text(text: str, max_turn_tokens: int) -> str:
    """Return a text cut to a length worth tokenizing, without lone surrogates, which tokenizers refuse."""
    return ends(text, CHARACTERS_PER_TOKEN * max_turn_tokens).encode(errors="ignore").decode()


def ends(sequence: Text, limit: int) -> Text:
    """Cut the middle out of a text or its tokens. Answers tend to open a turn, and questions to end it."""
    if len(sequence) <= limit:
        return sequence
    return sequence[: limit // 2] + sequence[-(limit - limit // 2) :]
