"""Finds the messages that an export holds more than once, as overlapping pages and webhooks do."""

import sqlite3
from collections.abc import Iterable
from contextlib import closing
from dataclasses import replace

from toda_hf.logs.named.message import Message
from toda_hf.logs.replay import Replay

REPEATED = "repeated message(s)"
EDITED = "earlier version(s) of edited or deleted messages"


def counted_once(messages: Iterable[Message]) -> Iterable[Message]:
    """Return the messages, which can be gone through many times, with the copies marked as left out."""
    repeats = _repeats_in(messages)
    return Replay(lambda: (_without(own, repeats.get(at)) for at, own in enumerate(messages)))


def _without(message: Message, reason: str | None) -> Message:
    if reason is None:
        return message
    return replace(message, tools=(), left_out=reason if message.text or message.left_out else "")


def _repeats_in(messages: Iterable[Message]) -> dict[int, str]:
    """Return the positions of the messages to leave out, each with the reason."""
    repeats: dict[int, str] = {}
    with closing(sqlite3.connect("")) as database:
        database.execute("CREATE TABLE seen (key INTEGER PRIMARY KEY, position INTEGER, version INTEGER)")
        for position, message in enumerate(messages):
            if not message.id:
                continue
            key, version = (
                hash((message.conversation, message.id)),
                hash(repr((message.text, message.left_out))),
            )
            earlier = database.execute("SELECT position, version FROM seen WHERE key = ?", (key,)).fetchone()
            if earlier and earlier[1] == version:
                repeats[position] = REPEATED
                continue
            if earlier and message.is_edit:
                repeats[earlier[0]] = EDITED
            database.execute("REPLACE INTO seen VALUES (?, ?, ?)", (key, position, version))
    return repeats
