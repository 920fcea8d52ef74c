"""Reasons for contact: sorts what customers came for into named groups."""

import warnings
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from toda_hf.data.errors import TodaError
from toda_hf.data.languages import ENGLISH
from toda_hf.review.reasons.english import EnglishTopics
from toda_hf.review.reasons.naming import key_phrases, typical_need
from toda_hf.review.reasons.needs import Need
from toda_hf.review.reasons.own_list import OTHER
from toda_hf.review.reasons.sorting import NO_GROUP, nearest_reasons
from toda_hf.review.reasons.topics import Topics, units

MAX_READ = 300  # of a group's needs, to describe it


@dataclass(frozen=True, slots=True)
class Reason:
    """A reason for contact.

    Attributes:
        name: What the reviews call it: the user's own name for it, its key phrases, or `other`.
        phrases: The phrases that set its conversations apart, the most telling first.
        example: What a typical customer of it said.
        count: How many conversations have it.
    """

    name: str
    phrases: tuple[str, ...]
    example: str
    count: int


def topics_for(languages: Collection[str]) -> Topics:
    """Return the topics that suit a tagger of these languages. Those for English need no download."""
    if set(languages) <= {ENGLISH}:
        return EnglishTopics()
    from toda_hf.review.reasons.multilingual import load_multilingual_topics

    try:
        return load_multilingual_topics()
    except TodaError as error:
        warnings.warn(f"The reasons for contact will be right for English only. {error}", stacklevel=2)
        return EnglishTopics()


def sort_needs(
    needs: Sequence[Need], topics: Topics, own: Mapping[str, str] | None = None
) -> tuple[list[str], list[Reason]]:
    """Return the name of each need's reason, and the reasons, commonest first and with `other` last.

    Args:
        needs: What the customer of each conversation came for.
        topics: What gave the needs their vectors.
        own: The reasons to sort into, as descriptions by name. Without them, the reasons are found.
    """
    names = [OTHER] * len(needs)
    reasons: list[Reason] = []
    stated = [at for at, need in enumerate(needs) if need.words and need.topic.any()]
    stated.sort(key=lambda at: (needs[at].topic.tobytes(), needs[at].words))  # whatever the log's order
    if stated:
        vectors = np.stack([needs[at].topic for at in stated])
        groups = nearest_reasons(vectors, own, topics) if own else _found_groups(vectors)
        usual = vectors.sum(0) / (len(vectors) + 2)  # less than the mean, or a sole group would point nowhere
        for group in np.unique(groups[groups != NO_GROUP]):
            members = np.flatnonzero(groups == group)
            words = [needs[stated[member]].words for member in members[:MAX_READ]]
            direction = units(vectors[members].mean(0) - usual)
            phrases = key_phrases(words, direction, topics)
            name = list(own)[group] if own else _unused(", ".join(phrases), reasons)
            if name:
                reasons.append(Reason(name, phrases, typical_need(words, direction, topics), len(members)))
                for member in members:
                    names[stated[member]] = name
    reasons.sort(key=lambda reason: (-reason.count, reason.name))
    return names, reasons + [Reason(OTHER, (), "", names.count(OTHER))] * (OTHER in names)


def _found_groups(topics: np.ndarray) -> np.ndarray:
    from toda_hf.review.reasons.grouping import find_groups  # SciPy takes half a second to import

    return find_groups(topics)


def _unused(name: str, reasons: Sequence[Reason]) -> str:
    """Return the name, with a number after it if it is taken."""
    taken = {OTHER, *(reason.name for reason in reasons)}
    choices = (name, *(f"{name} ({number})" for number in range(2, len(taken) + 2)))
    return next(choice for choice in choices if choice not in taken)
