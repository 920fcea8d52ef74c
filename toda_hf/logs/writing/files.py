"""Writes records in the format that a file's ending names."""

import io
import os
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from toda_hf.data.errors import TodaError
from toda_hf.logs.formats.delimited import write_delimited
from toda_hf.logs.formats.json_text import write_json, write_json_lines
from toda_hf.logs.formats.values import table_of
from toda_hf.logs.reading import STANDARD_INPUT
from toda_hf.logs.replay import Replay
from toda_hf.outputs import check_writable, staged_file

SEPARATORS = {".csv": ",", ".tsv": "\t"}
NESTING = (".json", ".jsonl", ".ndjson", ".parquet")  # the formats that hold lists and objects
ENDINGS = (*SEPARATORS, ".xlsx", *NESTING)
IN_SEVERAL_PASSES = (".parquet",)  # those that go through the rows again, even with an `outline`


def check_output(path: Path, inputs: Sequence[Path], endings: Sequence[str] = ENDINGS) -> None:
    """Raise a `TodaError`, before any work is done, if an output cannot be written or would replace an input.

    Args:
        path: The file to write.
        inputs: The files that the command reads, where `-` is standard input.
        endings: The endings that the output may have.
    """
    place = path.resolve()  # `new/../a.csv` is `a.csv`, even while `new` does not exist
    if path.suffix.lower() not in endings or place.is_dir():
        raise TodaError(f"Cannot write {path}: name a file that ends in {', '.join(endings)}.")
    if place.exists() and any(_is_read_from(place, source) for source in inputs):
        raise TodaError(f"{path} is an input, and would be overwritten. Name another output.")
    check_writable(place.parent)


def _is_read_from(file: Path, source: Path) -> bool:
    """Return whether reading `source` reads this file, by any name or through a shell's `<`."""
    try:
        status = os.fstat(sys.stdin.fileno()) if source == STANDARD_INPUT else source.stat()
    except OSError:  # a missing input is reported when it is read
        return False
    return os.path.samestat(file.stat(), status)


def print_json_lines(rows: Iterable[object]) -> None:
    """Write rows to standard output as JSON Lines, which is UTF-8 in every locale."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    write_json_lines(rows, sys.stdout)


def write_rows(
    rows: Iterable[Any],
    path: Path,
    verbatim: bool = False,
    arrow_types: dict[str, object] | None = None,
    is_one_record: bool = False,
    leading: Sequence[str] = (),
    outline: Iterable[Any] | None = None,
) -> None:
    """Write the rows to a file, which appears whole or not at all.

    Args:
        rows: The records to write. Some formats go through them more than once.
        path: The file to write, whose ending chooses the format.
        verbatim: In CSV, leave alone what a spreadsheet would take for a formula.
        arrow_types: In Parquet, the types of the columns that should not be guessed from their values.
        is_one_record: In JSON, write the only record without a list around it.
        leading: In a table, the columns that come first, and that are there even if no row is.
        outline: In CSV, rows with the same keys that are quicker to make, from which the header is taken.
    """
    ending = path.suffix.lower()
    with staged_file(path) as stage:
        if ending == ".xlsx":
            from toda_hf.logs.formats.excel import write_excel

            return write_excel(list(rows), stage, leading)
        if ending == ".parquet":
            from toda_hf.logs.formats.parquet import write_parquet

            table = Replay(lambda: (row if isinstance(row, dict) else {"messages": row} for row in rows))
            return write_parquet(table, stage, arrow_types or {}, leading)
        with stage.open("w", encoding="utf-8", newline="") as file:
            if ending in SEPARATORS:
                write_delimited(table_of(rows, leading, outline), file, SEPARATORS[ending], verbatim)
            elif ending == ".json":
                write_json(rows, file, is_one_record)
            else:
                write_json_lines(rows, file)
