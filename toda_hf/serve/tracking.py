"""Chooses the tracker for a request, which may bring slots of its own."""

from collections.abc import Callable, Sequence
from threading import Lock
from typing import Any

from toda_hf.data.dialogue import Dialogue, Row, Turn
from toda_hf.data.errors import TodaError
from toda_hf.data.schemas import read_schema
from toda_hf.data.slots import Schema
from toda_hf.models.tracking import Tracked
from toda_hf.serve.live import LiveModel
from toda_hf.tasks.annotator import Annotator
from toda_hf.tasks.states.tracker import Tracker

# Slots times turns. Each slot is read with each turn, so a small request could otherwise take an hour.
MAX_SLOT_TURNS = 250_000


class Trackers:
    """Gives each request's slots the same network. Nothing is kept of a request's slots.

    Args:
        own: The tracker that the server was started with. Without one, the first request that has slots loads
            the ready tracker.
    """

    def __init__(self, own: Tracker | None) -> None:
        self._loaded = None if own is None else (own, LiveModel(own))
        self.own = self._loaded
        self._lock = Lock()

    def for_slots(self, given: dict[str, Any] | list[Any]) -> tuple["RequestTracker", LiveModel]:
        """Return a tracker of a request's slots, and the same for live conversations."""
        schema = read_schema(given)  # not `load_slots`: a request must never name one of the server's files
        tracker, live = self._load(schema)
        tracker = tracker.with_slots(schema)
        return RequestTracker(tracker), live.of_same_weights(tracker)

    def _load(self, schema: Schema) -> tuple[Tracker, LiveModel]:
        with self._lock:
            if self._loaded is None:
                tracker = Tracker(slots=schema)
                self._loaded = tracker, LiveModel(tracker)
            return self._loaded


class RequestTracker(Annotator[Tracked, Any]):
    """A `Tracker` that refuses more work than a request may ask for, once it has counted the turns."""

    def __init__(self, tracker: Tracker) -> None:
        self.columns = tracker.columns  # type: ignore[misc]
        super().__init__(None, tracker.speakers, tracker.reads)
        self.language_check = tracker.language_check
        self.language_check.is_serving = True
        self._tracker = tracker

    @property
    def counts_tools(self) -> bool:
        return self._tracker.counts_tools

    def track(self, turns: list[Any], **layout: object) -> list[Row]:
        """Return the turns with their states, as `Tracker.track` does."""
        return self._annotate(turns, False, layout)

    def check_size(self, turns: int) -> None:
        """Raise a `TodaError` if this many turns are too many for the slots."""
        slots = len(self._tracker.slots)
        if slots * turns > MAX_SLOT_TURNS:
            raise TodaError(
                f"With {slots} slots of its own, a request may have {MAX_SLOT_TURNS // slots:,} turns, and "
                f"this one has {turns:,}. Send fewer at once."
            )

    def annotate_dialogues(
        self, dialogues: Sequence[Dialogue], progress: Callable[[int], object] | None = None
    ) -> list[list[Tracked]]:
        self.check_size(sum(len(dialogue.turns) for dialogue in dialogues))
        return self._tracker.annotate_dialogues(dialogues)

    def annotate_next(self, turn: Turn, memory: Any) -> tuple[Tracked, Any]:
        return self._tracker.annotate_next(turn, memory)

    def summary(self, result: Tracked) -> tuple[str, ...]:
        return self._tracker.summary(result)
