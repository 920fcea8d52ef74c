"""Finds a vendor's objects in whatever wraps them: a page of an API, a webhook or a cloud's log."""

import json
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import count, islice
from typing import Any, NamedTuple

from toda_hf.data.dialogue import Row
from toda_hf.data.names import usual_columns
from toda_hf.data.text import name_of
from toda_hf.logs.log import Tally
from toda_hf.logs.named.cells import names_its_role
from toda_hf.logs.named.export import Export
from toda_hf.logs.named.paths import pick

Test = Callable[[Row], object]

MAX_DEPTH = 10
RECOGNISED_OBJECTS = 300  # how many of a record's objects may show its format
RECOGNISED_ITEMS = 50  # and how many items of any one list
# The keys under which logs keep a JSON document as text.
AS_TEXT = frozenset({"message", "@message", "body", "content", "Content", "data", "payload"})
# What a page of an API says when another follows.
MORE = ("next_page", "next_url", "has_more", "meta.has_more", "NextToken", "nextPageToken", "pages.next")


class Found(NamedTuple):
    """A vendor's object, and where it was found.

    Attributes:
        outer: The objects around it, the nearest first.
        number: Counts the objects of the export from 1.
        group: Numbers the lists that the objects stand in, as the id of a conversation that has none. The
            pages of one list have one number, and so do all objects that stand in no list.
    """

    value: Row
    place: str
    outer: tuple[Row, ...]
    number: int
    group: str
    file: str

    def at(self, part: str) -> str:
        """Return the place of something inside the object."""
        return f"{self.place}, {part}" if self.place else part

    def around(self, *paths: str) -> Any:
        """Return the value at one of the paths in the nearest object around this one that has any."""
        return next((own for node in self.outer if (own := pick(node, *paths)) is not None), None)

    def near(self, *paths: str) -> Any:
        """Return the value at one of the paths in this object, or else around it."""
        own = pick(self.value, *paths)
        return self.around(*paths) if own is None else own


def holding(test: Test) -> Callable[[Row], bool]:
    """Return a format's `has_record`, for records that are or wrap an object that passes the test."""
    return lambda record: any(map(test, islice(_objects(record), RECOGNISED_OBJECTS)))


def find(export: Export, test: Test, noun: str) -> Iterator[Found]:
    """Give the outermost objects that pass a test, and warn of records without one and of missing pages.

    Args:
        noun: What such an object is called in a place, as in `line 3, comment 2`.
    """
    numbers, groups, empty = count(1), count(1), Tally()
    group = loose_group = ""
    latest_list, has_more = None, False
    for record in export.records:
        inside = 0
        for inside, (value, outer, within) in enumerate(_search(record.value, test, (), None), start=1):
            if within is None:
                group = loose_group = loose_group or str(next(groups))
            elif within is not latest_list and not has_more:
                group = str(next(groups))
            latest_list, has_more = within, any(pick(node, path) for node in outer for path in MORE)
            place = record.place if within is None and record.place else record.at(f"{noun} {inside}")
            yield Found(value, place, outer, next(numbers), group, record.file)
        if not inside:
            empty.add(record.place)
            has_more = False
    if empty and empty.first:
        export.warn(f"passed over {empty.count:,} record(s) with no {noun}, first on {empty.first}.")
    if has_more:
        export.warn("its last page says that more follow. Add the other pages to the file.")


def decoded(value: Any) -> Any:
    """Return the object, list or string that a text holds as JSON, however often it was encoded."""
    with suppress(ValueError):
        while isinstance(value, str) and value.lstrip()[:1] in ("{", "[", '"'):
            value = json.loads(value)
    return value


def usual_id(row: Row) -> str:
    """Return the id of a conversation that a row gives under a usual name, such as `ticket_id`."""
    cells = (row[key] for key in usual_columns("id", (key for key in row if key != "call_id")))
    return next(filter(None, (name_of(own.get("id") if isinstance(own, dict) else own) for own in cells)), "")


def _children(node: Row) -> Iterator[Any]:
    is_query_result = node.get("field") == "@message"  # of CloudWatch's Logs Insights
    for key, value in node.items():
        child = decoded(value) if key in AS_TEXT or is_query_result else value
        if isinstance(child, dict | list):
            yield child


def _search(
    node: object, test: Test, outer: tuple[Row, ...], within: list[Any] | None
) -> Iterator[tuple[Row, tuple[Row, ...], list[Any] | None]]:
    """Give each object that passes, the objects around it, and the nearest list that holds it."""
    if isinstance(node, list):
        for item in node:
            yield from _search(item, test, outer, node)
    elif isinstance(node, dict) and test(node):
        yield node, outer, within
    elif isinstance(node, dict) and len(outer) < MAX_DEPTH:
        for child in _children(node):
            yield from _search(child, test, (node, *outer), within)


def _objects(node: object, depth: int = 0) -> Iterator[Row]:
    """Give a record's first objects. A plain message is no envelope, whatever raw data it keeps."""
    if isinstance(node, list):
        for item in node[:RECOGNISED_ITEMS]:
            yield from _objects(item, depth)
    elif isinstance(node, dict):
        yield node
        if depth < MAX_DEPTH and not _is_plain_message(node):
            for child in _children(node):
                yield from _objects(child, depth + 1)


def _is_plain_message(node: Row) -> bool:
    """Return whether this is a chat message or a tool's result, whose content may be any vendor's object."""
    if names_its_role(node) or ("type" in node and "output" in node):
        return True
    texts, speakers = ([node[key] for key in usual_columns(part, node)] for part in ("text", "speaker"))
    has_words = any(isinstance(own, str) and not own.startswith("{") for own in texts)
    return has_words and any(isinstance(own, str) for own in speakers)
