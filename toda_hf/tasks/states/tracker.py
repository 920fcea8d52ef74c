"""`Tracker`: what the user wants, after each of their turns."""

from collections.abc import Callable, Iterator, Mapping
from functools import partial
from os import PathLike, fspath
from threading import Lock
from typing import Any

from toda_hf.data.errors import TodaError
from toda_hf.logs.writing.annotated import STATE_COLUMNS
from toda_hf.models.modeling_tracker import TrackerModel
from toda_hf.models.tagging import TurnError
from toda_hf.models.tracking import SPEAKERS, SYSTEM, Memory, Tracking, offers_of
from toda_hf.runtime.checkpoint import load_tracker, place_on
from toda_hf.runtime.runners import AUTO
from toda_hf.tasks.annotator import Annotator
from toda_hf.tasks.session import own_speaker


class Tracker(Annotator):
    """Tracks the dialogue state: a mapping of each slot that the user has settled so far to its value.

    Args:
        model: The folder or the Hub id of a tracker that `toda train` made.
        revision: A branch, tag or commit of the Hub repository. None of the repository's code is run.
        device: Such as `cpu` or `cuda:1`. The default is a GPU if there is one.
    """

    _columns = STATE_COLUMNS

    def __init__(
        self, model: str | PathLike[str], *, revision: str | None = None, device: str | None = None
    ) -> None:
        device = None if device in (None, AUTO) else str(device)
        self._model = load_tracker(fspath(model), revision=revision)
        place_on(self._model, device)
        super().__init__(fspath(model), sorted(SPEAKERS), False, revision=revision, device=device)

    @property
    def slots(self) -> list[str]:
        return self._model.config.slots

    def track(self, turns: Any, *, progress: bool = False, **layout: Any) -> Any:
        """Give a copy of the turns, in which each of the user's has the `state` after it, and others None.

        A list is one dialogue, in order, unless a `dialogue_id` tells several apart. In a list, a system
        turn may have `values`, a mapping of what it offers; without them, TripPy reads its text.

        Args:
            turns: A list of dicts, a pandas frame or a `datasets.Dataset`; the result is of the same kind.
                Columns, speakers and nested messages are read as `toda track` reads them.
            progress: Show a progress bar on standard error, if that is a terminal.
            layout: The flags of `toda track` that describe a log, as in `text_column="said", user="Kim"`.
        """
        return self._annotate(turns, progress, layout)

    def session(self) -> "TrackerSession":
        """Start a live conversation, whose state follows its turns as they are added."""
        return TrackerSession(self._model)

    def _start(self, turns: Any) -> tuple[Any, Callable[[], Iterator[int]]]:
        tracking = Tracking(turns)
        return tracking, partial(tracking.run, self._model.changes_of)


class TrackerSession:
    """A conversation in progress, made by `Tracker.session`. It keeps the state and the last few turns."""

    def __init__(self, model: TrackerModel) -> None:
        self._model = model
        self._memory = Memory()
        self._lock = Lock()

    @property
    def state(self) -> dict[str, str]:
        """The state after the user's latest turn."""
        return dict(self._memory.state)

    def add(self, speaker: str, text: str, values: Mapping[str, str] | None = None) -> dict[str, Any]:
        """The turn with its `state`, as `Tracker.track` gives it for the conversation so far.

        Args:
            speaker: `user` or `system`, or a usual name for either, such as `customer` or `assistant`.
            values: What a system turn offers, if the bot knows.
        """
        turn: dict[str, Any] = {"speaker": speaker, "text": text, "state": None}
        own = own_speaker(turn, SPEAKERS)
        try:
            offered = offers_of({"values": values}, "the turn") if own == SYSTEM else {}
        except TurnError as error:
            raise TodaError(str(error)) from None
        if own is None:
            return turn
        with self._lock:
            heard = self._memory.hearing(own, text, offered)
            self._memory = heard if own == SYSTEM else heard.changed(self._model.changes_of([heard])[0])
            return turn if own == SYSTEM else turn | {"state": self.state}
