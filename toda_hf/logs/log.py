"""A user's file as a row for each message, with its cells as they were saved."""

import shlex
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice, repeat
from typing import NamedTuple

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError
from toda_hf.logs.layout import Layout
from toda_hf.logs.named.export import Export, Format
from toda_hf.logs.named.message import Message

MAX_LINE_CHARACTERS = 100_000_000  # a line of JSON may hold a conversation's images
MAX_DOCUMENT_BYTES = 1_000_000_000
MAX_NESTING = 100
READ_COLUMNS = ("dialogue_id", "turn_id", "speaker", "text", "time")  # how `toda read` begins each row
OF_CONVERSATION = "conversation."  # before a conversation's field, where a message's cell has its name


class Entry(NamedTuple):
    """One row of a log, and where it came from."""

    row: Row
    place: str  # where it starts, as in "line 7"
    # Only where messages are nested in conversations. The row is then a copy of the message, with the other
    # fields of its conversation.
    dialogue_id: str = ""
    message: Row | None = None
    record: object = None  # which holds the message
    said: Message | None = None  # what a named format made of it
    has_quote: bool = False  # whether that is without an email that it quotes
    depth: int = 0  # in a thread, how many replies lie between it and the start


class Shape(NamedTuple):
    """What one pass over a log shows: how many rows and conversations it has, and which columns."""

    size: int
    columns: list[str]
    message_columns: list[str]
    filled_columns: set[str]
    conversations: int
    is_even: bool


@dataclass
class Tally:
    """Counts the rows that have something in common, so that one warning can tell of them all."""

    count: int = 0
    first: str = ""

    def add(self, place: str) -> None:
        self.count += 1
        self.first = self.first or place

    def __bool__(self) -> bool:
        return bool(self.count)


@dataclass
class Log:
    """A file, folder or Python object that has been opened, and whose rows can be gone through many times."""

    name: str
    layout: Layout
    entries: Iterable[Entry] = ()  # a list, or a `Replay` that reads the file again for each pass
    is_nested: bool = False
    title: str = ""  # what it is, where that is neither a table nor a named format
    format: Format | None = None  # the named format that it is in, if any
    export: Export | None = None  # what that format reads
    split_columns: set[str] = field(default_factory=set)  # where a table's row was split into several turns
    is_threaded: bool = False  # its rows are replies to each other, in any order
    is_one_record: bool = False  # a JSON document that is not a list of records
    owner: object = None  # keeps the unpacked or copied file that it is read from
    in_python: bool = False  # its options are keyword arguments, not flags
    arrow_types: dict[str, object] = field(default_factory=dict)
    class_names: dict[str, list[str]] = field(default_factory=dict)  # of the columns that hold class ids

    @cached_property
    def _shape(self) -> Shape:
        size, cells, conversations, latest = 0, 0, 0, ""
        columns: Row = {}
        message_columns: Row = {}
        filled: set[str] = set()
        for entry in self.entries:
            size, cells = size + 1, cells + len(entry.row)
            columns |= entry.row
            message_columns |= entry.message or {}
            filled.update([key for key in entry.row.keys() - filled if not _is_blank(entry.row[key])])
            conversations, latest = conversations + (entry.dialogue_id != latest), entry.dialogue_id
        message_columns = message_columns if self.is_nested else columns
        return Shape(
            size, list(columns), list(message_columns), filled, conversations, cells == size * len(columns)
        )

    @property
    def columns(self) -> list[str]:
        """The names of all cells that any row has."""
        return self._shape.columns

    @property
    def message_columns(self) -> list[str]:
        """The columns that are the messages' own, and not their conversations'."""
        return self._shape.message_columns

    @property
    def conversations(self) -> int:
        """How many conversations the log's structure tells apart, without an id column."""
        return self._shape.conversations

    @property
    def is_even(self) -> bool:
        """Whether every row has every column."""
        return self._shape.is_even

    @property
    def rows(self) -> list[Row]:
        """Every row of the log, read into memory at once."""
        return [entry.row for entry in self]

    def __len__(self) -> int:
        return self._shape.size

    def __iter__(self) -> Iterator[Entry]:
        """Give the rows of the first pass, even if the file has grown since."""
        left = len(self)
        for entry in islice(self.entries, left):
            left -= 1
            yield entry
        if left:
            raise TodaError(f"{self.name} was cut short while it was being read. Try again on a copy.")

    def refill(self, entries: Iterable[Entry], title: str, layout: Layout) -> None:
        """Replace the rows with ones that know their conversation, and that this layout describes."""
        self.entries, self.title = entries, title
        self.layout = replace(layout, id_column="")
        vars(self).pop("_shape", None)

    def own_cells(self, entry: Entry) -> Row:
        """Return the cells that describe a row's turn. Only one of a split row's turns has them all."""
        return entry.message or {} if self.split_columns else entry.row

    def cell(self, row: Row, column: str) -> object:
        """Return a row's cell, with a class's name in place of its number."""
        names = self.class_names.get(column)
        return _class_name(row.get(column), names) if names else row.get(column)

    def cells(self, column: str) -> Iterator[object]:
        """Give a column's cell in each row."""
        if column not in self._shape.filled_columns:  # exports have dozens, and each would cost a pass
            return repeat(None, len(self))
        return (self.cell(entry.row, column) for entry in self)

    def at(self, place: str) -> str:
        """Return the log's name with a place in it, for the start of an error."""
        return f"{self.name}, {place}" if place else self.name

    def option(self, key: str, value: str = "NAME") -> str:
        """Return an option of the layout as this log's user would type it: a flag, or a keyword argument."""
        return f"{key}={value!r}" if self.in_python else f"--{key.replace('_', '-')} {shlex.quote(value)}"

    def warn(self, message: str) -> None:
        """Tell the user of a doubt about this log."""
        warnings.warn(f"{self.name}: {message}", stacklevel=2)

    def pass_over(self, rows: Tally, what: str) -> None:
        """Tell the user how many rows of one kind were left out, if any were."""
        if rows:
            self.warn(f"passed over {rows.count:,} {what}, first on {rows.first or 'line 1'}.")


def listing(names: Sequence[str], most: int = 12) -> str:
    """Return users' names for a message, shortened so that it stays one readable line."""
    shown = ", ".join(repr(str(name)[:40]) for name in names[:most])
    return shown + f" and {len(names) - most:,} more" * (len(names) > most)


def _is_blank(cell: object) -> bool:
    return cell is None or (isinstance(cell, str) and not cell)


def _class_name(cell: object, names: list[str]) -> object:
    if isinstance(cell, list):
        return [_class_name(item, names) for item in cell]
    if isinstance(cell, int):
        return names[cell] if 0 <= cell < len(names) else None
    return cell
