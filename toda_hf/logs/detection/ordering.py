"""Puts turns in order: that of their rows, unless a format, a thread or the user says to go by time."""

from collections.abc import Callable, Iterable
from operator import attrgetter

from toda_hf.data.errors import TodaError
from toda_hf.logs.detection.times import TimeColumns
from toda_hf.logs.log import Log, Tally
from toda_hf.logs.moments import DAY_AND_MONTH, NO_ZONE, number_in, read_moment, unix_seconds
from toda_hf.logs.store import Stored

NUMBER, ZONED = "a number", "a time with a zone"


class TurnOrder:
    """Sorts by the time column that the user named, or else warns of a usual one that would change the order.

    Args:
        is_threaded: Whether the rows are replies to each other, whose order in the file says nothing.
    """

    def __init__(self, log: Log, times: TimeColumns, is_threaded: bool = False) -> None:
        self._log, self._times, self._is_threaded = log, times, is_threaded
        self._must_sort = bool(log.layout.time_column or (log.format and log.format.by_time))
        self._sorts_by = 0 if self._must_sort else None

    def check(self, dialogues: Callable[[], Iterable[list[Stored]]]) -> None:
        """Go through the dialogues, and raise or warn of all that is wrong with their times."""
        log = self._log
        if log.format and not self._must_sort:
            return
        for at, column in enumerate(self._times.names):
            differing = Tally()
            try:
                for items in dialogues():
                    if self._by_time(items, at) != items:
                        differing.add(items[0].place)
            except TodaError:
                if self._must_sort:
                    raise
                continue  # nobody said that it holds times
            if self._is_threaded:
                self._sorts_by = at
                return
            if differing and not self._must_sort:
                log.warn(
                    f"{column!r} disagrees with row order in {differing.count:,} conversation(s), as in the "
                    f"one on {differing.first}. To follow it, add {log.option('time_column', column)}."
                )

    def apply(self, items: list[Stored]) -> list[Stored]:
        """Return one dialogue's items in their true order."""
        if self._is_threaded or (self._log.format and self._must_sort):
            items = sorted(items, key=attrgetter("depth"))
        return items if self._sorts_by is None else self._by_time(items, self._sorts_by)

    def _by_time(self, items: list[Stored], at: int) -> list[Stored]:
        if (day_first := self._times.day_first(at)) is not None:
            return self._sorted(items, at, day_first)
        # 01/02/2025 is read both ways, since no other date rules one out.
        ordered = self._sorted(items, at, day_first=False)
        dated = next((item for item in ordered if DAY_AND_MONTH.search(item.times[at])), None)
        if dated and ordered != self._sorted(items, at, day_first=True):
            raise TodaError(
                f"{self._log.at(dated.place)}: the order depends on whether {dated.times[at]!r} has "
                f"the day or the month first. Say which with {self._log.option('dates', 'day-first')} or "
                f"{self._log.option('dates', 'month-first')}."
            )
        return ordered

    def _sorted(self, items: list[Stored], at: int, day_first: bool) -> list[Stored]:
        """Sort by one column, in which a row with no time stays after the one above it."""
        keys: dict[int, float] = {}
        kind, latest = None, float("-inf")
        for item in items:
            if text := item.times[at]:
                place = self._log.at(item.place)
                own, latest = _kind_and_key(text, day_first, place)
                if own == NUMBER and self._log.format:
                    own = ZONED  # a vendor's number is a Unix time, and one file may spell times both ways
                if kind not in (None, own):
                    raise TodaError(f"{place}: {own} follows {kind}. Write all times alike.")
                kind = own
            keys[item.row] = latest
        return sorted(items, key=lambda item: keys[item.row])


def _kind_and_key(text: str, day_first: bool, place: str) -> tuple[str, float]:
    """Return what kind of time the text is, and a number that orders the times of that kind."""
    if (number := number_in(text)) is not None:
        return NUMBER, unix_seconds(number)
    if (moment := read_moment(text, day_first)) is None:
        raise TodaError(f"{place}: {text[:40]!r} is not a time or a number.")
    return "a time without a zone" if moment.tzinfo is NO_ZONE else ZONED, moment.timestamp()
