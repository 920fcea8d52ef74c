"""Gives each row's text, and the conversation that it belongs to."""

from collections.abc import Iterator
from typing import NamedTuple

from toda_hf.data.messages import ONLY_DIALOGUE
from toda_hf.data.text import id_of, or_refusal, straightened
from toda_hf.logs.detection.columns import id_column, names, text_column
from toda_hf.logs.log import Entry, Log
from toda_hf.logs.quotes import own_words


class ReadRow(NamedTuple):
    """A log's row, with its clean text and its conversation."""

    position: int
    entry: Entry
    text: str
    dialogue_id: str  # empty where other rows have one and this has none
    has_quote: bool  # of an earlier email, which the text is without
    as_written: str  # the text with any curly quotes that it had


class Conversations:
    """Every row of a log, with the id of its conversation.

    Attributes:
        column: The column of ids, unless the log's structure tells its conversations apart.
    """

    def __init__(self, log: Log) -> None:
        self._log = log
        self.column = self._id_column()
        self.has_ids = bool(self.column or log.conversations)
        self._fills_down = self.column is not None and _is_written_once(log, self.column)

    def __iter__(self) -> Iterator[tuple[Entry, str]]:
        dialogue_id = ""
        for entry in self._log:
            dialogue_id = self._id_of(entry) or dialogue_id * self._fills_down
            yield entry, dialogue_id

    def _id_of(self, entry: Entry) -> str:
        if self.column:
            return id_of(self._log.cell(entry.row, self.column))
        if self._log.format and self._log.layout.id_column == "":
            return ONLY_DIALOGUE
        return entry.dialogue_id or ONLY_DIALOGUE

    def _id_column(self) -> str | None:
        log = self._log
        if log.layout.id_column is None and (log.format or log.conversations > 1):
            return None
        column = id_column(log)
        return column if column and any(names(log, column)) else None


class Messages:
    """Every row of a log, read again for each pass."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.text_column = "" if log.format else text_column(log)
        self._conversations = Conversations(log)
        self.id_column, self.has_ids = self._conversations.column, self._conversations.has_ids

    def __iter__(self) -> Iterator[ReadRow]:
        log = self.log
        for position, (entry, dialogue_id) in enumerate(self._conversations):
            if entry.said:
                text, has_quote = str(entry.said.text), entry.has_quote
            else:
                refusal = entry.row.get("refusal") if self.text_column == "content" else None
                content = or_refusal(log.cell(entry.row, self.text_column), refusal)
                text, has_quote = own_words(content, log.at(entry.place))
            yield ReadRow(position, entry, straightened(text), dialogue_id, has_quote, text)


def _is_written_once(log: Log, column: str) -> bool:
    """Return whether each id stands only at the head of its conversation, as merged cells leave it."""
    seen: set[str] = set()
    for name in map(id_of, log.cells(column)):
        if name in seen or not (name or seen):
            return False
        if name:
            seen.add(name)
    return True
