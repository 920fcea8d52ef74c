"""Finds what a customer came for: as a topic to group by, and in their own words."""

import re
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from toda_hf.data.dialogue import Turn
from toda_hf.data.labels import USER
from toda_hf.data.words import count_words
from toda_hf.models.decoding import Tag
from toda_hf.models.pieces import BREAK
from toda_hf.review.excerpts import excerpt
from toda_hf.review.reasons.topics import MAX_CHARACTERS, Topics, units

SENTENCE_END = re.compile(rf"(?<=[.!?])\s+|{BREAK}")
FADING_TOKENS = 80  # the need comes early: after so many of the customer's tokens, a word counts a quarter
STATING_LABELS = ("problem", "request", "inform")
COURTESY_WEIGHT = 0.2  # of a turn that has none of those
MIN_WORDS = 3
SECOND_SENTENCE = 0.6  # a second sentence is quoted if it says this much of what the best one does


class Need(NamedTuple):
    """What a customer came for.

    Attributes:
        words: The one or two sentences in which they say it, or "" if they never do.
        topic: A vector of length 1 for the subject, or of zeros if the customer names none.
    """

    words: str
    topic: np.ndarray


class _Passage(NamedTuple):
    text: str
    tokens: list[int]
    weight: float
    is_customers: bool


def need_of(turns: Sequence[Turn], tags: Sequence[Tag], topics: Topics) -> Need:
    """Return what the customer came for. Turns that state a problem, a question or a fact count most."""
    passages = _passages(turns, tags, topics)
    sentences = [own for own in passages if own.is_customers and own.tokens]
    if not sentences:
        return Need("", topics.topic_of([], []))
    topic = units(topics.topic_of([own.tokens for own in passages], [own.weight for own in passages]))
    sentences = [own for own in sentences if count_words(own.text) >= MIN_WORDS] or sentences
    says = np.array([topics.topic_of([own.tokens], [own.weight]) @ topic for own in sentences])
    best = [at for at in np.argsort(-says, kind="stable")[:2] if says[at] >= SECOND_SENTENCE * says.max()]
    return Need(excerpt(" ".join(dict.fromkeys(sentences[at].text for at in sorted(best)))), topic)


def _passages(turns: Sequence[Turn], tags: Sequence[Tag], topics: Topics) -> list[_Passage]:
    """Return the customer's first sentences and the agent's replies, which often restate the need."""
    passages: list[_Passage] = []
    read = said = 0
    for turn, tag in zip(turns, tags, strict=True):
        is_customers = turn.speaker == USER
        if not (is_customers or passages):
            continue  # an opening menu names every need
        scores = (tag["scores"] or {}) | (tag.get("signal_scores") or {})
        weight = max(COURTESY_WEIGHT, *(scores.get(label, 0.0) for label in STATING_LABELS))
        weight *= 1 - scores.get("identity-check", 0.0)  # an email address is asked for whatever the need
        for text in SENTENCE_END.split(turn.text[:MAX_CHARACTERS]) if is_customers else [turn.text]:
            tokens = topics.tokens_of(text)
            fading = (FADING_TOKENS / (FADING_TOKENS + said)) ** 2
            passages.append(_Passage(text, tokens, weight * fading, is_customers))
            read, said = read + len(tokens), said + len(tokens) * is_customers
        if read > topics.most_tokens and said:
            break
    return passages
