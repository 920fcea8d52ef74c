"""Paraphrase: a sequence-to-sequence model rewords each of the user's turns."""

import random
from collections.abc import Iterator

from toda_hf.augment.generating import Generator
from toda_hf.augment.rewriting import Rewriting

BEAMS = 4


class Paraphrase(Rewriting):
    """Rewords a turn as the longest of a model's paraphrases that keeps its labels true."""

    default_models = ("tuner007/pegasus_paraphrase",)

    def rewrites(self, texts: list[str], rng: random.Random) -> Iterator[list[str]]:
        generate = Generator(self.models[0], "Write a sentence with the same meaning in other words: ")
        for beams in generate(texts, BEAMS):
            yield sorted(beams, key=len, reverse=True)
