"""Finds the tool calls and results in the rows of a table, or in messages of no named format."""

import json
from contextlib import suppress

from toda_hf.data.dialogue import Row
from toda_hf.data.names import NO, YES, plain, plain_set
from toda_hf.data.text import name_of
from toda_hf.logs.detection.messages import ReadRow
from toda_hf.logs.log import Log
from toda_hf.logs.named.message import ToolCall, ToolResult
from toda_hf.logs.tools import CALL_TYPES, RESULT_ROLES, tools_in

# For each part of a tool's row, the names that its column may have, with the surest first.
PARTS = {
    "name": "tool tool_name function function_name name",
    "arguments": "arguments tool_arguments tool_args tool_input args parameters input",
    "result": "tool_result tool_output result output",
    "id": "tool_call_id tool_use_id",
    "failed": "failed tool_failed is_error tool_error error",
    "succeeded": "success succeeded ok",
    "status": "tool_status status",
}
FAILURES = plain_set("error failed failure timeout timed_out")
CALL_COLUMNS = ("tool_calls", "function_call")
CHAT_COLUMNS = (*CALL_COLUMNS, "type")  # with content in parts, these are where a chat model's tools show


class ToolRows:
    """Reads the tools in each row of one log.

    Attributes:
        columns: The columns that describe the tools, as far as any row has had one.
    """

    def __init__(self, log: Log, text_column: str) -> None:
        self._text_column = text_column
        by_name = {plain(column): column for column in log.message_columns if column != text_column}
        found = {part: [by_name.get(plain(own)) for own in names.split()] for part, names in PARTS.items()}
        self._columns = {part: next(filter(None, own)) for part, own in found.items() if any(own)}
        self._is_chat = any(column in log.message_columns for column in CHAT_COLUMNS)
        self.columns: set[str] = set()

    def of(self, row: ReadRow, speaker: str) -> tuple[ToolCall | ToolResult, ...]:
        """Return the calls and results in a row, whose speaker has this name."""
        if row.entry.said:
            return row.entry.said.tools
        message = row.entry.message or row.entry.row
        content = message.get(self._text_column)
        if (role := plain(speaker)) in RESULT_ROLES or role in CALL_TYPES:
            return (isinstance(content, list) and tools_in({"content": content})) or self._of_tool(
                message, role
            )
        if not (self._is_chat or isinstance(content, list)):
            return ()
        return tools_in(message | {key: _parsed(message[key]) for key in CALL_COLUMNS if key in message})

    def _of_tool(self, message: Row, role: str) -> tuple[ToolCall | ToolResult, ...]:
        cells = {part: message.get(column) for part, column in self._columns.items()}
        self.columns.update(
            column for part, column in self._columns.items() if part not in ("status", "succeeded")
        )
        name, id_, content = (
            name_of(cells.get("name")),
            name_of(cells.get("id")),
            message.get(self._text_column),
        )
        arguments = cells.get("arguments") if name_of(cells.get("arguments")) else None
        if role in CALL_TYPES:
            if isinstance(call := _parsed(content), dict) and "name" in call:  # as ShareGPT has it
                return tools_in({"tool_calls": [call]})
            return (ToolCall(name, arguments or content or "", id_),)
        content = content if name_of(content) else cells.get("result") or ""
        if arguments is None:
            return (ToolResult(content, id_, _has_failed(cells), name),)
        id_ = id_ or "this row's"
        return ToolCall(name, arguments, id_), ToolResult(content, id_, _has_failed(cells), name)


def _has_failed(cells: Row) -> bool | None:
    """Return what the row's marks say, or None if it has none. An `error` may hold its own description."""
    failed, succeeded, status = (
        plain(name_of(cells.get(part))) for part in ("failed", "succeeded", "status")
    )
    if failed:
        return failed not in NO and failed not in ("none", "null")
    if succeeded in YES | NO:
        return succeeded in NO
    return status in FAILURES or None


def _parsed(cell: object) -> object:
    """Return the JSON that a cell holds as text, or else the cell."""
    if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
        with suppress(ValueError, RecursionError):
            return json.loads(cell)
    return cell
