"""Translate: into Spanish, and back."""

import random
from collections.abc import Iterator

from toda_hf.augment.generating import Generator
from toda_hf.augment.rewriting import Rewriting


class Translate(Rewriting):
    default_models = ("Helsinki-NLP/opus-mt-en-es", "Helsinki-NLP/opus-mt-es-en")

    def rewrites(self, texts: list[str], rng: random.Random) -> Iterator[list[str]]:
        there = Generator(self.models[0], "Translate English to Spanish: ")
        back = Generator(self.models[-1], "Translate Spanish to English: ")
        yield from back(["".join(beams) for beams in there(texts, beams=1)], beams=1)
