"""Finds the named formats, toda's own and other packages', and the one that a file is in."""

import pkgutil
from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points

from toda_hf.data.errors import TodaError, did_you_mean, first_line
from toda_hf.data.names import plain
from toda_hf.logs import vendors
from toda_hf.logs.log import Log
from toda_hf.logs.named.export import Format
from toda_hf.logs.named.headers import respelt

ENTRY_POINTS = "toda_hf.formats"
TABLE = "table"  # the `--format` that stands for none: toda goes by the columns


@cache
def formats() -> dict[str, Format]:
    """Return every format by its name. Another package's replaces toda's own of the same name."""
    modules = (
        import_module(f"{vendors.__name__}.{own.name}") for own in pkgutil.iter_modules(vendors.__path__)
    )
    found = [value for module in modules for value in vars(module).values() if isinstance(value, Format)]
    for entry_point in entry_points(group=ENTRY_POINTS):
        try:
            loaded = entry_point.load()
            if not isinstance(loaded, Format):
                raise TypeError("it is not a Format")
        except Exception as error:  # whatever another package's import raises
            raise TodaError(
                f"Cannot load the format {entry_point.value} ({first_line(error)}). Remove its package."
            ) from error
        found.append(loaded)
    return {own.name: own for own in sorted(found, key=lambda own: own.name)}


def named_format(log: Log) -> Format | None:
    """Return the format that the user named, if any."""
    name = log.layout.format
    if name is None or plain(name) == TABLE:
        return None
    for own in formats().values():
        if plain(own.name) == plain(name):
            return own
    names = [*formats(), TABLE]
    raise TodaError(f"There is no format {name!r}.{did_you_mean(name, names)} There are {', '.join(names)}.")


def recognise(log: Log, fits: Callable[[Format], object]) -> Format | None:
    """Return the one format that fits. A user who names a text or speaker column wants the log as a table."""
    if log.layout.format is not None:
        return None
    found = [own for own in formats().values() if fits(own)]
    found = [own for own in found if not own.gives_way] or found
    if found and (log.layout.text_column is not None or log.layout.speaker_column is not None):
        log.warn(f"it looks like {found[0].title}, but is read by its columns, since you named one.")
        return None
    if len(found) > 1:
        raise TodaError(
            f"{log.name} could be {' or '.join(own.title for own in found)}. "
            f"Choose with {' or '.join(log.option('format', own.name) for own in found)}."
        )
    return next(iter(found), None)


def holds_records(own: Format, values: Iterable[object], is_table: bool = False) -> bool:
    """Return whether a format recognises any of these records."""
    if own.has_record is None or (is_table and not own.in_tables):
        return False
    rows = (value for value in values if isinstance(value, dict))
    return any(own.has_record(row) or (is_table and own.has_record(respelt(row))) for row in rows)
