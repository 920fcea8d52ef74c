"""Tables with the user's words in one column, and the agent's in another."""

import re
from collections.abc import Callable, Iterator, Sequence

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SPEAKERS, SYSTEM, USER
from toda_hf.data.names import plain, usual_columns
from toda_hf.data.text import name_of
from toda_hf.logs.detection.columns import find
from toda_hf.logs.detection.sides import is_answer, is_speech, side_columns
from toda_hf.logs.log import Entry, Log, listing
from toda_hf.logs.shapes.splitting import Part, says_who_speaks, split_rows

TWO_WORDS = re.compile(r"[^\W\d]\S* +\w")


def split_sides(log: Log, sample: Sequence[Entry]) -> bool:
    """Make two turns of each row if the table has a column for each side, and return whether it has."""
    columns = _columns(log, sample)
    if not columns:
        return False
    order = _order(log, columns)

    def parts_of(row: Row) -> Iterator[Part]:
        said = [side for side in order if name_of(row.get(columns[side]))]
        for side in said:
            yield {"speaker": side, "text": row[columns[side]]}, side == USER or len(said) == 1

    title = f"two sides in a row (the user in {columns[USER]!r}, the agent in {columns[SYSTEM]!r})"
    split_rows(log, title, columns.values(), parts_of)
    return True


def _columns(log: Log, sample: Sequence[Entry]) -> dict[str, str]:
    """Return each side's column, or nothing if the table has another shape."""
    layout = log.layout
    named = {USER: find(log, "user") if layout.user_column else [], SYSTEM: []}
    named[SYSTEM] = find(log, "agent") if layout.agent_column else []
    is_told = any(named.values())
    if not is_told and (layout.text_column is not None or says_who_speaks(log, sample)):
        return {}
    has_text = bool(usual_columns("text", log.message_columns))
    found = {}
    for side in SPEAKERS:
        others = [own for own in log.message_columns if own not in (*named[USER], *named[SYSTEM])]
        tiers = (
            [own for own in tier if _holds(log, sample, own, _test_of(own, at, has_text and side == SYSTEM))]
            for at, tier in enumerate(side_columns(side, others))
        )
        found[side] = named[side] or next(filter(None, tiers), [])
    if not is_told and not all(found.values()):
        return {}
    for side, flag in ((USER, "user_column"), (SYSTEM, "agent_column")):
        if len(found[side]) != 1:
            whose = f"the {flag.removesuffix('_column')}'s words"
            doubt = f"any of {listing(found[side])} could hold" if found[side] else "no column has a name for"
            raise TodaError(
                f"{log.name} has the two sides in a row, but {doubt} {whose}. Name the column with "
                f"{log.option(flag, next(iter(found[side]), 'NAME'))}."
            )
    return {side: own[0] for side, own in found.items()}


def _test_of(column: str, tier: int, is_beside_text: bool) -> Callable[[object], bool]:
    """Return what one of a column's cells must be like. The vaguer its name, the more like a sentence."""
    if tier == 0 or (tier == 1 and not is_beside_text):
        return lambda cell: isinstance(cell, str | list) and bool(cell)
    if plain(column) in ("response", "reply"):  # which may be a status
        return lambda cell: is_speech(cell) or (isinstance(cell, str) and bool(TWO_WORDS.match(cell)))
    return is_speech  # since `answer` may hold a label, and `agent` a name


def _holds(log: Log, sample: Sequence[Entry], column: str, test: Callable[[object], bool]) -> bool:
    cells = (entry.row.get(column) for entry in sample) if len(sample) == len(log) else log.cells(column)
    return column not in log.class_names and any(map(test, cells))


def _order(log: Log, columns: dict[str, str]) -> tuple[str, str]:
    """Return who speaks first in a row: not the side that answers, and otherwise the one on the left."""
    user_answers, agent_answers = (is_answer(columns[side]) for side in (USER, SYSTEM))
    if user_answers != agent_answers:
        return (SYSTEM, USER) if user_answers else (USER, SYSTEM)
    is_told = log.layout.user_column and log.layout.agent_column
    if is_told or log.columns.index(columns[USER]) < log.columns.index(columns[SYSTEM]):
        return USER, SYSTEM
    log.warn(
        f"took {columns[SYSTEM]!r} to come before {columns[USER]!r} in each row. If the user speaks first, "
        f"add {log.option('user_column', columns[USER])} {log.option('agent_column', columns[SYSTEM])}."
    )
    return SYSTEM, USER
