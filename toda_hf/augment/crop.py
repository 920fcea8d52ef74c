"""Crop: a sentence keeps its root and one fragment."""

import random
from typing import Any

from toda_hf.augment.parsing import ParseRewriting, Sentence


class Crop(ParseRewriting):
    def rearranged(self, sentence: Sentence, rng: random.Random) -> list[Any] | None:
        if len(sentence.fragments) < 2:
            return None
        # By length, because "I need" says less than "need a table by the window".
        (kept,) = rng.choices(sentence.fragments, [len(fragment) ** 2 for fragment in sentence.fragments])
        return sorted(sentence.root + kept, key=lambda token: token.i)
