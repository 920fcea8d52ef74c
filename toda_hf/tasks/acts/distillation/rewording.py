"""Makes new text of a training dialogue. That may change what it means, so only a teacher can label it."""

import random
import re
from typing import Any

import torch
from torch.nn.functional import normalize

from toda_hf.models.modeling_tagger import EncoderTagger
from toda_hf.models.pieces import BREAK
from toda_hf.tasks.acts.examples import Example, WeightedTurn

WORD = re.compile(r"[A-Za-z]+")
COMMON_WORDS = 16_000  # vocabularies run from frequent words to rare ones
NEIGHBOURS = 12
SPLIT_CHANCE = 0.7  # for a dialogue: people send a sentence at a time more often than corpora do
SWAP_CHANCE, DROP_CHANCE = 0.17, 0.04  # for each word
SPLICE_CHANCE = 0.15  # for each turn


class Rewording:
    """Cuts a dialogue into sentences, splices its turns, and swaps words for those of like meaning.

    Args:
        chance: The share of dialogues to change.
        teacher: Its embeddings tell which words are alike.
    """

    def __init__(self, chance: float, teacher: EncoderTagger[Any]) -> None:
        self.chance = chance
        vocabulary = teacher.tokenizer.get_vocab()
        words = sorted(filter(WORD.fullmatch, vocabulary), key=vocabulary.__getitem__)[:COMMON_WORDS]
        table = teacher.get_input_embeddings().weight.detach()[[vocabulary[word] for word in words]]
        table = normalize(table - table.mean(0))
        count = min(NEIGHBOURS + 1, len(words))
        nearest = torch.cat([(rows @ table.T).topk(count).indices for rows in table.split(1000)])
        self.alike = {
            word: [words[at] for at in own] for word, own in zip(words, nearest.tolist(), strict=True)
        }

    def __call__(self, dialogue: Example, rng: random.Random) -> Example:
        if rng.random() >= self.chance or any(turn.original for turn in dialogue):
            return dialogue
        is_split = rng.random() < SPLIT_CHANCE
        said = [
            (turn.speaker, text)
            for turn in dialogue
            for text in (BREAK.split(turn.text) if is_split else [turn.text])
            if text.strip()
        ]
        turns = []
        for speaker, text in said:
            if rng.random() < SPLICE_CHANCE:
                text = _splice(text, rng.choice(said)[1], rng)
            changed = WORD.sub(lambda word: self._reword(word[0], rng), text).strip()
            turns.append(WeightedTurn(speaker, changed or text))
        return turns or dialogue

    def _reword(self, word: str, rng: random.Random) -> str:
        draw = rng.random()
        if draw >= SWAP_CHANCE + DROP_CHANCE:
            return word
        return "" if draw < DROP_CHANCE else rng.choice(self.alike.get(word.lower(), [word]))


def _splice(first: str, second: str, rng: random.Random) -> str:
    start, end = first.split(), second.split()
    return " ".join(start[: rng.randint(1, len(start))] + end[rng.randint(0, len(end)) :])
