"""Each row's text, and the conversation that it belongs to."""

from collections.abc import Iterator
from typing import NamedTuple

from toda_hf.data.messages import ONLY_DIALOGUE
from toda_hf.data.text import id_of, or_refusal, text_of
from toda_hf.logs.detection.columns import id_column, names, text_column
from toda_hf.logs.log import Entry, Log


class ReadRow(NamedTuple):
    """A log's row, with its clean text and its conversation."""

    position: int
    entry: Entry
    text: str
    dialogue_id: str  # empty where other rows have one and this has none


class Messages:
    """Every row of a log, read again for each pass."""

    def __init__(self, log: Log) -> None:
        self.log = log
        self.text_column = "" if log.format else text_column(log)
        self.id_column = self._id_column()
        self.has_ids = bool(self.id_column or log.conversations)
        self._fills_down = self.id_column is not None and _is_written_once(log, self.id_column)

    def __iter__(self) -> Iterator[ReadRow]:
        log, dialogue_id = self.log, ""
        for position, entry in enumerate(log):
            if entry.said:
                text = str(entry.said.text)
            else:
                refusal = entry.row.get("refusal") if self.text_column == "content" else None
                content = or_refusal(log.cell(entry.row, self.text_column), refusal)
                text = text_of(content, log.at(entry.place))
            dialogue_id = self._id_of(entry) or dialogue_id * self._fills_down
            yield ReadRow(position, entry, text, dialogue_id)

    def _id_of(self, entry: Entry) -> str:
        if self.id_column:
            return id_of(self.log.cell(entry.row, self.id_column))
        if self.log.format and self.log.layout.id_column == "":
            return ONLY_DIALOGUE
        return entry.dialogue_id or ONLY_DIALOGUE

    def _id_column(self) -> str | None:
        log = self.log
        if log.layout.id_column is None and (log.format or log.conversations > 1):
            return None
        column = id_column(log)
        return column if column and any(names(log, column)) else None


def _is_written_once(log: Log, column: str) -> bool:
    """Return whether each id stands only at the head of its conversation, as merged cells leave it."""
    seen: set[str] = set()
    for name in map(id_of, log.cells(column)):
        if name in seen or not (name or seen):
            return False
        if name:
            seen.add(name)
    return True
