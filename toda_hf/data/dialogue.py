"""A conversation as every model sees it, whichever file, list or live session it came from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from typing import Any

State = dict[str, str]  # each slot that the user has settled, with its value
Row = dict[str, Any]  # cells by column, as users give and get them
NO_ROW = -1


@dataclass(frozen=True, slots=True)
class Turn:
    """One message of one speaker.

    Attributes:
        speaker: `user` or `system`, or a peer's name in talk that has no such sides.
        text: What a reader of the message would see, without markup.
        time: When it was sent, if the log says.
        labels: Its true labels. None means that nobody labelled it, and `()` that it has none.
        signals: Its true signals, with the same two meanings of nothing.
        values: The slots and values that it mentions or offers.
        state: The true dialogue state after it, if that is known.
        row: The position of the input row that it came from.
    """

    speaker: str
    text: str
    time: datetime | None = None
    labels: tuple[str, ...] | None = None
    signals: tuple[str, ...] | None = None
    values: tuple[tuple[str, str], ...] = ()
    state: State | None = None
    row: int = NO_ROW


@dataclass(frozen=True, slots=True)
class ToolEvent:
    """A call that an agent made to a tool between two turns, with what came of it.

    Attributes:
        name: The tool's name.
        arguments: What it was given, usually as JSON.
        result: What it answered, or None if the log does not say.
        failed: Whether the log marks the result as an error.
        time: When it was called, if the log says.
        row: The position of the input row that made the call.
    """

    name: str
    arguments: str = ""
    result: str | None = None
    failed: bool = False
    time: datetime | None = None
    row: int = NO_ROW


@dataclass(frozen=True, slots=True)
class Dialogue:
    """A conversation: its turns and tool events in order, and its own fields, such as a team or a rating."""

    id: str
    entries: tuple[Turn | ToolEvent, ...]
    fields: Mapping[str, object] = field(default_factory=dict)

    @property
    def turns(self) -> list[Turn]:
        """The entries that somebody said."""
        return [entry for entry in self.entries if isinstance(entry, Turn)]

    def with_turns(self, turns: Iterable[Turn]) -> "Dialogue":
        """Return this dialogue with each of its turns replaced by the next of these."""
        new = iter(turns)
        entries = (next(new) if isinstance(entry, Turn) else entry for entry in self.entries)
        return replace(self, entries=tuple(entries))

    def without_answers(self, keep_labels_of: str | None = None, keep_values: bool = False) -> "Dialogue":
        """Return the turns without their true labels, values and states, for a model under test.

        Args:
            keep_labels_of: A speaker whose labels stay, where a paper's protocol gives them to the model.
            keep_values: Keep the lists of what each turn offers, likewise.
        """
        turns = (
            Turn(
                turn.speaker,
                turn.text,
                labels=turn.labels if turn.speaker == keep_labels_of else None,
                values=turn.values if keep_values else (),
            )
            for turn in self.turns
        )
        return replace(self, entries=tuple(turns), fields={})
