"""Puts a model's results beside a log's own cells."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import count, groupby, islice
from pathlib import Path
from typing import Any

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError
from toda_hf.data.masking.cells import Kept
from toda_hf.data.masking.masker import Masker
from toda_hf.data.results import Result, named
from toda_hf.logs.formats.values import Labels
from toda_hf.logs.log import Log
from toda_hf.logs.named.entries import records_and_sources
from toda_hf.logs.writing.files import write_rows

SOURCE_COLUMN = "source_file"


def check_free(log: Log, columns: Sequence[str], prefix: str = "") -> None:
    """Raise an error if adding these columns would lose one of the log's own."""
    for column in (prefix + name for name in columns):
        if column in log.columns:
            mend = "Rename it" if log.in_python else "To keep both, add --prefix new_"
            raise TodaError(f"{log.name} already has a column {column!r}, which would be lost. {mend}.")


def annotated_records(
    log: Log, result_of: Callable[[int], Result], names: Mapping[str, str], nested: bool
) -> Iterator[Any]:
    """Give a row for each message or, if `nested`, the log's own records with the results inside."""
    added = (named(result, names) for result in map(result_of, count()))
    if nested and (log.split_columns or (log.format and not log.format.has_text)):
        if (shape := records_and_sources(log)) is None:
            raise TodaError(
                f"{log.name} has no object for each message to hold its tags. Leave out --nested."
            )
        for source in shape[1]:
            source.update(next(added))
        yield from shape[0]
        return
    if not (nested and log.is_nested):
        yield from (entry.row | next(added) for entry in log)
        return
    for record, messages in _by_record(log):
        for message in messages:
            message.update(next(added))
        yield record


def holding_columns(log: Log) -> list[str]:
    """Return the columns in which a table of conversations holds its messages."""

    def holds(node: object, messages: set[int]) -> bool:
        children = node.values() if isinstance(node, dict) else node if isinstance(node, list) else ()
        return id(node) in messages or any(holds(child, messages) for child in children)

    columns: Row = {}
    for records, messages in _with_messages(log):
        own = set(map(id, messages))
        for record in records:
            if isinstance(record, dict):
                columns |= {key: None for key in record if holds(record[key], own)}
    return list(columns)


def _with_messages(log: Log) -> Iterator[tuple[list[Any], list[Any]]]:
    if shape := records_and_sources(log):
        yield shape
    elif log.is_nested:
        yield from (([record], messages) for record, messages in _by_record(log))


def _by_record(log: Log) -> Iterator[tuple[Any, list[Any]]]:
    for _, group in groupby(log, lambda entry: id(entry.record)):
        entries = list(group)
        yield entries[0].record, [entry.message for entry in entries]


@dataclass
class AnnotatedLogs:
    """Logs and their results, as one output."""

    logs: Sequence[Log]
    result_of: Callable[[int, int], Result]  # by the number of the log, and of the row in it
    names: Mapping[str, str]  # the column for each key of a result
    nested: bool
    masker: Masker | None = None

    def __iter__(self) -> Iterator[Any]:
        """Give the rows with their results. Where several files become one table, each row names its file."""
        for number, log in enumerate(self.logs):
            records = annotated_records(log, partial(self._joinable, number), self.names, self.nested)
            if len(self.logs) > 1 and not self.nested:
                records = ({SOURCE_COLUMN: log.name} | row for row in records)
            yield from (self.masker.mask(own, "") for own in records) if self.masker else records

    def write(self, path: Path, verbatim: bool, added_types: Mapping[str, object]) -> None:
        if path.suffix.lower() == ".xlsx":
            from toda_hf.logs.formats.excel import check_size

            check_size(path, sum(map(len, self.logs)))  # before the tagging, which the writing sets off
        first, *others = self.logs
        retyped = holding_columns(first) if self.nested else first.message_columns * first.is_nested
        types = {
            column: kind
            for column, kind in first.arrow_types.items()
            if column not in retyped
            and not first.format
            and all(log.arrow_types.get(column) == kind for log in others)
        }
        if not (self.nested and holding_columns(first)):
            types |= {self.names[column]: kind for column, kind in added_types.items()}
        is_one_record = self.nested and first.is_one_record and not others
        write_rows(self, path, verbatim, types, is_one_record, outline=self._outline())

    def _outline(self) -> Iterator[Any]:
        """Give enough rows to show all columns, without waiting for their results."""
        untagged = replace(self, result_of=lambda *_: dict.fromkeys(self.names))
        first_will_do = len(self.logs) == 1 and self.logs[0].is_even and not self.masker
        yield from islice(untagged, 1 if first_will_do else None)

    def _joinable(self, number: int, row: int) -> Result:
        result = self.result_of(number, row)
        cells = {key: Labels(own) if isinstance(own, list) and own else own for key, own in result.items()}
        return {key: Kept(own) for key, own in cells.items()} if self.masker else cells
