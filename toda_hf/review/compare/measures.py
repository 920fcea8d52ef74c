"""What is compared: each measure takes one number from a review."""

import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Literal

from toda_hf.data.errors import TodaError
from toda_hf.data.labels import OUTCOMES
from toda_hf.data.names import plain
from toda_hf.logs.fields import field_number, field_text, find_field
from toda_hf.logs.log import listing
from toda_hf.review.rows import Review

USUAL_FIELDS = ("reward", "success", "passed", "score", "rating", "csat", "nps", "satisfaction")
MAX_LABELS = 20

ValueOf = Callable[[Review], float | None]


@dataclass(frozen=True, slots=True)
class Measure:
    """Something that can be said of a group of conversations.

    Attributes:
        topic: `outcome`, `signal`, `activity`, `time`, `reason`, `prediction`, or `field` for the log's own.
        name: Such as `resolved`, `apology` or `turns`.
        kind: Whether a group gets the `share` of its conversations that have it, or their `mean` or `median`.
        value_of: Gives a conversation's number, which for a share is 0 or 1, or None if it has none.
    """

    topic: str
    name: str
    kind: Literal["share", "mean", "median"]
    value_of: ValueOf = field(compare=False, repr=False)


def usual_measures(reviews: Sequence[Review], fields: Sequence[str] = ()) -> list[Measure]:
    """Return the measures that say something of these reviews. One that is 0 or missing in all is left out.

    Args:
        reviews: Those of every group.
        fields: The log's own fields to measure, beside any with a usual name such as `reward` or `csat`.
    """
    named = [find_field((review.fields for review in reviews), name) for name in fields]
    own = dict.fromkeys(name for review in reviews for name in review.fields)
    usual = [name for name in own if plain(name) in USUAL_FIELDS and name not in named]
    signals = dict.fromkeys(signal for review in reviews for signal in review.signals)
    reasons = Counter(review.reason for review in reviews if review.reason)
    measures = [
        *(measure for name in named for measure in _of_field(reviews, name, is_named=True)),
        *(measure for name in usual for measure in _of_field(reviews, name, is_named=False)),
        *_of_predictions(reviews),
        *(Measure("outcome", name, "share", _has(attrgetter("outcome"), name)) for name in OUTCOMES),
        *(Measure("signal", name, "share", _gives(name)) for name in signals),
        Measure("activity", "turns", "mean", attrgetter("turns")),
        Measure("activity", "tool calls", "mean", attrgetter("tool_calls")),
        Measure("activity", "tool error", "share", lambda review: review.tool_errors > 0),
        Measure("activity", "loop", "share", lambda review: review.loops > 0),
        Measure("time", "seconds to first reply", "median", attrgetter("first_reply_seconds")),
        Measure("time", "seconds to a reply", "median", attrgetter("median_reply_seconds")),
        Measure("time", "seconds in all", "median", attrgetter("duration_seconds")),
        *(
            Measure("reason", name, "share", _has(attrgetter("reason"), name))
            for name, _ in reasons.most_common()
        ),
    ]
    return [own for own in measures if own.topic == "field" or any(map(own.value_of, reviews))]


def _has(label_of: Callable[[Review], object], label: str) -> ValueOf:
    return lambda review: found == label if (found := label_of(review)) else None


def _gives(signal: str) -> ValueOf:
    return lambda review: review.signals.get(signal, 0) > 0


def _of_field(reviews: Sequence[Review], name: str, is_named: bool) -> Iterator[Measure]:
    """Give a share for a field of 0 and 1, a mean for other numbers, and a share of each label for text."""

    def label_of(review: Review) -> str:
        return field_text(review.fields.get(name)).casefold()

    numbers = {label: field_number(label) for label in sorted(set(map(label_of, reviews)) - {""})}
    words = [label for label, number in numbers.items() if number is None]
    if len(words) * 2 < len(numbers):
        if words:
            warnings.warn(f"In {name!r}, passed over what is no number: {listing(words)}.", stacklevel=3)
        is_share = set(numbers.values()) <= {0, 1, None}
        yield Measure("field", name, "share" if is_share else "mean", lambda own: numbers.get(label_of(own)))
    elif len(numbers) <= MAX_LABELS:
        yield from (Measure("field", f"{name}: {label}", "share", _has(label_of, label)) for label in numbers)
    elif is_named:
        raise TodaError(
            f"Cannot measure {name!r}, which holds neither numbers nor at most {MAX_LABELS} labels."
        )


def _of_predictions(reviews: Sequence[Review]) -> Iterator[Measure]:
    def label_of(review: Review) -> object:
        return review.prediction and review.prediction.value

    if first := next((review.prediction for review in reviews if review.prediction), None):
        name = f"predicted {first.column}"
        for label in first.scores or ():
            yield Measure("prediction", f"{name}: {label}", "share", _has(label_of, label))
        if not first.scores:
            yield Measure("prediction", name, "mean", lambda review: field_number(label_of(review)))
