"""Joins each tool call with its result, which makes a dialogue's tool events."""

import json
import re
from collections import defaultdict, deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from datetime import datetime

from toda_hf.data.dialogue import ToolEvent, Turn
from toda_hf.data.labels import USER
from toda_hf.logs.formats.values import as_text
from toda_hf.logs.named.message import ToolCall, ToolResult
from toda_hf.logs.store import Stored

# How a failure reads where nothing marks it: "Error: no such flight", "KeyError: 'id'", a traceback.
FAILURE = re.compile(
    r"\s*(\w{0,40}(error|exception)\s*(:|$)|error\b(?! (rate|count|log))|failed\b|traceback \()", re.I
)


def entries_of(items: Iterable[Stored], times: Iterable[datetime | None]) -> tuple[Turn | ToolEvent, ...]:
    """Return a dialogue's turns and tool events, from its items in their true order."""
    entries: list[Turn | ToolEvent] = []
    waiting = _Waiting()
    for stored, time in zip(items, times, strict=True):
        match stored.item:
            case Turn() as turn:
                entries.append(replace(turn, time=time) if time else turn)
                waiting = _Waiting(waiting) if turn.speaker == USER else waiting
            case ToolCall() as call:
                waiting.add(call, len(entries))
                entries.append(ToolEvent(call.name, as_text(call.arguments), time=time, row=stored.row))
            case ToolResult() as result:
                if (at := waiting.answered_by(result)) is None:
                    at = len(entries)
                    entries.append(ToolEvent(result.name, time=time, row=stored.row))
                text = _result_text(result.content)
                failed = _reads_as_failure(text) if result.failed is None else result.failed
                if isinstance(event := entries[at], ToolEvent):
                    entries[at] = replace(event, result=text, failed=failed)
    return tuple(entries)


class _Waiting:
    """The positions of the calls that have no result yet. Only an id finds one from an `earlier` exchange."""

    def __init__(self, earlier: "_Waiting | None" = None) -> None:
        self._by_id: dict[str, deque[int]] = earlier._by_id if earlier else defaultdict(deque)
        self._answered: set[int] = earlier._answered if earlier else set()
        self._by_name: dict[str, deque[int]] = defaultdict(deque)  # all of them are also under ""
        self._without_id: deque[int] = deque()

    def add(self, call: ToolCall, at: int) -> None:
        (self._by_id[call.id] if call.id else self._without_id).append(at)
        for name in {call.name, ""}:
            self._by_name[name].append(at)

    def answered_by(self, result: ToolResult) -> int | None:
        for queue in (
            (self._by_id[result.id], self._without_id) if result.id else [self._by_name[result.name]]
        ):
            while queue:
                if (at := queue.popleft()) not in self._answered:
                    self._answered.add(at)
                    return at
        return None


def _result_text(content: object) -> str:
    """Return text parts as their words, and any other value as JSON."""
    if isinstance(content, list) and content and all(_is_text_part(part) for part in content):
        return "\n".join(part["text"] for part in content)
    return as_text(content)


def _is_text_part(part: object) -> bool:
    return (
        isinstance(part, dict)
        and isinstance(part.get("text"), str)
        and "text" in str(part.get("type", "text"))
    )


def _reads_as_failure(text: str) -> bool:
    if text.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            answer = json.loads(text)
            is_marked = any(answer.get(key) for key in ("error", "errors", "is_error", "isError"))
            is_denied = any(answer.get(key) is False for key in ("success", "ok"))
            return is_marked or is_denied or answer.get("status") == "error"
    return bool(FAILURE.match(text))
