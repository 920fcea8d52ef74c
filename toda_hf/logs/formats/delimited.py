"""Reads and writes CSV and TSV, whatever the separator, and whatever stands above the header."""

import csv
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import Any, TextIO

from toda_hf.data.errors import TodaError
from toda_hf.data.text import MAX_CELL_CHARACTERS
from toda_hf.logs.formats.tables import MAX_TITLE_ROWS, find_header, name_cells, no_header
from toda_hf.logs.formats.values import as_text
from toda_hf.logs.log import READ_COLUMNS, Log
from toda_hf.logs.replay import Replay

SEPARATORS = ",;\t|"
MAX_HEADER_CHARACTERS = 100_000
# What a spreadsheet would run as a formula. A signed number is none.
FORMULA = re.compile(r"\s*(?![+-]\d+([.,]\d+)?\Z)[=+@-]\s*\S")


def read_delimited(log: Log, lines: Iterable[str]) -> None:
    """Fill the log from a file's lines, which are read afresh for each pass."""
    head = list(islice(lines, MAX_TITLE_ROWS))
    cells = split_head(head)
    skipped = find_header(log, cells)
    if skipped is None:
        raise no_header(log, cells)
    header = head[skipped]
    if len(cells[skipped]) == 1 and not any(line.startswith('"') for line in head):
        # With one column, a comma is part of the text.
        name_cells(log, Replay(lambda: _whole_lines(lines, skipped)))
        return
    separator = _separator(header)
    # A header typed as `a, b` says that the spaces after separators are not part of the cells.
    dialect = {"delimiter": separator, "skipinitialspace": f"{separator} " in header, "strict": True}
    mend = f"Put quotes around a text that holds {separator!r}."
    records = Replay(lambda: _records(log, lines, skipped, dialect))
    is_ours = tuple(cells[skipped][: len(READ_COLUMNS)]) == READ_COLUMNS
    name_cells(log, Replay(lambda: map(_unguarded, records)) if is_ours else records, too_wide=mend)


def _unguarded(record: tuple[str, list[str]]) -> tuple[str, list[str]]:
    """Take off the apostrophes that `write_delimited` put before what looks like a formula."""
    place, cells = record
    return place, [cell[1:] if cell.startswith("'") and FORMULA.match(cell, 1) else cell for cell in cells]


def split_head(head: Sequence[str]) -> list[list[str]]:
    """Return the first lines' cells, with each line split at its own likeliest separator."""
    lines = (line[:MAX_HEADER_CHARACTERS].strip("\r\n") for line in head)
    return [next(csv.reader([line], delimiter=_separator(line), skipinitialspace=True), []) for line in lines]


def _separator(line: str) -> str:
    return max(SEPARATORS, key=re.sub(r'"[^"]*"', "", line).count)


def _whole_lines(lines: Iterable[str], skipped: int) -> Iterator[tuple[str, list[str]]]:
    for number, line in islice(enumerate(lines, start=1), skipped, None):
        yield f"line {number}", [line.rstrip("\r\n")]


def _records(log: Log, lines: Iterable[str], skipped: int, dialect: Any) -> Iterator[tuple[str, list[str]]]:
    reader = csv.reader(islice(lines, skipped, None), **dialect)
    while True:
        place = f"line {skipped + reader.line_num + 1}"
        limit = csv.field_size_limit(MAX_CELL_CHARACTERS)  # the whole process's, so it is put back at once
        try:
            cells = next(reader, None)
        except csv.Error as error:
            raise TodaError(f"{log.at(place)}: {_explain(error)}") from error
        finally:
            csv.field_size_limit(limit)
        if cells is None:
            return
        yield place, cells


def _explain(error: csv.Error) -> str:
    if "field limit" in str(error):
        return f"a cell is over the limit of {MAX_CELL_CHARACTERS:,} characters, or its quote never closes."
    return (
        "a quoted cell does not close where it ends. Check that the file is whole, and that "
        'a quote inside a cell is doubled ("").'
    )


def write_delimited(table: Iterable[Sequence[object]], file: TextIO, separator: str, verbatim: bool) -> None:
    """Write a header and the rows below it. Unless `verbatim`, an apostrophe keeps a formula from running."""
    writer = csv.writer(file, delimiter=separator)
    guarded = 0
    for values in table:
        cells = [as_text(value) for value in values]
        if not verbatim and (formulas := list(filter(FORMULA.match, cells))):
            guarded += len(formulas)
            cells = ["'" + cell if FORMULA.match(cell) else cell for cell in cells]
        writer.writerow(cells)
    if guarded:
        warnings.warn(
            f"{guarded:,} cell(s) that a spreadsheet would run as formulas now start with an apostrophe. "
            "--verbatim leaves them as they were, and .xlsx output needs none.",
            stacklevel=2,
        )
