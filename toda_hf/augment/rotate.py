"""Rotate: a sentence's fragments change places around its root."""

from __future__ import annotations

import random
from typing import TYPE_CHECKING

from toda_hf.augment.parsing import ParseRewriting, Sentence

if TYPE_CHECKING:  # spaCy is optional
    from spacy.tokens import Token


class Rotate(ParseRewriting):
    """Shuffles each sentence's root and fragments, and keeps every word."""

    def rearranged(self, sentence: Sentence, rng: random.Random) -> list[Token] | None:
        if not sentence.fragments:
            return None
        parts = [sentence.root, *sentence.fragments]
        return [token for part in rng.sample(parts, len(parts)) for token in part]
