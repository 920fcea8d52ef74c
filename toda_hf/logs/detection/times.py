"""Finds the columns that may say when each row was sent, and reads the best of them as times."""

import re
from collections.abc import Callable, Iterable, Sequence
from datetime import datetime, timedelta

from toda_hf.data.names import plain, plain_set
from toda_hf.logs.detection.columns import find
from toda_hf.logs.layout import DAY_FIRST
from toda_hf.logs.log import Entry, Log, Tally
from toda_hf.logs.moments import CLOCK, DAY_AND_MONTH, NO_DATE, number_in, read_moment, time_text
from toda_hf.logs.stamps import in_usual_spelling
from toda_hf.logs.store import Stored

OF_FORMAT = ""  # stands for the times that a named format gives
DATE_COLUMNS = plain_set("date day")
CREATION_COLUMNS = plain_set("created_at created date_created")  # a ticket's, as often as a message's
MIN_UNIX_TIME = 10**8  # in 1973. A smaller number in a table may count anything.
EXCEL_DAYS, EXCEL_START = range(30_000, 80_000), NO_DATE.replace(year=1899, month=12, day=30)
HAS_CLOCK = re.compile(r"\d:\d\d|\dT\d|\s\d\d?\.\d\d|\d\s?[ap]\.?m\b", re.IGNORECASE)
MINUTES_AND_SECONDS = re.compile(r"(\d{1,3}):(\d\d(?:\.\d+)?)")


class TimeColumns:
    """The cells of every column that may hold times, and what they show of how dates are written."""

    def __init__(self, log: Log) -> None:
        self._log = log
        found = [OF_FORMAT] if log.format and log.layout.time_column is None else find(log, "time")
        self.names = found[:1] if log.layout.time_column else found
        self.date_column = next((own for own in log.message_columns if plain(own) in DATE_COLUMNS), None)
        # For each column: True once a date must have its day first, and False once one must not.
        self._day_first: list[set[bool]] = [set() for _ in self.names]

    def read(self, entry: Entry) -> list[str]:
        """Return a row's cell in each of the columns. Every row must be read before any is sorted."""
        times, cells = [], self._log.own_cells(entry)
        for column, day_first in zip(self.names, self._day_first, strict=True):
            text = in_usual_spelling(
                time_text(entry.said.time if entry.said and not column else cells.get(column))
            )
            if self.date_column and CLOCK.fullmatch(text):
                day = time_text(entry.row.get(self.date_column))
                text = f"{re.sub('[T ]00:00:00$', '', day)} {text}".strip()
            if match := DAY_AND_MONTH.search(text):
                day_first.update(part == 1 for part in (1, 2) if int(match[part]) > 12)
            times.append(text)
        return times

    def day_first(self, at: int) -> bool | None:
        """Return whether a column's dates have the day first, or None if nothing settles it."""
        if self._log.layout.dates:
            return self._log.layout.dates == DAY_FIRST
        return next(iter(self._day_first[at])) if len(self._day_first[at]) == 1 else None


class TurnTimes:
    """Gives turns and tool events their times, from the column that changes most within conversations.

    Attributes:
        columns: The columns that the times come from.
    """

    def __init__(self, log: Log, times: TimeColumns, dialogues: Callable[[], Iterable[list[Stored]]]) -> None:
        self._log, self._times = log, times
        surveys = [_Survey(name) for name in times.names]
        for items in dialogues() if surveys else ():
            for at, survey in enumerate(surveys):
                survey.add(items, at, self._moments(items, at))
        usable = [at for at, survey in enumerate(surveys) if survey.is_usable]
        self._at = max(usable, key=lambda at: surveys[at].changes, default=None)
        self.columns = [] if self._at is None else [times.names[self._at], times.date_column or OF_FORMAT]
        if self._at is not None:
            self._warn(surveys[self._at], self._at)

    def of(self, items: Sequence[Stored]) -> list[datetime | None]:
        """Return the time of each item of one dialogue."""
        return [None] * len(items) if self._at is None else self._moments(items, self._at)

    def _moments(self, items: Sequence[Stored], at: int) -> list[datetime | None]:
        texts = [item.times[at] for item in items]
        day_first = self._times.day_first(at)
        # "00:05" at a conversation's start counts minutes and seconds of a recording.
        counts_minutes = bool(re.fullmatch(r"00?:\d\d(\.\d+)?", next(filter(None, texts), "")))
        moments: list[datetime | None] = []
        latest = None
        for text in texts:
            if counts_minutes and (offset := MINUTES_AND_SECONDS.fullmatch(text)):
                moments.append(NO_DATE + timedelta(minutes=int(offset[1]), seconds=float(offset[2])))
                continue
            moment = self._moment(text, _usually_day_first(text) if day_first is None else day_first)
            while moment and latest and CLOCK.fullmatch(text) and latest - moment > timedelta(hours=12):
                # The talk has gone on past midnight.
                moment += timedelta(days=max(1, (latest - moment).days))
            latest = moment or latest
            moments.append(moment)
        return moments

    def _moment(self, text: str, day_first: bool) -> datetime | None:
        if (number := number_in(text)) is None:
            return read_moment(text, day_first) if HAS_CLOCK.search(text) else None
        if number >= MIN_UNIX_TIME or self._log.format:
            return read_moment(text)
        if number % 1 and number > 0 and int(number) in EXCEL_DAYS:
            return EXCEL_START + timedelta(seconds=round(number * 86_400))
        return None

    def _warn(self, survey: "_Survey", at: int) -> None:
        log = self._log
        if unread := survey.unread:
            log.warn(f"{unread.count:,} time(s) cannot be read, and are left out, first on {unread.first}.")
        if survey.doubtful_date and self._times.day_first(at) is None:
            first, other = ("day", "month") if _usually_day_first(survey.doubtful_date) else ("month", "day")
            log.warn(
                f"took {survey.doubtful_date[:40]!r} to have the {first} first. If it has the {other}, add "
                f"{log.option('dates', f'{other}-first')}."
            )


class _Survey:
    """What the cells of one column have shown so far about whether it holds times."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._read = self._with_several = self.changes = 0
        self.unread, self.doubtful_date = Tally(), ""

    def add(self, items: Sequence[Stored], at: int, moments: Sequence[datetime | None]) -> None:
        known = [moment for moment in moments if moment]
        self._read += len(known)
        self._with_several += len(known) > 1
        self.changes += max(len(set(known)) - 1, 0)
        for item, moment in zip(items, moments, strict=True):
            if item.times[at] and not moment:
                self.unread.add(item.place)
            if not self.doubtful_date and (date := DAY_AND_MONTH.search(item.times[at])):
                self.doubtful_date = item.times[at] * (int(date[1]) != int(date[2]))

    @property
    def is_usable(self) -> bool:
        is_tickets = plain(self._name) in CREATION_COLUMNS and self._with_several and not self.changes
        return self._read >= max(self.unread.count, 1) and not is_tickets


def _usually_day_first(text: str) -> bool:
    """Return whether a date in this style has the day first, as all but slashes with AM or PM do."""
    return not re.search(r"/.*\d\s?[AP]M", text)
