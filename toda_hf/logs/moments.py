"""Reads a time however it is spelt, and writes one back."""

import re
import warnings
from datetime import UTC, date, datetime, time, timedelta, timezone

from dateutil.parser import parse

from toda_hf.data.text import name_of

MAX_TIME_CHARACTERS = 100
NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE]\+?\d+)?")
DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)[/.-](\d\d?)[/.-](?:\d\d){1,2}(?![\d:])")
CLOCK = re.compile(r"\d\d?(:\d\d){1,2}([.,]\d+)?(\s?[ap]\.?\s?m\.?)?", re.IGNORECASE)
DOTTED_CLOCK = re.compile(r"(^|\s)(\d\d?)\.(\d\d)(?:\.(\d\d))?(?=\s?[ap]\.?m\.?$|$)", re.IGNORECASE)
# Stands for the zone of a time that names none, so that any two times can be compared.
NO_ZONE = timezone(timedelta(0), "no zone")
NO_DATE = datetime(1970, 1, 1, tzinfo=NO_ZONE)  # the day of a bare clock time, and a recording's start
MAX_UNIX_SECONDS = 10**11  # a larger number counts in a finer unit


def time_text(cell: object) -> str:
    """Return a cell that holds a time as text, whichever type it has."""
    if isinstance(cell, timedelta):
        return (NO_DATE + cell).replace(tzinfo=None).isoformat()
    return cell.isoformat() if isinstance(cell, date | time) else name_of(cell)


def number_in(text: str) -> float | None:
    """Return the number that the text is, if it is one."""
    return float(text.replace(",", ".")) if NUMBER.fullmatch(text) else None


def unix_seconds(number: float) -> float:
    """Return a Unix time in seconds, whether it counts those or milli-, micro- or nanoseconds."""
    for _ in range(3):
        number /= 1000 if number >= MAX_UNIX_SECONDS else 1
    return number


def read_moment(text: str, day_first: bool = False) -> datetime | None:
    """Return the time that a date or a Unix time stands for, or None if the text is neither."""
    try:
        if (number := number_in(text)) is not None:
            return datetime.fromtimestamp(unix_seconds(number), UTC)
        moment = _parse(text[:MAX_TIME_CHARACTERS], day_first)
        moment = moment if moment.utcoffset() is not None else moment.replace(tzinfo=NO_ZONE)
        moment.astimezone(UTC)  # fails at the ends of the calendar, as a comparison would later
        return moment
    except (ValueError, ArithmeticError, OSError):
        return None


def spelt(moment: datetime | None) -> str | None:
    """Return a time in ISO 8601, without a zone or a date that its log did not give."""
    if moment is None or moment.tzinfo is not NO_ZONE:
        return moment.isoformat() if moment else None
    return (moment.time() if moment.date() == NO_DATE.date() else moment.replace(tzinfo=None)).isoformat()


def _parse(text: str, day_first: bool) -> datetime:
    try:
        return datetime.fromisoformat(text)  # much the quicker
    except ValueError:
        text = DOTTED_CLOCK.sub(lambda own: f"{own[1]}{own[2]}:{own[3]}:{own[4] or '00'}", text)
        day_first = day_first and bool(DAY_AND_MONTH.search(text))  # but never after a leading year
        with warnings.catch_warnings(action="ignore"):  # of a zone's name that it does not know
            return parse(text, default=NO_DATE.replace(tzinfo=None), dayfirst=day_first)
