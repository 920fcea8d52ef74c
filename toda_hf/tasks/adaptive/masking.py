"""The three objectives, each of which hides 15% of a block's tokens."""

import random
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import cast

from transformers import PreTrainedTokenizerBase

from toda_hf.models.encoding import IGNORED

RATE = 0.15
MAX_SPAN = 5
SENTINELS = 100  # T5 has this many

Pair = tuple[list[int], list[int]]  # the input and its labels


def choose_spans(
    block: Sequence[int], special: Collection[int], max_span: int | None, rng: random.Random
) -> list[list[int]]:
    """Return the runs of positions to hide: spans that never touch or, without `max_span`, lone tokens."""
    free = {at for at, token in enumerate(block) if token not in special}
    left = int(RATE * len(free) + rng.random())  # rounded at random, so that short blocks keep the rate
    starts = rng.sample(sorted(free), len(free))
    if max_span is None:
        return [[at] for at in sorted(starts[:left])]
    spans = []
    while left and free:
        size = min(rng.randint(1, max_span), left)
        start = next((at for at in starts if free.issuperset(range(at, at + size))), None)
        if start is not None:
            spans.append(list(range(start, start + size)))
            free -= set(range(start - 1, start + size + 1))
            left -= size
    return sorted(spans)


@dataclass
class Masking:
    """Hides tokens as BERT does: of ten, eight become the mask, one becomes another token, and one stays."""

    tokenizer: PreTrainedTokenizerBase
    max_span: int | None

    def __post_init__(self) -> None:
        self._special = set(self.tokenizer.all_special_ids)
        self._ordinary = sorted(set(range(len(self.tokenizer))) - self._special)

    def __call__(self, block: list[int], rng: random.Random) -> Pair:
        ids, labels = list(block), [IGNORED] * len(block)
        for span in choose_spans(block, self._special, self.max_span, rng):
            draw = rng.random()  # for the whole span, as in SpanBERT
            for at in span:
                labels[at] = block[at]
                if draw < 0.9:
                    ids[at] = self.tokenizer.mask_token_id if draw < 0.8 else rng.choice(self._ordinary)
        return ids, labels


@dataclass
class Corruption:
    """Hides spans as T5 does: a sentinel stands for each, and the target lists each sentinel and its span."""

    tokenizer: PreTrainedTokenizerBase

    def __post_init__(self) -> None:
        self._special = set(self.tokenizer.all_special_ids)
        names = [f"<extra_id_{number}>" for number in range(SENTINELS)]
        self._sentinels = cast(list[int], self.tokenizer.convert_tokens_to_ids(names))

    def __call__(self, block: list[int], rng: random.Random) -> Pair:
        spans = choose_spans(block, self._special, MAX_SPAN, rng)
        owner = {at: sentinel for sentinel, span in zip(self._sentinels, spans, strict=False) for at in span}
        ids: list[int] = []
        target: list[int] = []
        for sentinel, run in groupby(range(len(block)), owner.get):
            tokens = [block[at] for at in run]
            ids += tokens if sentinel is None else [sentinel]
            target += [] if sentinel is None else [sentinel, *tokens]
        return ids, [*target, self.tokenizer.eos_token_id]
