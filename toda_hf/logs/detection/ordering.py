"""Turn order, which is row order unless the user names a time column."""

import re
import warnings
from collections.abc import Callable, Iterable
from datetime import UTC, date, datetime, time

from dateutil.parser import parse

from toda_hf.data.errors import TodaError
from toda_hf.data.text import name_of
from toda_hf.logs.detection.columns import find
from toda_hf.logs.log import Entry, Log, Tally
from toda_hf.logs.store import Spoken

MAX_TIME_CHARACTERS = 100
NUMBER = re.compile(r"-?\d+([.,]\d+)?([eE]\+?\d+)?")
DAY_AND_MONTH = re.compile(r"(?<![\d:./-])(\d\d?)[/.-](\d\d?)[/.-](?:\d\d){1,2}(?![\d:])")
NO_DATE = datetime(2000, 1, 1)


class TurnOrder:
    """Sorts by the time column that the user named, or else warns of a usual one that would."""

    def __init__(self, log: Log) -> None:
        self._log = log
        found = find(log, "time")
        self._columns = found[:1] if log.layout.time_column else [""] if log.format else found
        self._sorts = bool(log.layout.time_column or (log.format and log.format.by_time))
        # For each column: True once a date must have its day first, and False once one must not.
        self._day_first: list[set[bool]] = [set() for _ in self._columns]

    def read_times(self, entry: Entry) -> list[str]:
        """A turn's `times`. All turns pass through here before any is sorted."""
        cells = (
            entry.row.get(column) if column else entry.said and entry.said.time for column in self._columns
        )
        times = [cell.isoformat() if isinstance(cell, date | time) else name_of(cell) for cell in cells]
        for text, day_first in zip(times, self._day_first, strict=True):
            if match := DAY_AND_MONTH.search(text):
                day_first.update(part == 1 for part in (1, 2) if int(match[part]) > 12)
        return times

    def check(self, dialogues: Callable[[], Iterable[list[Spoken]]]) -> None:
        log = self._log
        if log.format and not self._sorts:
            return
        for at, column in enumerate(self._columns):
            differing = Tally()
            try:
                for turns in dialogues():
                    if self._by_time(turns, at) != turns:
                        differing.add(turns[0].place)
            except TodaError:
                if self._sorts:
                    raise
                continue  # nobody said that it holds times
            if differing and not self._sorts:
                log.warn(
                    f"{column!r} disagrees with row order in {differing.count:,} conversation(s), as in the "
                    f"one on {differing.first}. To follow it, add {log.option('time_column', column)}."
                )

    def apply(self, turns: list[Spoken]) -> list[Spoken]:
        return self._by_time(turns, 0) if self._sorts else turns

    def _by_time(self, turns: list[Spoken], at: int) -> list[Spoken]:
        if len(self._day_first[at]) == 1:
            return self._sorted(turns, at, *self._day_first[at])
        # 01/02/2025 is read both ways, since no other date rules one out.
        ordered = self._sorted(turns, at, day_first=False)
        dated = next((turn for turn in ordered if DAY_AND_MONTH.search(turn.times[at])), None)
        if dated and ordered != self._sorted(turns, at, day_first=True):
            raise TodaError(
                f"{self._log.at(dated.place)}: the order depends on whether {dated.times[at]!r} has "
                "the day or the month first. Write the dates with the year first, as in 2025-01-31."
            )
        return ordered

    def _sorted(self, turns: list[Spoken], at: int, day_first: bool) -> list[Spoken]:
        """A row with no time stays after the one above it."""
        keys: dict[int, float] = {}
        kind, latest = None, float("-inf")
        for turn in turns:
            if text := turn.times[at]:
                place = self._log.at(turn.place)
                own, latest = _time(text, day_first and bool(DAY_AND_MONTH.search(text)), place)
                if kind not in (None, own):
                    raise TodaError(f"{place}: {own} follows {kind}. Write all times alike.")
                kind = own
            keys[turn.turn.row] = latest
        return sorted(turns, key=lambda turn: keys[turn.turn.row])


def _time(text: str, day_first: bool, place: str) -> tuple[str, float]:
    """Its kind, and a number that orders those of a kind."""
    if NUMBER.fullmatch(text):
        return "a number", float(text.replace(",", "."))
    try:
        moment = _parse(text[:MAX_TIME_CHARACTERS], day_first)
        kind = "a time with a zone" if moment.tzinfo else "a time without a zone"
        return kind, moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()
    except (ValueError, ArithmeticError) as error:
        raise TodaError(f"{place}: {text[:40]!r} is not a time or a number.") from error


def _parse(text: str, day_first: bool) -> datetime:
    try:
        return datetime.fromisoformat(text)  # much the quicker
    except ValueError:
        with warnings.catch_warnings(action="ignore"):  # of a zone's name that it does not know
            return parse(text, default=NO_DATE, dayfirst=day_first)
