"""Keeps turns and their tags on disk, so that a log of any size and order is tagged in little memory."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter
from typing import NamedTuple

from toda_hf.data.dialogue import Turn
from toda_hf.data.errors import TodaError

# JSON also carries half an emoji, which SQLite's text cannot.
SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE turns (log INTEGER, row INTEGER, dialogue TEXT, turn TEXT, PRIMARY KEY (log, row));
    CREATE TABLE tags (log INTEGER, row INTEGER, tag TEXT, PRIMARY KEY (log, row));
"""
BY_DIALOGUE = """
    SELECT min(row) OVER (PARTITION BY dialogue) AS first, turn FROM turns WHERE log = ? ORDER BY first, row
"""


class Spoken(NamedTuple):
    """A turn that has been read, with what it takes to put it in its dialogue and in order."""

    dialogue_id: str
    place: str
    times: list[str]
    turn: Turn

    def to_json(self) -> str:
        turn = self.turn
        return json.dumps(
            [*self[:3], turn.speaker, turn.text, turn.labels, turn.values, turn.state, turn.row]
        )

    @classmethod
    def from_json(cls, stored: str) -> "Spoken":
        dialogue_id, place, times, speaker, text, labels, values, state, row = json.loads(stored)
        labels, values = None if labels is None else tuple(labels), tuple(map(tuple, values))
        return cls(dialogue_id, place, times, Turn(speaker, text, None, labels, None, values, state, row))


class Store:
    """A turn's key is the number of its log, and its `row` there."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(SCHEMA)

    def add_turns(self, log: int, turns: Iterable[Spoken]) -> None:
        records = ((log, own.turn.row, json.dumps(own.dialogue_id), own.to_json()) for own in turns)
        self._database.executemany("INSERT INTO turns VALUES (?, ?, ?, ?)", records)

    def dialogues(self, log: int) -> Iterator[list[Spoken]]:
        """In the order of their first rows, each in row order."""
        for _, records in groupby(self._database.execute(BY_DIALOGUE, (log,)), itemgetter(0)):
            yield [Spoken.from_json(turn) for _, turn in records]

    def add_tags(self, tags: Iterable[tuple[int, int, dict[str, object]]]) -> None:
        records = ((log, row, json.dumps(tag)) for log, row, tag in tags)
        self._database.executemany("INSERT INTO tags VALUES (?, ?, ?)", records)

    def tag(self, log: int, row: int) -> dict[str, object]:
        """Empty for a row that has none."""
        found = self._database.execute(
            "SELECT tag FROM tags WHERE log = ? AND row = ?", (log, row)
        ).fetchone()
        return json.loads(found[0]) if found else {}


@contextmanager
def open_store() -> Iterator[Store]:
    """SQLite's nameless database: in memory while it is small, and then in a temporary file."""
    try:
        with closing(sqlite3.connect("")) as database:
            yield Store(database)
    except sqlite3.OperationalError as error:
        raise TodaError(
            f"Cannot keep a temporary file: {error}. Set TMPDIR to a folder with room."
        ) from error
