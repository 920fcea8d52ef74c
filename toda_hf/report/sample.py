"""Chooses the transcripts of a log that is too large for a browser to hold whole."""

import random
from bisect import bisect_right
from collections.abc import Sequence
from itertools import accumulate

from toda_hf.data.dialogue import ToolEvent, Turn
from toda_hf.report.conversations import Conversation

MAX_ENTRIES = 150_000
MAX_CHARACTERS = 30_000_000
MAX_TOOL_CHARACTERS = 2_000  # of a call's arguments, and of its result
TROUBLED_SHARE = 0.25  # of a sample


def sample(ranked: Sequence[Conversation]) -> list[tuple[Conversation, int]]:
    """Return the conversations that the page holds, in their order, each with how many entries it keeps.

    If all do not fit, the most troubled take a quarter of the room, and the rest are drawn at random.
    Only a conversation that alone is too large for the page is cut short.
    """
    sizes = [[_size(entry) for entry in one.dialogue.entries] for one in ranked]
    kept: dict[int, int] = {}
    entries = characters = 0
    shuffled = random.Random(0).sample(range(len(ranked)), len(ranked))
    for order, share in ((range(len(ranked)), TROUBLED_SHARE), (shuffled, 1)):
        for number in (number for number in order if number not in kept):
            own = sizes[number] if kept else _start_that_fits(sizes[number])
            room = max((entries + len(own)) / MAX_ENTRIES, (characters + sum(own)) / MAX_CHARACTERS)
            if kept and room > share:
                continue
            kept[number], entries, characters = len(own), entries + len(own), characters + sum(own)
    return [(ranked[number], kept[number]) for number in sorted(kept)]


def _size(entry: Turn | ToolEvent) -> int:
    if isinstance(entry, Turn):
        return len(entry.text)
    return sum(min(len(part), MAX_TOOL_CHARACTERS) for part in (entry.arguments, entry.result or ""))


def _start_that_fits(sizes: list[int]) -> list[int]:
    return sizes[: bisect_right(list(accumulate(sizes[:MAX_ENTRIES])), MAX_CHARACTERS)]
