"""Reads and writes Excel workbooks."""

import re
import warnings
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, datetime, time, timedelta
from itertools import chain, compress, islice, repeat
from math import isfinite
from operator import is_not
from pathlib import Path
from typing import TYPE_CHECKING
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.cell.read_only import EMPTY_CELL, ReadOnlyCell
from openpyxl.utils.escape import unescape

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError, first_line
from toda_hf.data.text import is_missing, name_of
from toda_hf.logs.formats.tables import MAX_TITLE_ROWS, find_header, name_cells, no_header
from toda_hf.logs.formats.values import as_text, table_of
from toda_hf.logs.log import MAX_DOCUMENT_BYTES, Log, listing

if TYPE_CHECKING:
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

# Excel's own limits.
MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARACTERS, MAX_DIGITS = 1_048_576, 16_384, 32_767, 15
MAX_GAPS = 200_000_000
# What XML cannot hold or would change, and an underscore that would be taken for the start of its escape.
NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def read_excel(log: Log, path: Path) -> None:
    """Fill the log from the sheet that has messages."""
    try:
        with ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_DOCUMENT_BYTES:
                raise TodaError(f"{log.name} unpacks to over the limit of {MAX_DOCUMENT_BYTES:,} bytes.")
        with warnings.catch_warnings(action="ignore"):  # of styles and extensions that it does not read
            records = _read_sheet(log, path)
    except (TodaError, OSError):
        raise
    except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
        raise TodaError(
            f"{log.name} is not a whole .xlsx workbook, or has a password ({first_line(error)})."
        ) from error
    name_cells(log, records)


def _read_sheet(log: Log, path: Path) -> list[tuple[str, list[object]]]:
    with (
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True)) as typed,
        closing(load_workbook(file, read_only=True, data_only=True)) as computed,
    ):
        sheet, header = _choose_sheet(log, typed)
        rows = {
            number: {cell.column: _value(cell) for cell in cells}
            for number, cells in _filled_rows(log, sheet)
            if number > header
        }
        if any(isinstance(value, _Formula) for values in rows.values() for value in values.values()):
            for number, results in _filled_rows(log, computed[sheet.title]):
                values = rows.get(number, {})
                values |= {
                    own.column: _result(values[own.column], own) for own in results if own.column in values
                }
    # Empty columns are closed up, so a stray cell far to the right costs no more than any other.
    columns = sorted({column for values in rows.values() for column in values})
    rows[header + 1] = {column: f"column_{column}" for column in columns} | {
        column: title for column, title in rows[header + 1].items() if name_of(title)
    }
    return [(f"row {number}", _in_order(rows.pop(number), columns)) for number in list(rows)]


def _in_order(values: dict[int, object], columns: list[int]) -> list[object]:
    return [values.get(column) for column in columns[: bisect_right(columns, max(values))]]


def _filled_rows(log: Log, sheet: "ReadOnlyWorksheet") -> Iterator[tuple[int, list[ReadOnlyCell]]]:
    """Give the number and the filled cells of each row that has any."""
    gaps = 0
    for number, cells in enumerate(_rows(sheet), start=1):
        if cells:
            # A formatted cell makes its row that wide, and openpyxl fills the gap before it.
            present = list(compress(cells, map(is_not, cells, repeat(EMPTY_CELL))))
            if (gaps := gaps + len(cells) - len(present)) > MAX_GAPS:
                raise TodaError(
                    f"{log.name} has over the limit of {MAX_GAPS:,} empty cells within its rows. Delete the "
                    "columns to the right of the table, or save it as .csv."
                )
            if filled := [cell for cell in present if cell.value is not None]:
                yield number, filled


def _rows(sheet: "ReadOnlyWorksheet") -> Iterator[Sequence[ReadOnlyCell]]:
    sheet.reset_dimensions()  # some writers state them wrongly, and rows would be lost
    return islice(sheet.iter_rows(), MAX_ROWS)


def _choose_sheet(log: Log, book: Workbook) -> tuple["ReadOnlyWorksheet", int]:
    """Return the sheet with messages, and how many of its rows lie above the header."""
    wanted = log.layout.sheet
    titles = [sheet.title for sheet in book.worksheets]
    heads = {
        title: [
            [cell.value for cell in cells if cell is not EMPTY_CELL]
            for cells in islice(_rows(book[title]), MAX_TITLE_ROWS)
        ]
        for title in titles
        if wanted is None or title.casefold() == wanted.casefold()
    }
    if not heads:
        raise TodaError(f"{log.name} has no sheet {wanted!r}; it has {listing(titles)}.")
    headers = {title: find_header(log, head) for title, head in heads.items()}
    tables = {title: header for title, header in headers.items() if header is not None}
    if not tables:
        raise no_header(log, max(heads.values(), key=len))
    title = next(iter(tables))
    if len(tables) > 1:
        raise TodaError(
            f"{log.name} has messages on the sheets {listing(list(tables))}. "
            f"Choose with {log.option('sheet', title)}."
        )
    return book[title], tables[title]


class _Formula(str):
    """A formula as it was typed, until its result is read."""


def _value(cell: ReadOnlyCell) -> object:
    value = cell.value
    if cell.data_type == "f":
        return _Formula(getattr(value, "text", value))
    if type(value) is int and re.fullmatch("00+", cell.number_format):  # 7, shown as 007
        return str(value).zfill(len(cell.number_format))
    return unescape(value) if isinstance(value, str) else value


def _result(value: object, computed: ReadOnlyCell) -> object:
    """Return a formula's result. One with none is a message that happened to start with an equals sign."""
    if not isinstance(value, _Formula):
        return value
    return str(value) if computed.value is None or computed.data_type == "e" else _value(computed)


def check_size(path: Path, rows: int, columns: int = 0) -> None:
    """Raise an error if a table of this size does not fit on a sheet."""
    if rows >= MAX_ROWS or columns > MAX_COLUMNS:
        raise TodaError(f"{path.name} would have more rows or columns than Excel holds. Write a .csv.")


def write_excel(rows: Sequence[Row], path: Path, leading: Sequence[str] = ()) -> None:
    """Write the rows as a workbook of one sheet, in which every text stays text."""
    table = table_of(rows, leading)
    header = next(table)
    check_size(path, len(rows), len(header))
    values = [[_storable(value) for value in row] for row in chain([header], table)]
    for number, row in enumerate(values, start=1):
        if any(isinstance(value, str) and len(value) > MAX_CELL_CHARACTERS for value in row):
            raise TodaError(
                f"Row {number} of {path.name} would have a cell over Excel's {MAX_CELL_CHARACTERS:,} "
                "characters. Write a .csv."
            )
    book = Workbook(write_only=True)
    sheet = book.create_sheet("turns")
    sheet.freeze_panes = "A2"
    for row in values:
        sheet.append([_text_cell(sheet, value) if isinstance(value, str) else value for value in row])
    book.save(path)


def _storable(value: object) -> object:
    """Return a value for a cell. What Excel would round, shift or refuse becomes text."""
    if is_missing(value):
        return None
    if isinstance(value, int) and abs(value) < 10**MAX_DIGITS:
        return value
    if isinstance(value, float) and isfinite(value):
        return value
    is_moment = isinstance(value, date | datetime | time | timedelta)
    if is_moment and not getattr(value, "tzinfo", None) and getattr(value, "year", 1900) >= 1900:
        return value
    return NEEDS_ESCAPE.sub(lambda match: f"_x{ord(match[0]):04X}_", as_text(value))


def _text_cell(sheet: object, text: str) -> object:
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # or one that starts with an equals sign is a formula
    return cell
