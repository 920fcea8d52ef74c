"""Finds the messages in what was sent to a language model or an agent, and in what it answered."""

import re
from collections.abc import Iterator
from dataclasses import replace

from toda_hf.data.dialogue import Row
from toda_hf.data.labels import SYSTEM, USER
from toda_hf.data.names import plain, plain_set, usual_role
from toda_hf.data.text import name_of
from toda_hf.logs.named.cells import ATTACHMENT
from toda_hf.logs.named.envelopes import decoded
from toda_hf.logs.named.message import Message, ToolCall, ToolResult
from toda_hf.logs.named.paths import each, pick
from toda_hf.logs.tools import RESULT_ROLES, tools_in

INSTRUCTION = "instruction(s) to the model"
REASONING = "piece(s) of reasoning"
INSTRUCTORS = plain_set("system developer")
# LangChain gives a message's role as its type, or as the name of its class.
TYPED_ROLES = {"human": "user", "ai": "assistant", "system": "system", "tool": "tool"}
WORDS = ("", "text", "input_text", "output_text", "refusal", "input_audio", "output_audio", "audio")
THOUGHTS = ("reasoning", "thinking", "redacted_thinking")
# Where a request or an answer may keep its messages or its bare words, the likeliest first.
KEYS = {
    USER: "messages contents input new_message user_message user_input user_query query question message "
    "prompt text content kwargs args",
    SYSTEM: "choices candidates generations output messages final_output answer response reply result "
    "completion output_text message text content",
}
# JSON that a limit on size has cut short, or a Python object as it prints. Neither is anyone's words.
BROKEN_DATA = re.compile(r"""\s*(\[\s*)?\{\s*["']\w""")
ALTERNATIVES = ("choices", "candidates", "generations")  # of which the user sees the first


def messages_in(payload: object, side: str, place: str) -> list[Message]:
    """Return the messages of a request or an answer, in the style of any of the usual APIs and frameworks.

    Args:
        side: Whose any bare words are: `USER` for a request, and `SYSTEM` for an answer.
    """
    if isinstance(payload := decoded(payload), str) and BROKEN_DATA.match(payload):
        return []
    messages: list[Message] = []
    called: set[str] = set()
    for item in _items(payload, side):
        message = message_of(item, place)
        if message.role is None and message.speaker in called:  # LangChain.js gives the tool as the role
            message = replace(message, text="", tools=(ToolResult(message.text, name=message.speaker),))
        called.update(tool.name for tool in message.tools if tool.name)
        messages.append(message)
    return messages


def is_item(node: Row) -> bool:
    """Return whether an object is a chat message, or another item of OpenAI's Responses API."""
    kind = name_of(node.get("type"))
    has_body = bool(node.keys() & {"content", "parts", "tool_calls", "function_call", "refusal", "text"})
    return (
        bool(_speaker(node) and has_body) or kind == "reasoning" or kind.endswith(("_call", "_call_output"))
    )


def message_of(item: Row, place: str) -> Message:
    """Return an item as a message, which has no conversation yet."""
    speaker, content = _speaker(item), pick(item, "content", "parts", "text")
    message = Message("", place, speaker=speaker, tools=tools_in(item) or _built_in(item))
    if item.get("type") == "reasoning":
        return replace(message, left_out=REASONING)
    if not speaker or plain(speaker) in RESULT_ROLES:
        is_definition = pick(content, "type") == "function"  # Langfuse lists LangChain's tools as messages
        return replace(message, tools=()) if is_definition else message
    text = _words(content) or name_of(pick(item, "refusal", "audio.transcript"))
    if plain(speaker) in INSTRUCTORS:
        return replace(message, text=text, left_out=INSTRUCTION)
    left_out = ""
    if content and not text and not message.tools:
        is_thought = any(pick(part, "type") in THOUGHTS for part in each(content, ""))
        left_out = REASONING if is_thought else ATTACHMENT
    return replace(message, text=text, role=usual_role(speaker), left_out=left_out)


def _items(node: object, side: str) -> Iterator[Row]:
    speaker = "user" if side == USER else "assistant"
    if isinstance(node, str | int | float) or (isinstance(node, list) and all(map(_is_part, node))):
        yield from [{"role": speaker, "content": node}] * (node not in ("", []))
    elif isinstance(node, list) and any(each(node, "choices.delta")):  # the chunks of a streamed answer
        pieces = (own for own in each(node, "choices") if not own.get("index"))
        yield {"role": speaker, "content": "".join(pick(own, "delta.content") or "" for own in pieces)}
    elif isinstance(node, list):
        for item in node:
            yield from _items(item, side)
    elif isinstance(node, dict) and "lc" in node and isinstance(node.get("kwargs"), dict):
        yield node["kwargs"] | {"type": node["id"][-1]}  # the path of a LangChain class
    elif isinstance(node, dict) and is_item(node):
        yield node
    elif isinstance(node, dict):
        values = {
            plain(key): own[:1] if key in ALTERNATIVES and isinstance(own, list) else own
            for key, own in node.items()
        }
        found = (list(_items(values.get(plain(key)), side)) for key in KEYS[side].split())
        yield from next(filter(None, found), ())


def _is_part(node: object) -> bool:
    return isinstance(node, dict) and "type" in node and not is_item(node) and "lc" not in node


def _speaker(item: Row) -> str:
    kind = name_of(item.get("type")).removesuffix("Chunk").removesuffix("Message").lower()
    return name_of(item.get("role")) or TYPED_ROLES.get(kind, "")


def _words(content: object) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, map(_words, content)))
    if not isinstance(content, dict):
        return name_of(content)
    is_words = name_of(content.get("type")) in WORDS and not content.get("thought")
    return (
        _words(pick(content, "text", "content", "refusal", "transcript", "value", "parts"))
        if is_words
        else ""
    )


def _built_in(item: Row) -> tuple[ToolCall | ToolResult, ...]:
    """Return the use of a tool that OpenAI runs itself. One item may hold both its call and its result."""
    kind, call_id = name_of(item.get("type")), name_of(pick(item, "call_id", "id"))
    answer = pick(item, "error", "output", "outputs", "results")
    failed = bool(item.get("error")) or item.get("status") == "failed"
    result = ToolResult(answer or "", call_id, failed or None)
    if not kind.endswith("_call"):
        return (result,) if kind.endswith("_call_output") else ()
    name = name_of(item.get("name")) or kind.removesuffix("_call")
    call = ToolCall(name, pick(item, "arguments", "action", "queries", "code", "operation") or "", call_id)
    return (call, result) if answer or failed else (call,)
