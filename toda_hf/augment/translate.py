"""Translate: each of the user's turns goes into Spanish and back into English."""

import random
from collections.abc import Iterator

from toda_hf.augment.generating import Generator
from toda_hf.augment.rewriting import Rewriting


class Translate(Rewriting):
    """Rewords a turn by a round trip through Spanish, with one model for both ways or one for each."""

    # Marian's Spanish models are published only as pickles, which toda does not load.
    default_models = ("google/flan-t5-base",)

    def rewrites(self, texts: list[str], rng: random.Random) -> Iterator[list[str]]:
        there = Generator(self.models[0], "Translate English to Spanish: ")
        back = Generator(self.models[-1], "Translate Spanish to English: ")
        yield from back(["".join(beams) for beams in there(texts, beams=1)], beams=1)
