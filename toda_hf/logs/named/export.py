"""What a named format is, and what it is given to read."""

import json
import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field
from itertools import groupby
from operator import itemgetter
from pathlib import PurePath
from typing import Any, NamedTuple

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError
from toda_hf.logs.named.message import Message

BY_KEY = "SELECT key, record FROM records ORDER BY min(rowid) OVER (PARTITION BY key), rowid"


class Record(NamedTuple):
    """A line of JSON Lines, an item of a JSON list, a whole JSON object, a table's row or a line of text.

    Attributes:
        value: The parsed JSON, the row as a dict, or the line.
        place: Where it stands, as in `line 7`. It is empty for a whole document.
        file: Its file's path within a folder that is read as one export.
    """

    value: Any
    place: str
    file: str = ""

    def at(self, part: str) -> str:
        """Return the place of something inside the record, as in `line 7, comment 2`."""
        return f"{self.place}, {part}" if self.place else part


@dataclass(frozen=True)
class Folder:
    """A folder or an unpacked archive, from which a format chooses the files to read.

    Attributes:
        names: The sorted paths of all files in and below it, with `/` between their parts.
        records: Gives the records of the JSON or JSON Lines file with one of those names.
    """

    names: Sequence[str]
    records: Callable[[str], Iterable[Record]]


@dataclass(frozen=True)
class Export:
    """A user's export, as a format reads it.

    Attributes:
        name: The file or folder, as the user named it.
        records: Can be gone through any number of times. A file of lines is read afresh each time.
        folder: The folder, if the format's `logs_in` chose the files. It has the indexes beside them.
    """

    name: str
    records: Iterable[Record]
    folder: Folder | None = None
    doubts: dict[str, None] = field(default_factory=dict)

    @property
    def stem(self) -> str:
        """The file's bare name, which serves as the id of a conversation that has none."""
        return PurePath(self.name.removesuffix(".gz")).stem

    def grouped(self, key: Callable[[Record], str]) -> Iterator[tuple[str, list[Record]]]:
        """Give each key with its records, in order of first appearance. A streamed file is sorted on disk."""
        if isinstance(self.records, list):
            groups: dict[str, list[Record]] = {}
            for record in self.records:
                groups.setdefault(key(record), []).append(record)
            yield from groups.items()
            return
        with closing(sqlite3.connect("")) as database:
            database.execute("CREATE TABLE records (key TEXT, record TEXT)")
            rows = ((json.dumps(key(record)), json.dumps(record, default=str)) for record in self.records)
            database.executemany("INSERT INTO records VALUES (?, ?)", rows)
            for own, group in groupby(database.execute(BY_KEY), itemgetter(0)):
                yield json.loads(own), [Record(*json.loads(record)) for _, record in group]

    def refusal(self, place: str, reason: str) -> TodaError:
        """Return the error to raise for what cannot be read. The reason should end with the mend."""
        return TodaError(f"{self.name}, {place}: {reason}" if place else f"{self.name}: {reason}")

    def warn(self, doubt: str) -> None:
        """Tell the user of a choice that could be wrong. The same words are shown once."""
        self.doubts[doubt] = None


@dataclass(frozen=True)
class Format:
    """A kind of export: how to recognise it, and how to read it.

    Attributes:
        name: What `--format` calls it, as in `zendesk-chat`.
        title: What it is, to follow "read as": `a Zendesk chat`.
        read: Yields an export's messages. It is called several times, and must not change the records.
        has_record: Says whether a JSON object, one of a file's first records, is of this format.
        has_text: Says whether a text file that starts so is of this format. Its records are then its lines.
        logs_in: Returns the files of a folder to read as one export, or none if the folder is not of this
            format. The folder's other files are then passed over.
        in_tables: Whether `has_record` also sees the rows of CSV and Excel files, whose cells may be text.
        by_time: Whether toda sorts each conversation by `time`. Ties go by `rank`, and then as they came.
        may_repeat: Whether an export can hold a message twice, as overlapping pages and webhooks do.
        gives_way: Whether any other format that fits is preferred, since others embed this one's objects.
    """

    name: str
    title: str
    read: Callable[[Export], Iterable[Message]]
    has_record: Callable[[Row], bool] | None = None
    has_text: Callable[[str], bool] | None = None
    logs_in: Callable[[Folder], Sequence[str]] | None = None
    in_tables: bool = False
    by_time: bool = False
    may_repeat: bool = False
    gives_way: bool = False
