"""Finds the key phrases and the typical sentence of a group of conversations."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import lru_cache
from math import sqrt

import numpy as np

from toda_hf.review.reasons.topics import tokens_of, topic_of, units, wording

CLAUSE = re.compile(r"[^\W\d_]+(?:[ '-][^\W\d_]+)*")
CONJUNCTION = re.compile(r"\b(?:and|or|but|so|because)\b")
MAX_PHRASES, MAX_PHRASE_WORDS, MAX_PHRASE_CHARACTERS = 3, 3, 40
MAX_CANDIDATES = 200
MIN_WORD_WEIGHT = 0.3  # a phrase starts and ends with a word that has a subject, unlike "my" or "please"
SEVERAL_WORDS = 1.5  # how much more a phrase is worth than a word that is as common
MIN_WORTH = 0.15  # of a further phrase, against the first
SAME_MEANING = 0.75
EXAMPLE_WORDS = 20  # a longer example loses by its length


def key_phrases(needs: Sequence[str], direction: np.ndarray) -> tuple[str, ...]:
    """Return up to three phrases that are common in the needs and point in the group's direction."""
    counts = Counter(phrase for need in needs for phrase in dict.fromkeys(_phrases(need)))
    # What only one customer says is no name for a group.
    least = 2 if len(needs) > 2 and max(counts.values(), default=0) > 1 else 1
    worth = {
        phrase: sqrt(count) * (SEVERAL_WORDS if " " in phrase else 1) * float(_meaning(phrase) @ direction)
        for phrase, count in counts.most_common(MAX_CANDIDATES)
        if count >= least
    }
    chosen: list[str] = []
    for phrase in sorted(worth, key=lambda phrase: (-worth[phrase], phrase)):
        if len(chosen) == MAX_PHRASES or (chosen and worth[phrase] < MIN_WORTH * worth[chosen[0]]):
            break
        if not any(_says_the_same(phrase, earlier) for earlier in chosen):
            chosen.append(phrase)
    return tuple(chosen)


def typical_need(needs: Sequence[str], direction: np.ndarray) -> str:
    """Return the need that points most in the group's direction, a short one rather than a long one."""

    def worth(need: str) -> float:
        brevity = min(1, EXAMPLE_WORDS / max(len(need.split()), 1))
        return float(_meaning(need) @ direction) * brevity**0.25

    return max(needs, key=worth)


def _phrases(need: str) -> Iterator[str]:
    for clause in CLAUSE.findall(CONJUNCTION.sub(",", wording(need).lower())):
        words = clause.split()
        ends = [at for at, word in enumerate(words) if _weight(word) >= MIN_WORD_WEIGHT]
        for number, first in enumerate(ends):
            for last in ends[number : number + MAX_PHRASE_WORDS]:
                phrase = " ".join(words[first : last + 1])
                if last - first < MAX_PHRASE_WORDS and len(phrase) <= MAX_PHRASE_CHARACTERS:
                    yield phrase


def _says_the_same(phrase: str, other: str) -> bool:
    return bool(_stems(phrase) & _stems(other)) or _meaning(phrase) @ _meaning(other) > SAME_MEANING


def _stems(phrase: str) -> set[str]:
    words = (word for word in phrase.split() if _weight(word) >= MIN_WORD_WEIGHT)
    return {word.partition("'")[0].removesuffix("s") for word in words}


@lru_cache(maxsize=20_000)
def _weight(word: str) -> float:
    return float(np.linalg.norm(topic_of(tokens_of(word.partition("'")[0]))))


def _meaning(text: str) -> np.ndarray:
    return units(topic_of(tokens_of(text)))
