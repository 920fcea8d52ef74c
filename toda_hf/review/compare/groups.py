"""Splits reviews into groups, by a field or by when their conversations began."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from datetime import datetime, timedelta

from toda_hf.data.errors import TodaError
from toda_hf.logs.fields import field_text, find_field
from toda_hf.review.rows import Review

NO_VALUE = "(none)"
ANSWERS = ("reason", "outcome")  # what a review itself says, and a log can be split by

Groups = dict[str, list[Review]]

PERIODS: dict[str, Callable[[datetime], str]] = {
    "day": lambda time: time.date().isoformat(),
    "week": lambda time: (time.date() - timedelta(time.weekday())).isoformat(),  # its Monday
    "month": lambda time: time.date().isoformat()[:7],
}


def group_by_field(reviews: Sequence[Review], name: str) -> Groups:
    """Return the reviews under each value of a field, in order. Those without one come last, as `(none)`.

    Values that differ only in letter case or in the spaces around them are one group.

    Args:
        reviews: The reviews to split.
        name: One of the conversations' own fields or else, from their reviews, `reason` or `outcome`.
    """
    field = find_field((review.fields for review in reviews), name, ANSWERS)
    is_own = any(field in review.fields for review in reviews)
    spellings: dict[str, str] = {}
    groups: Groups = defaultdict(list)
    for review in reviews:
        value = field_text(review.fields.get(field) if is_own else getattr(review, field)) or NO_VALUE
        groups[spellings.setdefault(value.casefold(), value)].append(review)
    return {value: groups[value] for value in sorted(groups, key=_natural_order)}


def group_by_period(reviews: Sequence[Review], period: str) -> Groups:
    """Return the reviews of each `day`, `week` or `month`, earliest first. One without a time is left out.

    A week is named by the date of its Monday. A period without a conversation has no group.
    """
    if period not in PERIODS:
        raise TodaError(f"The period should be one of {', '.join(PERIODS)}, not {period!r}.")
    groups: Groups = defaultdict(list)
    for review in reviews:
        if review.started:
            groups[PERIODS[period](review.started)].append(review)
    return dict(sorted(groups.items()))


def _natural_order(value: str) -> tuple[bool, list[str]]:
    """Return a key that sorts numbers by their value, so `v9` comes before `v10`."""
    parts = re.split(r"(\d+)", value.casefold())
    return value == NO_VALUE, [part.zfill(20) if part.isdecimal() else part for part in parts]
