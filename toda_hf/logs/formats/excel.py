"""Excel workbooks."""

import re
import warnings
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import date, datetime, time, timedelta
from itertools import chain, islice
from math import isfinite
from pathlib import Path
from typing import Any
from zipfile import ZipFile

from openpyxl import Workbook, load_workbook
from openpyxl.cell import WriteOnlyCell
from openpyxl.utils.escape import unescape

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError, first_line
from toda_hf.data.text import is_missing
from toda_hf.logs.formats.tables import MAX_TITLE_ROWS, find_header, name_cells, no_header
from toda_hf.logs.formats.values import as_text, table_of
from toda_hf.logs.log import MAX_DOCUMENT_BYTES, Log, listing

# Excel's own limits.
MAX_ROWS, MAX_COLUMNS, MAX_CELL_CHARACTERS, MAX_DIGITS = 1_048_576, 16_384, 32_767, 15
# What XML cannot hold or would change, and an underscore that would be taken for the start of its escape.
NEEDS_ESCAPE = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")


def read_excel(log: Log, path: Path) -> None:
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


def _read_sheet(log: Log, path: Path) -> list[tuple[str, list[Any]]]:
    with (
        path.open("rb") as file,
        closing(load_workbook(file, read_only=True)) as typed,
        closing(load_workbook(file, read_only=True, data_only=True)) as computed,
    ):
        sheet, header = _choose_sheet(log, typed)
        rows = [[_value(cell) for cell in cells] for cells in _rows(sheet)]
        if any(isinstance(value, _Formula) for values in rows for value in values):
            for values, results in zip(rows, _rows(computed[sheet.title]), strict=True):
                values[:] = map(_result, values, results)
    return [(f"row {number}", values) for number, values in enumerate(rows, start=1) if number > header]


def _rows(sheet: Any) -> Iterator[Sequence[Any]]:
    sheet.reset_dimensions()  # some writers state them wrongly, and rows would be lost
    return islice(sheet.iter_rows(), MAX_ROWS)


def _choose_sheet(log: Log, book: Any) -> tuple[Any, int]:
    """The sheet, and its rows above the header."""
    wanted = log.layout.sheet
    titles = [sheet.title for sheet in book.worksheets]
    heads = {
        title: [[cell.value for cell in cells] for cells in islice(_rows(book[title]), MAX_TITLE_ROWS)]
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
    pass


def _value(cell: Any) -> Any:
    value = cell.value
    if cell.data_type == "f":
        return _Formula(getattr(value, "text", value))
    if type(value) is int and re.fullmatch("00+", cell.number_format):  # 7, shown as 007
        return str(value).zfill(len(cell.number_format))
    return unescape(value) if isinstance(value, str) else value


def _result(value: Any, computed: Any) -> Any:
    """A formula with no result is a message that happened to start with an equals sign."""
    if not isinstance(value, _Formula):
        return value
    return str(value) if computed.value is None or computed.data_type == "e" else _value(computed)


def check_size(path: Path, rows: int, columns: int = 0) -> None:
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


def _storable(value: Any) -> Any:
    """What Excel would round, shift or refuse is written as text."""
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


def _text_cell(sheet: Any, text: str) -> Any:
    cell = WriteOnlyCell(sheet, text)
    cell.data_type = "s"  # or one that starts with an equals sign is a formula
    return cell
