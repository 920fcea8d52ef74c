"""Keeps turns and their tags on disk, so that a log of any size and order is tagged in little memory."""

import json
import marshal
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from toda_hf.data.dialogue import Row, Turn
from toda_hf.data.errors import TodaError
from toda_hf.data.languages import sample_of
from toda_hf.logs.formats.values import as_text
from toda_hf.logs.named.message import ToolCall, ToolResult

# JSON also carries half an emoji, which SQLite's text cannot.
SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE items (log INTEGER, number INTEGER, dialogue TEXT, item TEXT, PRIMARY KEY (log, number));
    CREATE TABLE tags (log INTEGER, row INTEGER, tag BLOB, PRIMARY KEY (log, row));
"""
BY_DIALOGUE = """
    SELECT min(number) OVER (PARTITION BY dialogue) AS first, item FROM items WHERE log = ?
    ORDER BY first, number
"""
ENCODER = json.JSONEncoder(default=as_text)


class Stored(NamedTuple):
    """Something read from a row, with what it takes to put it in its dialogue and in order."""

    dialogue_id: str
    place: str
    times: list[str]  # the row's cell in each column that may hold times
    row: int
    depth: int  # how many replies lie between the row and its thread's start, or its rank in a named format
    item: Turn | ToolCall | ToolResult | Row  # the last holds cells that may be the dialogue's fields

    def to_json(self) -> str:
        item: list[object]
        match self.item:
            case Turn() as turn:
                item = ["turn", turn.speaker, turn.text, turn.labels, turn.signals, turn.values, turn.state]
            case ToolCall() as call:
                item = ["call", call.name, call.arguments, call.id]
            case ToolResult() as result:
                item = ["result", result.content, result.id, result.failed, result.name]
            case cells:
                item = ["cells", cells]
        return ENCODER.encode([*self[:5], *item])

    @classmethod
    def from_json(cls, text: str) -> "Stored":
        dialogue_id, place, times, row, depth, kind, *parts = json.loads(text)
        if kind == "turn":
            speaker, words, labels, signals, values, state = parts
            labels, signals = (None if own is None else tuple(own) for own in (labels, signals))
            parts = [Turn(speaker, words, None, labels, signals, tuple(map(tuple, values)), state, row)]
        elif kind != "cells":
            parts = [(ToolCall if kind == "call" else ToolResult)(*parts)]
        return cls(dialogue_id, place, times, row, depth, parts[0])


class Store:
    """A temporary database of what was read from logs, and of tags. Logs are told apart by a number."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(SCHEMA)

    def add_items(self, log: int, items: Iterable[Stored]) -> None:
        """Keep all the items of one log."""
        records = ((log, at, json.dumps(own.dialogue_id), own.to_json()) for at, own in enumerate(items))
        self._database.executemany("INSERT INTO items VALUES (?, ?, ?, ?)", records)

    def dialogues(self, log: int) -> Iterator[list[Stored]]:
        """Give each dialogue's items in row order, and the dialogues in the order of their first rows."""
        for _, records in groupby(self._database.execute(BY_DIALOGUE, (log,)), itemgetter(0)):
            yield [Stored.from_json(item) for _, item in records]

    def sample_turns(self) -> list[Turn]:
        """Return enough turns, from all over the logs, to tell their languages by."""
        (count,) = self._database.execute("SELECT coalesce(max(rowid), 0) FROM items").fetchone()
        rows = list(sample_of(range(1, count + 1)))
        query = f"SELECT item FROM items WHERE rowid IN ({', '.join('?' * len(rows))})"
        items = (Stored.from_json(item).item for (item,) in self._database.execute(query, rows))
        return [item for item in items if isinstance(item, Turn)]

    def add_tags(self, tags: Iterable[tuple[int, int, dict[str, object]]]) -> None:
        """Keep tags of built-in types, each with the number of its log and of its row."""
        # JSON takes several times as long over the scores, and only this process can open the file.
        records = ((log, row, marshal.dumps(tag)) for log, row, tag in tags)
        self._database.executemany("INSERT INTO tags VALUES (?, ?, ?)", records)

    def tag(self, log: int, row: int) -> dict[str, object]:
        """Return a row's tag, which is empty if it has none."""
        found = self._database.execute(
            "SELECT tag FROM tags WHERE log = ? AND row = ?", (log, row)
        ).fetchone()
        return marshal.loads(found[0]) if found else {}


@contextmanager
def open_store() -> Iterator[Store]:
    """Open a store, which is in memory while it is small, and then in a temporary file."""
    try:
        with closing(sqlite3.connect("")) as database:
            yield Store(database)
    except sqlite3.OperationalError as error:
        raise TodaError(
            f"Cannot keep a temporary file: {error}. Set TMPDIR to a folder with room."
        ) from error
