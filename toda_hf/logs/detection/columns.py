"""Finds which of a log's columns plays which part. It never guesses between two that differ."""

import operator
from collections.abc import Callable, Hashable, Iterator

from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SPEAKERS
from toda_hf.data.names import COLUMNS, FLAG_COLUMNS, plain, usual_role
from toda_hf.data.text import name_of, text_of
from toda_hf.logs.layout import candidates, folded
from toda_hf.logs.log import Log, listing


def text_column(log: Log) -> str:
    """Return the column of the messages' texts, or raise an error that gives the flag."""

    def texts(column: str) -> Iterator[str]:
        return (" ".join(text_of(cell, log.name).split()) for cell in log.cells(column))

    return _only(log, "text", _required(log, "text"), texts)


def labels_column(log: Log, part: str) -> str:
    """Return the column of true `labels`, or of the true `state`."""
    column = _only(log, part, _required(log, part), lambda column: names(log, column))
    if part == "state" and f"{column}_scores" in log.message_columns:
        log.warn(f"its {column} is a tracker's guess. If you have corrected it, delete {column}_scores.")
    return column


def signals_column(log: Log) -> str | None:
    """Return the column `signals`, unless the scores beside it show that a tagger wrote it."""
    columns = {plain(column): column for column in log.message_columns}
    if "signals" in columns and "signalscores" in columns:
        log.warn("its signals are a tagger's guesses, and are left out. To use them, delete signal_scores.")
        return None
    return columns.get("signals")


def speaker_column(log: Log) -> str | None:
    """Return the column that says who speaks. Of `author` and `author_type`, it is the one with roles."""
    found = find(log, "speaker")
    if log.layout.speaker_column is None:
        with_roles = [column for column in found if _holds_roles(log, column)]
        flags = [column for column in found if plain(column) in FLAG_COLUMNS]
        if (log.layout.user or log.layout.agent) and len(flags) < len(found):  # the names are in the other
            told = {folded(name) for name in (*log.layout.user, *log.layout.agent)}
            flags = [own for own in flags if not told.isdisjoint(map(folded, names(log, own)))]
            found = [own for own in found if own in flags or plain(own) not in FLAG_COLUMNS]
        with_roles = with_roles or flags
        if not with_roles:
            others = [column for column in log.message_columns if column not in find(log, "text")]
            with_roles = [column for column in others if _holds_roles(log, column, both=True)]
        found = with_roles or found
    if not found:
        return None
    return _only(log, "speaker", found, lambda column: (usual_role(n) or n for n in names(log, column)))


def id_column(log: Log) -> str | None:
    """Return the column that tells conversations apart, if there is one."""
    found = find(log, "id")
    if not found and log.layout.id_column is None and not log.is_nested:
        found = [column for column in log.columns if plain(column) == "id" and _repeats(log, column)]

    def grouping(column: str) -> Iterator[int]:
        first: dict[str, int] = {}
        return (first.setdefault(name, at) for at, name in enumerate(names(log, column)))

    return _only(log, "id", found, grouping) if found else None


def _repeats(log: Log, column: str) -> bool:
    """Return whether most rows share their id with another, as messages' own ids do not."""
    ids = set()
    for name in names(log, column):
        ids.add(name)
        if not name or 2 * len(ids) > len(log) + 1:
            return False
    return True


def find(log: Log, part: str) -> list[str]:
    """Return the columns that could play a part. One that the user named must be there."""
    named = log.layout.column(part)
    columns = log.columns if named else [own for own in log.message_columns if own not in log.split_columns]
    found = candidates(part, columns, log.layout)
    if named and not found:
        option = log.option(f"{part}_column", named)
        raise TodaError(f"{log.name} has no column for {option}; it has {listing(log.columns)}.")
    if len(found) > 1:
        return [column for column in found if any(names(log, column))] or found[:1]
    return found


def names(log: Log, column: str) -> Iterator[str]:
    """Give each of a column's cells as a name."""
    return map(name_of, log.cells(column))


def _required(log: Log, part: str) -> list[str]:
    if found := find(log, part):
        return found
    usual = ", ".join(" ".join(COLUMNS[part]).split()[1:5])
    raise TodaError(
        f"{log.name} has no {part} column (or {usual}); it has {listing(log.message_columns)}. "
        f"Name it with {log.option(f'{part}_column')}{both_sides(log) * (part == 'text')}."
    )


def both_sides(log: Log) -> str:
    """Return the end of a sentence that tells the user how to read two sides from one row."""
    return f", or use {log.option('user_column')} and {log.option('agent_column')} if a row holds both sides"


def _only(log: Log, part: str, found: list[str], meaning: Callable[[str], Iterator[Hashable]]) -> str:
    first, *others = found
    for other in others:
        if any(map(operator.ne, meaning(other), meaning(first))):
            raise TodaError(
                f"{log.name}: both {first!r} and {other!r} could be the {part} column. "
                f"Choose with {log.option(f'{part}_column', first)} or {log.option(f'{part}_column', other)}."
            )
    return first


def _holds_roles(log: Log, column: str, both: bool = False) -> bool:
    roles = set()
    for name in filter(None, names(log, column)):
        if (role := usual_role(name)) is None:
            return False
        roles.add(role)
    return roles >= set(SPEAKERS) if both else bool(roles)
