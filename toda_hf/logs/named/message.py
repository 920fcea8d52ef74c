"""What a named format makes of an export: messages, with the tool calls and results that they carry."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from toda_hf.data.dialogue import Row


@dataclass(frozen=True, slots=True)
class ToolCall:
    """An agent's call to a tool.

    Attributes:
        name: The tool's name.
        arguments: Text, or any JSON value.
        id: What its result refers to it by. Without ids, results answer the calls in order.
    """

    name: str
    arguments: object = ""
    id: str = ""


@dataclass(frozen=True, slots=True)
class ToolResult:
    """The answer that a tool gave to an agent's call.

    Attributes:
        content: Text, a list of text parts, or any JSON value.
        id: The id of its call.
        failed: Whether the export marks it as an error. With None, content such as `Error: ...` decides.
        name: The tool's name, for a result whose call is not in the export.
    """

    content: object
    id: str = ""
    failed: bool | None = None
    name: str = ""


@dataclass(frozen=True, slots=True)
class Message:
    """One item of a conversation: a turn, some tool calls or results, or something that is left out.

    Attributes:
        conversation: The id of its conversation. Messages with one id are one conversation.
        place: Where it stands in the file, for errors and warnings, as in `line 7, comment 2`.
        text: A string, perhaps of HTML, or a list of content parts. toda cleans it.
        role: `USER` or `SYSTEM` where the export says which side speaks, and otherwise None.
        speaker: The speaker's name or id. `--user`, `--agent` and `--skip` match it, and override `role`.
        aliases: Other names that those flags may use, such as the id behind a display name.
        time: A `datetime`, a date in text, a Unix time in seconds or any finer unit, or a `timedelta`
            from the start of a recording.
        tools: Its calls and results. Results come before its text, and calls after it.
        fields: The conversation's own values, such as a status or a rating. One of its messages is
            enough to carry them.
        left_out: Why it is not a turn, as words that follow a count: `internal note(s)`. A message with
            no text and no reason is passed over in silence.
        source: The object in the export that is this message and no other. `toda tag` gives its cells back,
            and `--nested` writes the tags into it.
        id: Its own id. In a format that `may_repeat`, a second copy within a conversation is left out.
        is_edit: Whether it replaces the earlier message with its id.
        rank: Orders the messages that have the same time, in a format that is sorted `by_time`.
    """

    conversation: str
    place: str
    text: object = ""
    role: str | None = None
    speaker: str = ""
    aliases: tuple[str, ...] = ()
    time: object = None
    tools: tuple[ToolCall | ToolResult, ...] = ()
    fields: Mapping[str, object] = field(default_factory=dict)
    left_out: str = ""
    source: Row | None = None
    id: str = ""
    is_edit: bool = False
    rank: int = 0
