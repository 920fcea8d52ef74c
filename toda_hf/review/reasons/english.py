"""Topics of English text, as sums of a stored vector for each token.

`scripts/distil_topic_vectors.py` makes those.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from toda_hf import DEFAULT_MODEL
from toda_hf.review.reasons.topics import Topics, wording

VECTORS_FILE = Path(__file__).with_name("topic_vectors.safetensors")


class EnglishTopics(Topics):
    """Adds up the tokens' vectors. A token that comes four times counts as two."""

    most_tokens = 1000
    min_likeness = 0.3  # about the best on the intents of CLINC150 and Banking77
    min_word_weight = 0.3

    def tokens_of(self, text: str) -> list[int]:
        known = len(_vectors())
        return [own for own in tokenizer().encode(wording(text), add_special_tokens=False).ids if own < known]

    def topic_of(self, texts: Sequence[Sequence[int]], weights: Sequence[float]) -> np.ndarray:
        tokens = np.array([token for text in texts for token in text], int)
        distinct, positions = np.unique(tokens, return_inverse=True)
        totals = np.bincount(positions, np.repeat(weights, np.array(list(map(len, texts)), int)) ** 2)
        return np.sqrt(totals, dtype=np.float32) @ _vectors()[distinct]

    def weight_of(self, word: str) -> float:
        return _weight(word.partition("'")[0])


@cache
def tokenizer() -> Tokenizer:
    """Return the tokenizer that the vectors were made for, which is the bundled model's."""
    loaded = Tokenizer.from_file(str(Path(DEFAULT_MODEL, "tokenizer.json")))
    loaded.no_padding()
    loaded.no_truncation()
    return loaded


@cache
def _vectors() -> np.ndarray:
    stored = load_file(VECTORS_FILE)
    return stored["vectors"] * stored["scales"]


@lru_cache(maxsize=20_000)
def _weight(word: str) -> float:
    topics = EnglishTopics()
    return float(np.linalg.norm(topics.topic_of([topics.tokens_of(word)], [1.0])))
