"""Reads a user's own reasons for contact, from Python or from a file."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from os import PathLike
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import yaml

from toda_hf.data.errors import TodaError
from toda_hf.data.text import name_of
from toda_hf.logs.formats.delimited import SEPARATORS

OwnReasons = Mapping[str, str] | Sequence[str] | str | PathLike[str]
Described = Iterator[tuple[object, object]]  # names, each with a description or a list of them

OTHER = "other"
MAX_REASONS = 1000
MAX_FILE_BYTES = 2_000_000
NAME_COLUMNS = ("name", "reason", "category", "label", "topic", "intent")
DESCRIPTION_COLUMNS = ("description", "meaning", "definition", "example", "examples")
BULLET = re.compile(r"\A\s*(?:[-*•]|\d+[.)])\s+")
MEND = "Give each reason as `name: description`."


def read_own_reasons(given: OwnReasons) -> dict[str, str]:
    """Return each reason's description by its name, without `other`, which every list has anyway.

    Args:
        given: A mapping of names to descriptions, a list of names, or the path of a file with either.
    """
    is_file = isinstance(given, str | PathLike)
    place = str(given) if is_file else "reasons"
    described = _in_file(Path(place)) if is_file else _in_structure(given, place)
    reasons: dict[str, str] = {}
    taken: set[str] = set()
    for cell, description in described:
        parts = description if isinstance(description, list | tuple) else [description]
        if any(isinstance(part, dict | list | tuple) for part in (cell, *parts)):
            raise TodaError(f"{place}: reasons cannot be nested. {MEND}")
        name = name_of(cell)
        if not name:
            raise TodaError(f"{place}: a reason has no name. {MEND}")
        if name.casefold() in taken:
            raise TodaError(f"{place}: the reason {name!r} is listed twice. Join the two.")
        if len(taken) == MAX_REASONS:
            raise TodaError(f"{place} is over the limit of {MAX_REASONS:,} reasons.")
        taken.add(name.casefold())
        if name.casefold() != OTHER:
            reasons[name] = "\n".join(filter(None, map(name_of, parts)))
    if not reasons:
        raise TodaError(f"{place} names no reason. {MEND}")
    return reasons


def _in_file(path: Path) -> Described:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise TodaError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes for a list of reasons.")
    ending = path.suffix.lower()
    if ending == ".xlsx":
        return _in_table(_sheet_rows(path))
    try:
        text = path.read_text(encoding="utf-8-sig")
        if ending in (".csv", ".tsv"):
            return _in_table(list(_delimited_rows(text)))
        if ending == ".json":
            return _in_structure(json.loads(text, object_pairs_hook=_Pairs), str(path))
        if ending in (".yaml", ".yml"):
            return _in_structure(yaml.load(text, _PairsLoader), str(path))
    except UnicodeDecodeError:
        raise TodaError(f"{path} is not UTF-8 text. Save it as that.") from None
    except (ValueError, csv.Error, yaml.YAMLError, RecursionError) as error:
        raise TodaError(f"{path} cannot be read ({' '.join(str(error).split())}). {MEND}") from error
    lines = (BULLET.sub("", line) for line in text.splitlines() if line.strip() and line.lstrip()[0] != "#")
    return (line.partition(":")[::2] for line in lines)


class _Pairs(dict[Any, Any]):
    """A file's mapping, which also remembers a key that was given twice."""

    def __init__(self, pairs: list[tuple[Any, Any]]) -> None:
        super().__init__((str(key), value) for key, value in pairs)
        self.pairs = pairs


class _PairsLoader(yaml.BaseLoader):
    """Leaves every value as text, so that a reason called `no` is not read as false."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> _Pairs:
        return _Pairs(self.construct_pairs(node, deep))


def _in_structure(given: object, place: str) -> Described:
    if isinstance(given, Mapping) and list(given) == ["reasons"] and not isinstance(given["reasons"], str):
        given = given["reasons"]
    if not isinstance(given, Mapping | list | tuple):
        raise TodaError(f"{place} is not a list of reasons. {MEND}")
    for item in [given] if isinstance(given, Mapping) else given:
        if not isinstance(item, Mapping):
            yield item, ""
        elif item is not given and (key := next((key for key in NAME_COLUMNS if key in item), None)):
            values = [item[column] for column in DESCRIPTION_COLUMNS if column in item]
            yield item[key], [part for own in values for part in (own if isinstance(own, list) else [own])]
        else:
            yield from item.pairs if isinstance(item, _Pairs) else item.items()


def _delimited_rows(text: str) -> Iterable[Sequence[object]]:
    lines = text.splitlines(keepends=True)
    separator = max(SEPARATORS, key=lambda own: sum(own in line for line in lines))
    return csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)


def _sheet_rows(path: Path) -> list[Sequence[object]]:
    from openpyxl import load_workbook

    try:
        return list(load_workbook(path, data_only=True).worksheets[0].values)
    except (BadZipFile, KeyError) as error:
        raise TodaError(f"{path} is not an Excel workbook. Save it as .xlsx again.") from error


def _in_table(rows: Sequence[Sequence[object]]) -> Described:
    """Read the columns that a header names. Without one, the first cell is the name."""
    filled = [cells for row in rows if any(cells := [name_of(cell) for cell in row])]
    for position, cells in enumerate(filled):
        header = [cell.casefold() for cell in cells]
        name = next((header.index(column) for column in NAME_COLUMNS if column in header), None)
        described = [at for at, column in enumerate(header) if column in DESCRIPTION_COLUMNS]
        if name is not None:
            for row in filled[position + 1 :]:
                row += [""] * len(header)
                yield row[name], [row[at] for at in described]
            return
    yield from ((cells[0], cells[1:]) for cells in filled)
