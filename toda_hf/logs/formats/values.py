"""Converts values of any type for formats that hold only text, or only JSON."""

import json
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from datetime import date, time
from functools import cache

from toda_hf.data.dialogue import Row
from toda_hf.data.text import is_missing

LABEL_SEPARATOR = re.compile("[|,;]")


class Labels(list[str]):
    """A turn's labels, which a table's cell shows as `a|b`."""


def columns_of(rows: Iterable[Row]) -> list[str]:
    """Return the columns of these rows. Those that end every row, as tags do, come last."""
    columns: Row = {}
    last = None
    for row in rows:
        columns |= row
        keys = list(row)
        if last is None:
            last = keys
        while last and keys[-len(last) :] != last:
            last = last[1:]
    return sorted(columns, key=set(last or ()).__contains__)


def table_of(
    rows: Iterable[Row], leading: Sequence[str] = (), outline: Iterable[Row] | None = None
) -> Iterator[Sequence[object]]:
    """Give the header, which starts with `leading`, and then each row's values.

    The rows are read twice, unless an `outline` with the same keys stands in for them the first time.
    """
    columns = list(dict.fromkeys([*leading, *columns_of(rows if outline is None else outline)]))
    yield columns
    for row in rows:
        yield [row.get(column) for column in columns]


def as_text(value: object) -> str:
    """Return a value as a table's cell shows it. Lists and objects become JSON."""
    if isinstance(value, Labels) and value and not LABEL_SEPARATOR.search("".join(value)):
        value = "|".join(value)
    if type(value) is str:
        return _encodable(value)
    if is_missing(value):
        return ""
    if value is True or value is False or isinstance(value, dict | list | tuple):
        return as_json(value)
    return _encodable(str(_jsonable(value)))


def as_json(value: object, indent: int | None = None) -> str:
    """Return a value as strict JSON, with dates and bytes as text."""
    try:
        text = _encoder(indent).encode(value)
    except (ValueError, TypeError):  # NaN, or an odd key. Looking for them first would triple the time.
        text = _encoder(indent).encode(_jsonable(value))
    return _encodable(text)


@cache
def _encoder(indent: int | None) -> json.JSONEncoder:
    return json.JSONEncoder(ensure_ascii=False, allow_nan=False, indent=indent, default=_jsonable)


def _jsonable(value: object) -> object:
    if isinstance(value, dict):
        return {str(key): _jsonable(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_jsonable(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):  # JSON has no spelling for these
        return None if math.isnan(value) else str(value)
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    return value if value is None or isinstance(value, str | int | float) else str(value)


def _encodable(text: str) -> str:
    """Return a text that UTF-8 can hold. Half an emoji, which JSON allows, stays an escape."""
    return text if text.isascii() else text.encode(errors="backslashreplace").decode()
