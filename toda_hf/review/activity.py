"""What can be counted in a conversation without a model: loops, and how long the customer waited."""

from collections import deque
from datetime import datetime

from toda_hf.data.dialogue import Dialogue, ToolEvent
from toda_hf.data.labels import SYSTEM, USER
from toda_hf.data.words import count_words

RECENT_MESSAGES = 3  # a bot that is stuck may go round two or three prompts
MIN_LOOP_WORDS = 4  # a second "Thank you." is no loop


def looping_entries(dialogue: Dialogue) -> list[int]:
    """Return the positions of the entries in which the agent goes round in a circle.

    Such an entry is a tool call with the name, arguments and result of an earlier one, or a message that
    repeats one of the agent's last three.
    """
    calls: set[tuple[str, str, str | None]] = set()
    messages: deque[list[str]] = deque(maxlen=RECENT_MESSAGES)
    loops = []
    for position, entry in enumerate(dialogue.entries):
        if isinstance(entry, ToolEvent):
            call = (entry.name, entry.arguments, entry.result)
            if call in calls:
                loops.append(position)
            calls.add(call)
        elif entry.speaker == SYSTEM:
            words = entry.text.casefold().split()
            if words in messages and count_words(entry.text) >= MIN_LOOP_WORDS:
                loops.append(position)
            messages.append(words)
    return loops


def reply_seconds(dialogue: Dialogue) -> list[float]:
    """Return each wait from a customer's first unanswered turn to the reply, where both have a time."""
    waits = []
    asked: datetime | None = None
    for turn in dialogue.turns:
        if turn.speaker == USER:
            asked = asked or turn.time
            continue
        if asked and turn.time and turn.time >= asked:
            waits.append((turn.time - asked).total_seconds())
        asked = None
    return waits
