"""Shows reviews and their reasons for contact in a terminal."""

from collections import defaultdict
from collections.abc import Sequence
from heapq import nlargest
from statistics import fmean

from toda_hf.review.reasons import Reason
from toda_hf.review.rows import Review
from toda_hf.terminal import print_table

MAX_SHOWN = 30


def show_reviews(reviews: Sequence[Review]) -> None:
    """Print the conversations that most need reading: by an own outcome if it is a number, or by trouble."""
    worst = nlargest(MAX_SHOWN, reviews, key=_badness)
    prediction, order = worst[0].prediction, "the most troubled"
    if prediction and not prediction.scores:
        order = f"the lowest predicted {prediction.column}"
    title = f"Conversations, {order} first"
    if len(worst) < len(reviews):
        title = f"{len(worst)} of {len(reviews):,} conversations, {order} first (-o writes all)"
    numbers = ["trouble", "frustration"]
    if prediction:
        numbers.append(f"predicted {prediction.column}")
    header = ["dialogue", "reason", "outcome", "shown by", *numbers]
    print_table(header, [map(_cells, worst)], title, len(numbers))


def show_reasons(reasons: Sequence[Reason], reviews: Sequence[Review]) -> None:
    """Print each reason for contact with a typical sentence, its count and its mean trouble."""
    troubles = defaultdict(list)
    for review in reviews:
        troubles[review.reason].append(review.trouble)
    rows = [
        (reason.name, reason.example, f"{reason.count:,}", f"{fmean(troubles[reason.name]):.2f}")
        for reason in reasons
    ]
    print_table(["reason", "for example", "conversations", "trouble"], [rows], "Reasons for contact", 2)


def _badness(review: Review) -> float:
    predicted = review.prediction and review.prediction.value
    return -predicted if isinstance(predicted, float) else review.trouble


def _cells(review: Review) -> list[str]:
    name = f"{review.source}: {review.id}" if review.source else review.id
    values: list[str | float] = [review.trouble, review.frustration]
    if review.prediction:
        values.append(review.prediction.value)
    shown = [value if isinstance(value, str) else f"{value:.2f}" for value in values]
    return [name, review.reason or "", review.outcome, review.evidence_text, *shown]
