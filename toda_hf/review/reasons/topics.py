"""Turns text into a vector for what it is about, by adding up a stored vector for each of its tokens.

`scripts/distil_topic_vectors.py` makes those. A token's vector is the longer, the more it says of a subject.
"""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
from safetensors.numpy import load_file
from tokenizers import Tokenizer

from toda_hf import DEFAULT_MODEL

VECTORS_FILE = Path(__file__).with_name("topic_vectors.safetensors")
MAX_CHARACTERS = 2000
# Links, addresses, handles, numbers, codes, and what masking leaves, as in `[EMAIL]` or `CARD_NUMBER`.
NO_SUBJECT = re.compile(
    r"(?<!\S)\S*?(?:[@\d]|://|www\.)\S*|[\[<{#][A-Z_]{2,30}[\]>}#]|\b[A-Z]{3,30}(?:[-_][A-Z]+)+\b"
)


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


def wording(text: str) -> str:
    """Return the start of a text, with a comma in place of each link, number, address or placeholder."""
    return NO_SUBJECT.sub(",", text[:MAX_CHARACTERS].encode(errors="ignore").decode())


def tokens_of(text: str) -> list[int]:
    """Return those of a text's tokens that have a vector."""
    known = len(_vectors())
    return [own for own in tokenizer().encode(wording(text), add_special_tokens=False).ids if own < known]


def topic_of(tokens: Sequence[int], weights: np.ndarray | None = None) -> np.ndarray:
    """Return the weighted sum of the tokens' vectors. A token that comes four times counts as two."""
    distinct, positions = np.unique(np.array(tokens, int), return_inverse=True)
    totals = np.bincount(positions, None if weights is None else weights**2)
    return np.sqrt(totals, dtype=np.float32) @ _vectors()[distinct]


def units(vectors: np.ndarray) -> np.ndarray:
    """Return the vectors at length 1, so that products are cosines. A vector of zeros stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
