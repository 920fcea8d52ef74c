"""Reasons for contact: sorts what customers came for into named groups."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from math import isqrt

import numpy as np

from toda_hf.review.reasons.own_list import OTHER


@dataclass(frozen=True, slots=True)
class Reason:
    """A reason for contact.

    Attributes:
        name: What the reviews call it: the user's own name for it, its first key phrases, or `other`.
        phrases: The phrases that set its conversations apart, the most telling first.
        example: What a typical customer of it said.
        count: How many conversations have it.
    """

    name: str
    phrases: tuple[str, ...]
    example: str
    count: int


def sort_needs(needs: Sequence[str], own: Mapping[str, str] | None = None) -> tuple[list[str], list[Reason]]:
    """Return the name of each need's reason, and the reasons, commonest first and with `other` last."""
    from sklearn.cluster import KMeans
    from sklearn.feature_extraction.text import TfidfVectorizer

    names, reasons = [OTHER] * len(needs), []
    words = TfidfVectorizer(stop_words="english")
    if len({tuple(words.build_analyzer()(need)) for need in needs}) > 2 or own:
        described = [f"{name} {description}" for name, description in (own or {}).items()]
        vectors = words.fit([*needs, *described, OTHER + "s0"]).transform([*needs, ""])[:-1]
        if own:
            centres = words.transform(described).toarray()
        else:
            centres = KMeans(max(2, isqrt(len(needs) // 2)), random_state=0).fit(vectors).cluster_centers_
        likeness = np.asarray(vectors @ centres.T)
        for group, centre in enumerate(centres):
            members = np.flatnonzero((likeness.argmax(1) == group) & (likeness[:, group] > 0))
            if len(members):
                phrases = tuple(words.get_feature_names_out()[np.argsort(-centre)[:3]].tolist())
                name = list(own)[group] if own else ", ".join(phrases)
                reasons.append(Reason(name, phrases, needs[likeness[:, group].argmax()], len(members)))
                for member in members:
                    names[member] = name
    reasons.sort(key=lambda reason: -reason.count)
    return names, reasons + [Reason(OTHER, (), "", names.count(OTHER))] * (OTHER in names)
