"""Finds a table's header among its first rows, and names the cells below it."""

import operator
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from toda_hf.data.errors import TodaError
from toda_hf.data.names import plain, usual_role
from toda_hf.data.text import name_of
from toda_hf.logs.detection.columns import both_sides
from toda_hf.logs.detection.sides import TRANSCRIPT_COLUMNS, has_both_sides
from toda_hf.logs.layout import candidates
from toda_hf.logs.log import Entry, Log, listing
from toda_hf.logs.named.entries import add_if_named
from toda_hf.logs.named.export import Record
from toda_hf.logs.named.registry import formats, holds_records
from toda_hf.logs.replay import Replay

MAX_TITLE_ROWS = 100


def find_header(log: Log, head: Sequence[Sequence[object]], may_be_prose: bool = False) -> int | None:
    """Return the first row that names a text and a speaker or an id. Failing that, a text alone may do.

    Args:
        may_be_prose: Whether the file may be no table, so that "Chat, 4 March" is only its title.
    """
    rows = [list(filter(None, map(name_of, cells))) for cells in head]
    with_text = [at for at, names in enumerate(rows) if candidates("text", names, log.layout)]
    # Below a row as wide as itself, it may be a row of data that holds the words "message" and "user".
    below_titles = [at for at in with_text if all(len(row) < max(len(rows[at]), 2) for row in rows[:at])]
    for at in with_text:
        may_be_data = at not in below_titles and not log.layout.text_column and any(map(usual_role, rows[at]))
        if not may_be_data and any(candidates(part, rows[at], log.layout) for part in ("speaker", "id")):
            return at
    return next(chain(below_titles, _named_headers(rows), _of_other_shapes(log, rows, may_be_prose)), None)


def _of_other_shapes(log: Log, rows: list[list[str]], may_be_prose: bool) -> Iterator[int]:
    """Give the rows that name a column for each side, or one for whole transcripts."""
    if log.layout.text_column:
        return
    told = {plain(own) for own in (log.layout.user_column, log.layout.agent_column) if own}
    for at, names in enumerate(rows):
        is_widest = all(len(row) < len(names) for row in rows[:at])
        is_alone = len(names) == 1 and at > 0
        known = told if may_be_prose or is_alone else told | TRANSCRIPT_COLUMNS
        if is_widest and (has_both_sides(names) or not known.isdisjoint(map(plain, names))):
            yield at


def _named_headers(rows: list[list[str]]) -> Iterator[int]:
    """Give the rows whose names a format knows, though none of them is a text's."""
    for at, names in enumerate(rows):
        if any(holds_records(own, [dict.fromkeys(names, "")], is_table=True) for own in formats().values()):
            yield at


def no_header(log: Log, head: Sequence[Sequence[object]]) -> TodaError:
    """Return the error for a table in whose first rows no header was found."""
    widest = max((list(filter(None, map(name_of, cells))) for cells in head[:10]), key=len, default=[])
    if not widest:
        return TodaError(f"{log.name} is empty.")
    limit = f" within the limit of {MAX_TITLE_ROWS} rows from the top" * (len(head) >= MAX_TITLE_ROWS)
    if log.layout.text_column:
        wanted = log.option("text_column", log.layout.text_column)
        return TodaError(f"{log.name} has no column for {wanted}{limit}; it starts with {listing(widest)}.")
    return TodaError(
        f"{log.name} has no header with a text column (or message, body, utterance){limit}; it starts with "
        f"{listing(widest)}. Name the column with {log.option('text_column')}, add a header{both_sides(log)}."
    )


def name_cells(log: Log, records: Iterable[tuple[str, Sequence[object]]], too_wide: str = "") -> None:
    """Fill the log with the rows below the header, which is the first record.

    Args:
        records: They are gone through many times.
        too_wide: The mend for a row with more cells than the header. Without one, those get numbered columns.
    """

    def from_header() -> Iterator[tuple[str, Sequence[object]]]:
        return (record for record in records if any(map(name_of, record[1])))

    header_place, header = next(from_header())
    titles = [name_of(cell) for cell in header]
    names = {index: title for index, title in enumerate(titles) if title}
    if len(names) < len(titles) or not too_wide:
        filled = {index for _, cells in from_header() for index, cell in enumerate(cells) if name_of(cell)}
        names = dict(sorted(({index: f"column_{index + 1}" for index in filled} | names).items()))
    for name, count in Counter(names.values()).items():
        if count > 1:
            raise TodaError(f"{log.name}, {header_place}: {count} columns are named {name!r}. Rename one.")

    def is_header(cells: Sequence[object]) -> bool:
        """Return whether a row repeats the header, as it does where two exports were joined."""
        own = (name_of(cell).removeprefix("\ufeff") for cell in cells)
        return len(cells) == len(titles) and all(map(operator.eq, own, titles))

    is_all_named = list(names.values()) == titles

    def entries() -> Iterator[Entry]:
        for place, cells in islice(from_header(), 1, None):
            if is_all_named and len(cells) == len(titles) and titles[-1] not in name_of(cells[-1]):
                yield Entry(dict(zip(titles, cells, strict=True)), place)  # the usual row, in half the time
                continue
            if too_wide and any(map(name_of, cells[len(header) :])):
                raise TodaError(
                    f"{log.name}, {place}: {len(cells)} cells, but the header has {len(header)}. {too_wide}"
                )
            if not is_header(cells):
                yield Entry({name: cells[at] if at < len(cells) else "" for at, name in names.items()}, place)

    if not add_if_named(
        log, Replay(lambda: (Record(row, place) for row, place, *_ in entries())), is_table=True
    ):
        log.entries = Replay(entries)
