"""Finds the tool calls and results in a chat model's messages, in OpenAI's, Anthropic's or Gemini's style."""

from collections.abc import Iterator

from toda_hf.data.dialogue import Row
from toda_hf.data.names import plain, plain_set
from toda_hf.data.text import name_of
from toda_hf.logs.named.message import ToolCall, ToolResult
from toda_hf.logs.named.paths import each, pick

CALL_TYPES = plain_set("tool_use server_tool_use mcp_tool_use tool_call function_call custom_tool_call")
RESULT_TYPES = plain_set(
    "tool_result mcp_tool_result web_search_tool_result tool_call_response function_call_output "
    "custom_tool_call_output"
)
RESULT_ROLES = plain_set("tool function tool_result tool_response function_response observation ipython")
CALL_IDS = ("tool_call_id", "tool_use_id", "call_id", "toolCallId", "toolUseId", "id")


def tools_in(message: Row) -> tuple[ToolCall | ToolResult, ...]:
    """Return the tool calls and results of a chat message, or of an item of OpenAI's Responses API.

    Args:
        message: The message as the log has it. The result is for `Message.tools`.

    Example:
        ```python
        tools_in({"role": "assistant", "tool_calls": [{"function": {"name": "refund", "arguments": "{}"}}]})
        ```
    """
    parts = [part for key in ("content", "parts") for part in each(message, key) if isinstance(part, dict)]
    found = [tool for part in (message, *parts) for tool in _typed(part)]
    found += [_call(call) for call in each(message, "tool_calls") if isinstance(call, dict)]
    if not found and plain(name_of(pick(message, "role", "from", "speaker", "type"))) in RESULT_ROLES:
        found.append(_result(message))
    return tuple(found)


def _typed(part: Row) -> Iterator[ToolCall | ToolResult]:
    kind = plain(name_of(part.get("type")))
    if kind in CALL_TYPES:
        yield _call(part)
    elif kind in RESULT_TYPES:
        yield _result(part)
    elif isinstance(call := pick(part, "function_call", "functionCall", "toolUse"), dict):
        yield _call(call)
    elif isinstance(result := pick(part, "function_response", "functionResponse", "toolResult"), dict):
        yield _result(result)


def _call(call: Row) -> ToolCall:
    name = pick(call, "function.name", "custom.name", "name", "toolName")
    arguments = pick(call, "function.arguments", "custom.input", "arguments", "input", "args")
    return ToolCall(name_of(name), "" if arguments is None else arguments, name_of(pick(call, *CALL_IDS)))


def _result(result: Row) -> ToolResult:
    content = pick(result, "content", "output", "response", "result", "value", "text")
    mark, status = pick(result, "is_error", "isError", "error"), name_of(result.get("status"))
    failed = True if status in ("error", "failed") else None if mark is None else bool(mark)
    name = name_of(pick(result, "name", "toolName"))
    return ToolResult("" if content is None else content, name_of(pick(result, *CALL_IDS)), failed, name)
