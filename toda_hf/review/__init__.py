"""An answer for each conversation: why the customer came, how it ended, and whether to read it.

`review(data)` gives plain rows. Code that needs more takes a `Reviewer`, which holds the models and nothing
of any log, so that threads can share it:

    reviewer = Reviewer(tagger)  # or a folder, a Hub id, or nothing for the bundled model
    findings = reviewer.review_logs(logs)  # or `review_dialogues(dialogues)`
    findings.reviews  # a `Review` for each conversation, in order; `as_row()` is its row of the table
    findings.reasons  # each `Reason` for contact, commonest first, with its key phrases and typical sentence

To see the turns as well, stream them. A `Review` is whole when it is given, except for its `reason`, which
can only be known once every conversation has been read:

    reviews = []
    for dialogue, tags, review in reviewer.stream_logs(logs):  # or `stream_dialogues(dialogues)`
        reviews.append(review)  # `tags` has a `Tag` for each of `dialogue.turns`
    reasons = reviewer.assign_reasons(reviews)  # sets each `review.reason`

Give the reviews of two logs to one `assign_reasons`, and they share their reasons. A tagger without signals
or outcomes is refused with a `TodaError`; `can_review(tagger)` tells beforehand.
"""

import sys
from types import ModuleType

from toda_hf.review.reasons import OTHER, Reason
from toda_hf.review.reviewer import Findings, Reviewed, Reviewer, can_review, review
from toda_hf.review.rows import Prediction, Review

__all__ = [
    "OTHER",
    "Findings",
    "Prediction",
    "Reason",
    "Review",
    "Reviewed",
    "Reviewer",
    "can_review",
    "review",
]


class _CallablePackage(ModuleType):
    """Makes `toda_hf.review(...)` the function, since any import of this package binds that name to it."""

    __call__ = staticmethod(review)


sys.modules[__name__].__class__ = _CallablePackage
