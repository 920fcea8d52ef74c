"""Finds the key phrases and the typical sentence of a group of conversations."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import sqrt

import numpy as np
import regex

from toda_hf.data.words import count_words
from toda_hf.review.reasons.topics import Topics, wording

CLAUSE = regex.compile(r"\p{L}[\p{L}\p{M}]*(?:[ '-]\p{L}[\p{L}\p{M}]*)*")
CONJUNCTION = re.compile(r"\b(?:and|or|but|so|because)\b")
MAX_PHRASES, MAX_PHRASE_WORDS, MAX_PHRASE_CHARACTERS = 3, 3, 40
MAX_CANDIDATES = 200
SEVERAL_WORDS = 1.5  # how much more a phrase is worth than a word that is as common
MIN_WORTH = 0.15  # of a further phrase, against the first
SAME_MEANING = 0.75
EXAMPLE_WORDS = 20  # a longer example loses by its length


def key_phrases(needs: Sequence[str], direction: np.ndarray, topics: Topics) -> tuple[str, ...]:
    """Return up to three phrases that are common in the needs and point in the group's direction."""
    counts = Counter(phrase for need in needs for phrase in dict.fromkeys(_phrases(need, topics)))
    candidates = counts.most_common(MAX_CANDIDATES)

    def worth_of(least: int) -> dict[str, float]:
        return {
            phrase: sqrt(count) * (SEVERAL_WORDS if count_words(phrase) > 1 else 1) * likeness
            for phrase, count in candidates
            if count >= least
            and (likeness := float(topics.meaning(phrase) @ direction)) >= topics.min_phrase_likeness
        }

    # What only one customer says names a group only if nothing else does.
    worth = worth_of(2 if len(needs) > 2 else 1) or worth_of(1)
    chosen: list[str] = []
    for phrase in sorted(worth, key=lambda phrase: (-worth[phrase], phrase)):
        if len(chosen) == MAX_PHRASES or (chosen and worth[phrase] < MIN_WORTH * worth[chosen[0]]):
            break
        if not any(_says_the_same(phrase, earlier, topics) for earlier in chosen):
            chosen.append(phrase)
    return tuple(chosen)


def typical_need(needs: Sequence[str], direction: np.ndarray, topics: Topics) -> str:
    """Return the need that points most in the group's direction, a short one rather than a long one."""

    def worth(need: str) -> float:
        brevity = min(1, EXAMPLE_WORDS / max(count_words(need), 1))
        return float(topics.meaning(need) @ direction) * brevity**0.25

    return max(needs, key=worth)


def _phrases(need: str, topics: Topics) -> Iterator[str]:
    """Give the runs of a few words that start and end with a word that has a subject."""
    for clause in CLAUSE.findall(CONJUNCTION.sub(",", wording(need).lower())):
        words = _subject_words(clause, topics)
        for number, (first, start, _) in enumerate(words):
            for last, _, end in words[number : number + MAX_PHRASE_WORDS]:
                if last - first < MAX_PHRASE_WORDS and end - start <= MAX_PHRASE_CHARACTERS:
                    yield clause[start:end]


def _subject_words(clause: str, topics: Topics) -> list[tuple[int, int, int]]:
    """Return the number, the start and the end of each word that has a subject."""
    return [
        (number, start, end)
        for number, (start, end) in enumerate(topics.words_in(clause))
        if topics.weight_of(clause[start:end]) >= topics.min_word_weight
    ]


def _says_the_same(phrase: str, other: str, topics: Topics) -> bool:
    shares_word = not _stems(phrase, topics).isdisjoint(_stems(other, topics))
    return shares_word or topics.meaning(phrase) @ topics.meaning(other) > SAME_MEANING


def _stems(phrase: str, topics: Topics) -> set[str]:
    words = (phrase[start:end] for _, start, end in _subject_words(phrase, topics))
    return {word.partition("'")[0].removesuffix("s") for word in words}
