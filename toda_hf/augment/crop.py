"""Crop: a sentence keeps its root and one fragment."""

from __future__ import annotations

import random
from typing import TYPE_CHECKING

from toda_hf.augment.parsing import ParseRewriting, Sentence

if TYPE_CHECKING:  # spaCy is optional
    from spacy.tokens import Token


class Crop(ParseRewriting):
    """Shortens each sentence to its root and one fragment, such as its object."""

    def rearranged(self, sentence: Sentence, rng: random.Random) -> list[Token] | None:
        if len(sentence.fragments) < 2:
            return None
        # By length, because "I need" says less than "need a table by the window".
        (kept,) = rng.choices(sentence.fragments, [len(fragment) ** 2 for fragment in sentence.fragments])
        return sorted(sentence.root + kept, key=lambda token: token.i)
