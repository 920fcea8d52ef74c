"""Hands one file to the reader that its ending, or else its content, calls for."""

import re
from collections.abc import Callable, Iterable
from itertools import islice
from pathlib import Path

from toda_hf.data.errors import TodaError
from toda_hf.data.text import COLOUR_CODE
from toda_hf.logs.decoding import lines_of, read_text
from toda_hf.logs.detection.nested import add_records
from toda_hf.logs.formats.delimited import read_delimited, split_head
from toda_hf.logs.formats.json_text import json_lines, json_records
from toda_hf.logs.formats.tables import MAX_TITLE_ROWS, find_header
from toda_hf.logs.formats.transcript import read_transcript
from toda_hf.logs.log import MAX_DOCUMENT_BYTES, Log
from toda_hf.logs.named.entries import add_messages
from toda_hf.logs.named.export import Record
from toda_hf.logs.named.registry import named_format, recognise
from toda_hf.logs.replay import Replay
from toda_hf.logs.shapes import reshape

JSON_START = re.compile(r"\s*(\{|\[\s*[\[{\]])")  # but not a transcript's "[10:32]"
RECOGNISED_CHARACTERS = 20_000  # how much of a text's start may show its format
JSON_LINES = (".jsonl", ".ndjson")


def read_file(log: Log, path: Path) -> None:
    """Fill the log from a file."""
    if not path.stat().st_size:
        raise TodaError(f"{log.name} is empty.")
    named = named_format(log)
    is_text = named and named.has_text
    (_by_content if is_text else READERS.get(path.suffix.lower(), _by_content))(log, path)
    if not len(log):
        raise TodaError(f"{log.name} has no rows.")
    reshape(log)


def json_records_of(log: Log, path: Path) -> Iterable[Record]:
    """Return the records of JSON or of JSON Lines, whichever the file holds. Lines are streamed."""
    start = read_text(log, path, RECOGNISED_CHARACTERS)
    first, _, rest = start.lstrip().partition("\n")
    is_lines = first.rstrip().endswith("}") and first.startswith("{") and rest.lstrip().startswith("{")
    if is_lines or (path.suffix.lower() in JSON_LINES and first.strip() not in ("[", "{")):
        return json_lines(log, lines_of(log, path))
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise TodaError(
            f"{log.name} is over the limit of {MAX_DOCUMENT_BYTES:,} bytes for JSON. Save it as .jsonl."
        )
    return json_records(log, read_text(log, path))


def _by_content(log: Log, path: Path) -> None:
    with path.open("rb") as file:
        if reader := {b"PK\3\4": _excel, b"PAR1": _parquet}.get(file.read(4)):
            return reader(log, path)
    start, lines = read_text(log, path, RECOGNISED_CHARACTERS), lines_of(log, path)
    if JSON_START.match(start):
        return _json(log, path)
    start = re.sub("\r\n?", "\n", COLOUR_CODE.sub("", start))
    found = named_format(log) or recognise(log, lambda own: own.has_text and own.has_text(start))
    if found and found.has_text:
        records = Replay(
            lambda: (
                Record(COLOUR_CODE.sub("", line).rstrip("\r\n"), f"line {n}")
                for n, line in enumerate(lines, 1)
            )
        )
        return add_messages(log, found, records)
    cells = split_head(list(islice(lines, MAX_TITLE_ROWS)))
    header = find_header(log, cells, may_be_prose=True)
    # In "Agent: sorry, message", the word is no header.
    is_table = header is not None and not any(":" in cell for cell in cells[header])
    (read_delimited if is_table or found else read_transcript)(log, lines)


def _delimited(log: Log, path: Path) -> None:
    read_delimited(log, lines_of(log, path))


def _json(log: Log, path: Path) -> None:
    add_records(log, json_records_of(log, path))


def _excel(log: Log, path: Path) -> None:
    from toda_hf.logs.formats.excel import read_excel

    read_excel(log, path)


def _parquet(log: Log, path: Path) -> None:
    from toda_hf.logs.formats.parquet import read_parquet

    read_parquet(log, path)


READERS: dict[str, Callable[[Log, Path], None]] = {
    **dict.fromkeys((".csv", ".tsv"), _delimited),
    **dict.fromkeys((".xlsx", ".xlsm"), _excel),
    ".parquet": _parquet,
    **dict.fromkeys((".json", *JSON_LINES), _json),
    **dict.fromkeys((".txt", ".log", ".transcript", ".vtt", ".srt"), _by_content),
}
