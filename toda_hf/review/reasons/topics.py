"""Turns text into a vector for what it is about. The vector is the longer, the more it says of a subject."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
import regex

from toda_hf.data.words import UNSPACED

MAX_CHARACTERS = 2000
IN_A_CODE = rf"[^\s{UNSPACED}\p{{Hangul}}]"  # in these scripts, words stand right beside a number
# Links, addresses, handles, numbers, codes, and what masking leaves, as in `[EMAIL]` or `CARD_NUMBER`.
NO_SUBJECT = regex.compile(
    rf"(?<!{IN_A_CODE}){IN_A_CODE}*?(?:[@\d]|://|www\.){IN_A_CODE}*|[\[<{{#][A-Z_]{{2,30}}[\]>}}#]"
    r"|(?a:\b[A-Z]{3,30}(?:[-_][A-Z]+)+\b)"
)
WORD = re.compile(r"\S+")


class Topics(ABC):
    """A way to give texts vectors for their subjects.

    Attributes:
        most_tokens: How much of a conversation's start is worth reading for its subject.
        min_likeness: The cosine below which a topic fits none of a user's own reasons.
        min_word_weight: The weight below which a word has no subject, as "my" and "please" have none.
        min_phrase_likeness: The cosine to a group below which a phrase is no name for it, however common.
    """

    most_tokens: int
    min_likeness: float
    min_word_weight: float
    min_phrase_likeness: float = -1.0

    @abstractmethod
    def tokens_of(self, text: str) -> list[int]:
        """Return the tokens of a text's wording."""

    @abstractmethod
    def topic_of(self, texts: Sequence[Sequence[int]], weights: Sequence[float]) -> np.ndarray:
        """Return the vector for these texts together, each of which is given as its tokens."""

    @abstractmethod
    def weight_of(self, word: str) -> float:
        """Return how much a word says of a subject."""

    def words_in(self, clause: str) -> list[tuple[int, int]]:
        """Return where each of a clause's words starts and ends."""
        return [word.span() for word in WORD.finditer(clause)]

    def described(self, name: str, description: str) -> np.ndarray:
        """Return the vector of a user's own reason, at length 1."""
        return self.meaning(f"{name}. {description}")

    def meaning(self, text: str) -> np.ndarray:
        """Return a text's vector at length 1."""
        return units(self.topic_of([self.tokens_of(text)], [1.0]))


def wording(text: str) -> str:
    """Return the start of a text, with a comma in place of each link, number, address or placeholder."""
    return NO_SUBJECT.sub(",", text[:MAX_CHARACTERS].encode(errors="ignore").decode())


def units(vectors: np.ndarray) -> np.ndarray:
    """Return the vectors at length 1, so that products are cosines. A vector of zeros stays so."""
    return vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
