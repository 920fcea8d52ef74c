"""Reads and writes JSON and JSON Lines."""

import json
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import TextIO

from toda_hf.data.errors import TodaError
from toda_hf.logs.formats.values import as_json
from toda_hf.logs.layout import candidates
from toda_hf.logs.log import MAX_NESTING, Log
from toda_hf.logs.named.export import Record
from toda_hf.logs.replay import Replay

SPACE = re.compile(r"[\s\ufeff]*")


def json_lines(log: Log, lines: Iterable[str]) -> Replay[Record]:
    """Return the records of JSON Lines, which are parsed afresh for each pass."""

    def records() -> Iterator[Record]:
        for number, line in enumerate(lines, start=1):
            yield from _documents(log, line, number)

    return Replay(records)


def json_records(log: Log, text: str) -> list[Record]:
    """Return the records of one document, or of several in a row: some tools give JSON Lines this ending."""
    records = list(_documents(log, text, 1))
    if len(records) == 1:
        document = _by_rows(records[0][0], log)
        log.is_one_record = not isinstance(document, list)
        if not isinstance(document, list):
            return [Record(document, "")]
        return [Record(item, f"item {number}") for number, item in enumerate(document, start=1)]
    return records


def _documents(log: Log, text: str, line: int) -> Iterator[Record]:
    first_line, counted, end = line, 0, 0
    while (start := SPACE.match(text, end).end()) < len(text):  # type: ignore[union-attr]
        line, counted = line + text.count("\n", counted, start), start
        try:
            document, end = DECODER.raw_decode(text, start)
        except json.JSONDecodeError as error:
            stop = first_line + text.count("\n", 0, min(error.pos, len(text.rstrip())))
            raise TodaError(f"{log.name}, line {stop} is not JSON: {_explain(error)}.") from error
        except ValueError as error:
            raise TodaError(f"{log.name}, line {line}: {error}.") from error
        except RecursionError:
            raise _too_deep(log, line) from None
        if text.count("[", start, end) + text.count("{", start, end) > MAX_NESTING and _is_too_deep(document):
            raise _too_deep(log, line)
        yield Record(document, f"line {line}")


def _too_deep(log: Log, line: int) -> TodaError:
    return TodaError(f"{log.name}, line {line} nests deeper than the limit of {MAX_NESTING} levels.")


def _explain(error: json.JSONDecodeError) -> str:
    before, after = error.doc[: error.pos].rstrip(), error.doc[error.pos : error.pos + 30].strip()
    if not after or error.msg.startswith("Unterminated"):
        return "it stops half-way. Check that the file is whole"
    if before.endswith(",") and after[0] in "]}":
        return f"remove the comma before the {after[0]} in column {error.colno}"
    return f"{error.msg.lower()} in column {error.colno}, at {after.splitlines()[0]!r}"


def _is_too_deep(document: object) -> bool:
    level: list[dict[str, object] | list[object]] = [[document]]
    for _ in range(MAX_NESTING + 1):
        values = (value for node in level for value in (node.values() if isinstance(node, dict) else node))
        if not (level := [value for value in values if isinstance(value, dict | list)]):
            return False
    return True


def _without_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    row = dict(pairs)
    if len(row) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise ValueError(f"the key {key!r} is there twice, and one value would be lost")
    return row


DECODER = json.JSONDecoder(object_pairs_hook=_without_repeats)


def _by_rows(document: object, log: Log) -> object:
    """Return a table that pandas saved by columns as a list of rows, and any other document as it is."""
    if not isinstance(document, dict):
        return document
    match document:
        case {"columns": [str(), *_] as header, "data": list(rows)} if all(
            isinstance(row, list) and len(row) == len(header) for row in rows
        ):
            return [dict(zip(map(str, header), row, strict=True)) for row in rows]
    columns = document.values()
    if candidates("text", document, log.layout) and all(isinstance(cells, dict | list) for cells in columns):
        indexed = [cells if isinstance(cells, dict) else dict(enumerate(cells)) for cells in columns]
        if all(cells.keys() == indexed[0].keys() for cells in indexed):
            return [dict(zip(document, (cells[at] for cells in indexed), strict=True)) for at in indexed[0]]
    return document


def write_json_lines(records: Iterable[object], file: TextIO) -> None:
    """Write a line for each record."""
    for record in records:
        file.write(as_json(record) + "\n")


def write_json(records: Iterable[object], file: TextIO, is_one_record: bool) -> None:
    """Write the records as an indented list, or the only one without a list around it."""
    if is_one_record:
        file.write(as_json(next(iter(records)), indent=2) + "\n")
        return
    file.write("[")
    for number, record in enumerate(records):
        file.write("," * bool(number) + ("\n" + as_json(record, indent=2)).replace("\n", "\n  "))
    file.write("\n]\n")
