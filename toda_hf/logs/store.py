"""Keeps turns and their tags on disk, so that a log of any size and order is tagged in little memory."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from itertools import groupby
from operator import itemgetter
from typing import Any

from toda_hf.data.errors import TodaError

Turn = dict[str, Any]

# JSON also carries half an emoji, which SQLite's text cannot.
SCHEMA = """
    PRAGMA journal_mode = OFF;
    CREATE TABLE turns (log INTEGER, row INTEGER, dialogue TEXT, turn TEXT, PRIMARY KEY (log, row));
    CREATE TABLE tags (log INTEGER, row INTEGER, tag TEXT, PRIMARY KEY (log, row));
"""
BY_DIALOGUE = """
    SELECT min(row) OVER (PARTITION BY dialogue) AS first, turn FROM turns WHERE log = ? ORDER BY first, row
"""


class Store:
    """A turn's key is the number of its log, and its `row` there."""

    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database
        database.executescript(SCHEMA)

    def add_turns(self, log: int, turns: Iterable[Turn]) -> None:
        records = ((log, turn["row"], json.dumps(turn["dialogue_id"]), json.dumps(turn)) for turn in turns)
        self._database.executemany("INSERT INTO turns VALUES (?, ?, ?, ?)", records)

    def dialogues(self, log: int) -> Iterator[list[Turn]]:
        """In the order of their first rows, each in row order."""
        for _, records in groupby(self._database.execute(BY_DIALOGUE, (log,)), itemgetter(0)):
            yield [json.loads(turn) for _, turn in records]

    def add_tags(self, tags: Iterable[tuple[int, int, dict[str, Any]]]) -> None:
        records = ((log, row, json.dumps(tag)) for log, row, tag in tags)
        self._database.executemany("INSERT INTO tags VALUES (?, ?, ?)", records)

    def tag(self, log: int, row: int) -> dict[str, Any]:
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
