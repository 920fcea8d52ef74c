"""What a user says about a log, where toda cannot tell by itself."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from typing import Any
from unicodedata import normalize

from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.data.names import plain, usual_columns

DAY_FIRST, MONTH_FIRST = "day-first", "month-first"


@dataclass(frozen=True)
class Layout:
    """Each field is a flag of the commands that read logs. An empty column name means "there is none"."""

    text_column: str | None = None
    speaker_column: str | None = None
    id_column: str | None = None
    time_column: str | None = None
    labels_column: str | None = None
    user: tuple[str, ...] = ()
    agent: tuple[str, ...] = ()
    skip: tuple[str, ...] = ()
    sheet: str | None = None
    encoding: str = "utf-8"
    state_column: str | None = None
    format: str | None = None
    dates: str | None = None
    user_column: str | None = None
    agent_column: str | None = None

    def column(self, part: str) -> str | None:
        """Return the column that the user named for a part, such as `text`."""
        return getattr(self, f"{part}_column")


USUAL = Layout()
KEYS = tuple(field.name for field in fields(Layout))


def make_layout(given: Mapping[str, object]) -> Layout:
    """Return the layout that flags or keyword arguments describe. One name can stand for a list of them."""
    keys: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
    for key, value in keys.items():
        if key not in KEYS:
            raise TodaError(f"There is no option {key!r}.{did_you_mean(key, KEYS)}")
        if key in ("user", "agent", "skip"):
            keys[key] = tuple(map(str, value if isinstance(value, list | tuple | set) else [value]))
        else:
            keys[key] = str(value)
    if keys.get("dates", DAY_FIRST) not in (DAY_FIRST, MONTH_FIRST):
        raise TodaError(f"Dates are {DAY_FIRST} or {MONTH_FIRST}, not {keys['dates']!r}.")
    return Layout(**keys)


def folded(name: str) -> str:
    """Return a speaker's name as it is compared with a flag's: in any case, spacing and Unicode spelling."""
    return " ".join(normalize("NFC", name).split()).casefold()


def candidates(part: str, columns: Iterable[str], layout: Layout) -> list[str]:
    """Return the columns that could play a part: the one that the user named, or those with a usual name."""
    columns, named = list(columns), layout.column(part)
    if named is None:
        return usual_columns(part, columns)
    exact = [column for column in columns if named and column == named]
    return exact or [column for column in columns if plain(named) and plain(column) == plain(named)]
