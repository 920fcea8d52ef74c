"""Signs that a conversation is going wrong, and how it came out."""

import re
from collections import deque
from collections.abc import Mapping, Sequence
from typing import Any

from toda_hf.data.labels import SYSTEM

Turns = Sequence[Mapping[str, Any]]

SUCCESS, FAILURE = "sys-notify-success", "sys-notify-failure"
SIGNS = {
    "repeat": "someone asks to hear it again or to start over, or the system says again what it just said",
    "negation": "a no or a denial, but not one that declines more help",
    "failure": "the system reports that a search or an action failed",
    "asked again": "the user makes a recent request again, in much the same words",
}
OUTCOMES = ("success", "success after a failure", "failure", "neither")

NEGATIONS = {"user-negate", "sys-negate", "deny"}
CLOSINGS = {"thank_you", "bye"}
REMEMBERED_REQUESTS = 10
MIN_REQUEST_WORDS = 3  # two answers of "two" are not one request
SHARED_WORDS = 0.6  # of the words in either


def outcome(turns: Turns) -> str:
    """By the system's last notice. A turn with both failed at one thing, so it counts as a failure."""
    notices = [FAILURE in turn["acts"] for turn in turns if {SUCCESS, FAILURE} & set(turn["acts"])]
    if not notices:
        return "neither"
    return "failure" if notices[-1] else "success after a failure" if any(notices) else "success"


def signs(turns: Turns) -> list[list[str]]:
    """Each turn's."""
    found = []
    requests: deque[set[str]] = deque(maxlen=REMEMBERED_REQUESTS)
    system_words: list[str] = []
    offered_more = False
    for turn in turns:
        acts, words = set(turn["acts"]), re.findall(r"\w+", turn["text"].casefold())
        is_system = turn["speaker"] == SYSTEM
        is_request = not is_system and acts & {"request", "inform"} and len(words) >= MIN_REQUEST_WORDS
        own = set(words)
        shown = {
            "repeat": acts & {"repeat", "restart"} or (is_system and words and words == system_words),
            "negation": acts & NEGATIONS and not acts & CLOSINGS and (is_system or not offered_more),
            "failure": FAILURE in acts,
            "asked again": is_request
            and any(len(own & old) >= SHARED_WORDS * len(own | old) for old in requests),
        }
        found.append([sign for sign in SIGNS if shown[sign]])
        if is_request:
            requests.append(own)
        if is_system:
            system_words, offered_more = words, "reqalts" in acts
    return found
