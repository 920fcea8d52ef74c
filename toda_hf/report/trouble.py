"""Marks how each conversation went: its outcome, its reason, and the signs of trouble in its entries."""

from collections import Counter, deque
from collections.abc import Collection, Iterator, Sequence

from toda_hf.data.dialogue import ToolEvent
from toda_hf.data.labels import SYSTEM
from toda_hf.data.words import terms_of
from toda_hf.report.conversations import Conversation, TaggedTurn
from toda_hf.report.marks import (
    ENDED_BADLY,
    OUTCOMES,
    SIGNAL_SIGNS,
    Mark,
    plain_mark,
    reason_mark,
    signal_mark,
)
from toda_hf.review.activity import looping_entries
from toda_hf.review.judging import BAD_OUTCOMES

LOOP = plain_mark(
    "sign", "loop", "Agent loops", "The agent repeats a recent message, or a tool call to the same effect."
)
TOOL_ERROR = plain_mark("sign", "tool-error", "Tool error", "The log marks a tool's answer as an error.")
# These rest on acts, for a model that has no signals.
REPEAT = plain_mark("sign", "repeat", "Repeat", "Someone asks to hear it again, or to start over.")
NEGATION = plain_mark(
    "sign", "negation", "Negation", "A no or a denial, but not one that declines more help."
)
FAILURE = plain_mark("sign", "failure", "Failure", "The agent reports that a search or an action failed.")
ASKED_AGAIN = plain_mark(
    "sign", "asked-again", "Asked again", "The customer makes a recent request again, in much the same words."
)

SUCCEEDED, FAILED = "sys-notify-success", "sys-notify-failure"
NOTICES = {
    name: plain_mark("notice", name, title)
    for name, title in {
        "success": "Reports a success",
        "recovery": "Reports a success after a failure",
        "failure": "Reports a failure last",
        "neither": "Reports neither",
    }.items()
}

NEGATIONS = {"user-negate", "sys-negate", "deny"}
REPEATS = {"repeat", "restart"}
REQUESTS = {"request", "inform"}
CLOSINGS = {"thank_you", "bye"}
REMEMBERED_REQUESTS = 10
MIN_REQUEST_WORDS = 3  # two answers of "two" are not one request
SHARED_WORDS = 0.6  # of the words in either


def can_see_trouble(labels: Collection[str]) -> bool:
    """Return whether any sign of trouble rests on one of these acts and signals."""
    return not {*SIGNAL_SIGNS, *REPEATS, *NEGATIONS, FAILED, *REQUESTS}.isdisjoint(labels)


def mark_trouble(conversation: Conversation, signals: Collection[str]) -> None:
    """Mark a conversation's outcome, reason, signals and signs.

    Acts give the signs only if none of the model's `signals` is one.
    """
    if review := conversation.review:
        conversation.marks += [OUTCOMES[review.outcome], reason_mark(review.reason or "")]
        conversation.marks += [ENDED_BADLY] * (review.outcome in BAD_OUTCOMES)
    else:
        conversation.marks.append(_last_notice(conversation.turns))
    marks = conversation.entry_marks
    for tagged in conversation.turns:
        marks[tagged.at] += map(signal_mark, tagged.signals)
    for at, sign in _signs_in_acts(conversation.turns) if SIGNAL_SIGNS.keys().isdisjoint(signals) else ():
        marks[at].append(sign)
    for at in looping_entries(conversation.dialogue):
        marks[at].append(LOOP)
    for at, entry in enumerate(conversation.dialogue.entries):
        if isinstance(entry, ToolEvent) and entry.failed:
            marks[at].append(TOOL_ERROR)


def spell_signs(conversation: Conversation) -> list[str]:
    """Return a conversation's signs in words, with the most frequent first, as in `Frustration (2)`."""
    counts = Counter(conversation.signs).most_common()
    return [sign.title if times == 1 else f"{sign.title} ({times:,})" for sign, times in counts]


def _last_notice(turns: Sequence[TaggedTurn]) -> Mark:
    """Return what the agent last reported. A turn with both notices counts as a failure."""
    failures = [FAILED in tagged.acts for tagged in turns if {SUCCEEDED, FAILED} & set(tagged.acts)]
    if not failures:
        return NOTICES["neither"]
    return NOTICES["failure" if failures[-1] else "recovery" if any(failures) else "success"]


def _signs_in_acts(turns: Sequence[TaggedTurn]) -> Iterator[tuple[int, Mark]]:
    requests: deque[set[str]] = deque(maxlen=REMEMBERED_REQUESTS)
    offered_more = False
    for tagged in turns:
        acts, is_system = set(tagged.acts), tagged.turn.speaker == SYSTEM
        if acts & REPEATS:
            yield tagged.at, REPEAT
        if acts & NEGATIONS and not acts & CLOSINGS and (is_system or not offered_more):
            yield tagged.at, NEGATION
        if FAILED in acts:
            yield tagged.at, FAILURE
        if is_system:
            offered_more = "reqalts" in acts
        elif acts & REQUESTS:
            words = set(terms_of(tagged.turn.text))
            if len(words) >= MIN_REQUEST_WORDS:
                if any(len(words & old) >= SHARED_WORDS * len(words | old) for old in requests):
                    yield tagged.at, ASKED_AGAIN
                requests.append(words)
