"""`Tracker`: what the user wants, after each of their turns."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike, fspath
from typing import Any

import pyarrow as pa

from toda_hf.data.dialogue import Dialogue, Row, State, Turn
from toda_hf.logs.dialogues import VALUES
from toda_hf.models.modeling_tracker import TrackerModel
from toda_hf.models.tracking import SPEAKERS, SYSTEM, Memory, Tracked, track_dialogues
from toda_hf.runtime.checkpoint import ready_model
from toda_hf.runtime.runners import AUTO
from toda_hf.tasks.annotator import Annotator
from toda_hf.tasks.session import LiveConversation
from toda_hf.tasks.states.tables import spell_state


class Tracker(Annotator[Tracked, Memory]):
    """Tracks the dialogue state: a mapping of each slot that the user has settled so far to its value.

    Args:
        model: The folder or the Hub id of a tracker that `toda train` made, or a tracker in memory.
        revision: A branch, tag or commit of the Hub repository. None of the repository's code is run.
        device: Such as `cpu` or `cuda:1`. The default is a GPU if there is one.

    Example:
        ```python
        tracker = Tracker("runs/sim-m")
        tracker.track([{"speaker": "user", "text": "three tickets, please"}])[0]["state"]
        ```
    """

    columns = ("state",)

    def __init__(
        self,
        model: str | PathLike[str] | TrackerModel,
        *,
        revision: str | None = None,
        device: str | None = None,
    ) -> None:
        device = None if device in (None, AUTO) else str(device)
        source = fspath(model) if isinstance(model, PathLike) else model
        self._model: TrackerModel = ready_model(source, TrackerModel, revision, device)
        super().__init__(source, sorted(SPEAKERS), (VALUES,), revision=revision, device=device)

    @property
    def slots(self) -> list[str]:
        """The slots that the model can fill."""
        return self._model.config.slots

    def track(self, turns: Any, *, progress: bool = False, **layout: object) -> Any:
        """Return a copy of the turns, in which each of the user's has the `state` after it, and others None.

        A list is one dialogue, in order, unless an id column tells several apart. A system
        turn may have `values`, a mapping of what it offers; without them, TripPy reads its text.

        Args:
            turns: A list of dicts, a pandas frame or a `datasets.Dataset`; the result is of the same kind.
                Columns, speakers and nested messages are read as `toda track` reads them.
            progress: Show a progress bar on standard error, if that is a terminal.
            layout: The flags of `toda track` that describe a log, as in `text_column="said", user="Kim"`.

        Example:
            ```python
            turns = Tracker("my-tracker").track([{"speaker": "user", "text": "two bikes, please"}])
            turns[-1]["state"]
            ```
        """
        return self._annotate(turns, progress, layout)

    def session(self) -> "TrackerSession":
        """Start a live conversation, whose state follows its turns as they are added."""
        return TrackerSession(self)

    def annotate_dialogues(
        self, dialogues: Sequence[Dialogue], progress: Callable[[int], object] | None = None
    ) -> list[list[Tracked]]:
        return track_dialogues(dialogues, self._model.changes_of, progress)

    def annotate_next(self, turn: Turn, memory: Memory | None) -> tuple[Tracked, Memory]:
        heard = (memory or Memory()).hearing(turn)
        if turn.speaker == SYSTEM:
            return {"state": None}, heard
        memory = heard.changed(self._model.changes_of([heard])[0])
        return {"state": dict(memory.state)}, memory

    @property
    def arrow_types(self) -> Mapping[str, object]:
        return {"state": pa.struct(dict.fromkeys(self.slots, pa.string()))}

    def summary(self, result: Tracked) -> tuple[str, ...]:
        return ("" if result["state"] is None else spell_state(result["state"]),)


class TrackerSession(LiveConversation[Tracked, Memory]):
    """A conversation in progress, made by `Tracker.session`.

    It keeps the state and the last few turns, and can be pickled.
    """

    @property
    def state(self) -> State:
        """The state after the user's latest turn."""
        return dict((self._memory or Memory()).state)

    def add(
        self,
        speaker: str | Mapping[str, object],
        text: str | None = None,
        values: Mapping[str, str] | None = None,
    ) -> Row:
        """Return the turn with its `state`, as `Tracker.track` gives it for the conversation so far.

        Args:
            speaker: `user` or `system`, or a usual name for either, such as `customer` or `assistant`. A
                whole message can stand in place of both it and `text`.
            text: What they said.
            values: What a system turn offers, if the bot knows.

        Example:
            ```python
            session = Tracker("my-tracker").session()
            session.add("system", "Is Old Mill all right?", values={"station": "Old Mill"})
            session.add("user", "yes")["state"]
            ```
        """
        return self._add(speaker, text, **({} if values is None else {"values": values}))
