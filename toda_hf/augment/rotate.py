"""Rotate: a sentence's fragments change places around its root."""

import random
from typing import Any

from toda_hf.augment.parsing import ParseRewriting, Sentence


class Rotate(ParseRewriting):
    def rearranged(self, sentence: Sentence, rng: random.Random) -> list[Any] | None:
        if not sentence.fragments:
            return None
        parts = [sentence.root, *sentence.fragments]
        return [token for part in rng.sample(parts, len(parts)) for token in part]
