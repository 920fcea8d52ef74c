"""`Tracker`: what the user wants, after each of their turns."""

from collections.abc import Callable, Mapping, Sequence
from os import PathLike, fspath
from typing import TYPE_CHECKING, Any, cast

import pyarrow as pa

from toda_hf.data.dialogue import Dialogue, Row, State, Turn
from toda_hf.data.errors import TodaError
from toda_hf.logs.dialogues import VALUES
from toda_hf.models.guided_memory import GuidedMemory
from toda_hf.models.tracking import SPEAKERS, Memory, Tracked
from toda_hf.ready_models import TRACKER
from toda_hf.runtime.runners import AUTO
from toda_hf.tasks.annotator import Annotator
from toda_hf.tasks.session import LiveConversation
from toda_hf.tasks.states.following import following_of, load_following
from toda_hf.tasks.states.slot_files import load_slots
from toda_hf.tasks.states.tables import spell_state

if TYPE_CHECKING:
    from toda_hf.models.modeling_tracker import StateModel

AnyMemory = Memory | GuidedMemory


class Tracker(Annotator[Tracked, AnyMemory]):
    """Tracks the dialogue state: a mapping of each slot that the user has settled so far to its value.

    Args:
        model: The folder or the Hub id of a tracker that `toda train` made, or a tracker in memory.
            Without one, toda's ready tracker fills the `slots`.
        slots: The slots to fill: a mapping of names to descriptions, a JSON Schema, a tool's definition, an
            SGD schema, a pydantic model, or the path of a file with one of those.
        backend: What runs the model: `auto`, `onnx` in 8 bits, `onnx-fp32` or `torch`.
        revision: A branch, tag or commit of the Hub repository. None of the repository's code is run.
        device: Such as `cpu` or `cuda:1`. The default is a GPU if there is one.

    Example:
        ```python
        tracker = Tracker(slots={"tickets": "how many tickets to buy"})
        tracker.track([{"speaker": "user", "text": "three tickets, please"}])[0]["state"]
        ```
    """

    columns: tuple[str, ...] = ("state",)  # type: ignore[misc]  # a schema-guided tracker has more

    def __init__(
        self,
        model: "str | PathLike[str] | StateModel | None" = None,
        *,
        slots: object = None,
        backend: str = AUTO,
        revision: str | None = None,
        device: str | None = None,
    ) -> None:
        device = None if device in (None, AUTO) else str(device)
        if model is None and slots is None:
            raise TodaError("Describe the slots to fill with `slots=`, or name a tracker that you trained.")
        source = TRACKER if model is None else fspath(model) if isinstance(model, PathLike) else model
        schema = None if slots is None else load_slots(slots)
        self._following = load_following(source, schema, revision, backend, device)
        self.columns = self._following.columns
        arguments = {"slots": schema, "backend": backend, "revision": revision, "device": device}
        super().__init__(source, sorted(SPEAKERS), (VALUES,), **arguments)

    @property
    def slots(self) -> list[str]:
        """The slots that the model can fill."""
        return list(self._following.names)

    def with_slots(self, slots: object) -> "Tracker":
        """Return a tracker of other slots, which shares this one's loaded model, and so is quick to make.

        Args:
            slots: In any of the forms that `Tracker` takes.

        Example:
            ```python
            booking = Tracker(slots={"day": "the day of the visit"})
            refund = booking.with_slots({"order": "the number of the order"})
            ```
        """
        schema, other = load_slots(slots), object.__new__(type(self))  # `copy` would load the model again
        vars(other).update(vars(self), _arguments=self._arguments | {"slots": schema})
        other._following = following_of(self._following.network, schema)
        return other

    def track(self, turns: Any, *, progress: bool = False, **layout: object) -> Any:
        """Return a copy of the turns, in which each of the user's has the `state` after it, and others None.

        A schema-guided tracker also gives `state_scores`, its confidence in each value, and `state_turns`,
        the `turn_id` that set each. A list is one dialogue, in order, unless an id column tells several
        apart. A system turn may have `values`, a mapping of what it offers; without them, its text is read.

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
        return list(map(list, self._following.track(dialogues, progress)))

    def annotate_next(self, turn: Turn, memory: Any) -> tuple[Tracked, AnyMemory]:
        return self._following.hear(turn, memory)

    @property
    def counts_tools(self) -> bool:
        return "state_turns" in self.columns

    def after_tools(self, memory: Any, calls: int, results: int) -> AnyMemory | None:
        return (memory or GuidedMemory()).after_tools(calls, results) if calls or results else memory

    @property
    def arrow_types(self) -> Mapping[str, object]:
        cells = {"state": pa.string(), "state_scores": pa.float64(), "state_turns": pa.int64()}
        return {column: pa.struct(dict.fromkeys(self.slots, cells[column])) for column in self.columns}

    def summary(self, result: Tracked) -> tuple[str, ...]:
        state, scores = result["state"], cast(Row, result).get("state_scores")
        return ("" if state is None else spell_state(state, scores),)


class TrackerSession(LiveConversation[Tracked, AnyMemory]):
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
