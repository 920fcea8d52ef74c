"""OpenTelemetry's GenAI spans and events, as OTLP's JSON or as the SDKs, Jaeger and Zipkin write them."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.calls.conversations import conversations_in
from toda_hf.logs.calls.traces import CALL, EXCHANGE, OTHER, TOOL, Span, seconds_of
from toda_hf.logs.named.envelopes import Found, decoded, find, holding
from toda_hf.logs.vendors import Export, Format, Message, each, pick

TRACE = ("traceId", "trace_id", "traceID", "context.trace_id", "spanContext.traceId")
SPAN = ("spanId", "span_id", "spanID", "context.span_id", "spanContext.spanId", "id")
START = ("startTimeUnixNano", "start_time_unix_nano", "start_time", "startTime", "timeUnixNano", "timestamp")
END = ("endTimeUnixNano", "end_time_unix_nano", "end_time", "endTime")
SESSION = ("gen_ai.conversation.id", "session.id", "gen_ai.thread.id", "langfuse.session.id")
KINDS = {"execute_tool": TOOL, "invoke_agent": EXCHANGE, "invoke_workflow": EXCHANGE}
NOT_TALK = ("embeddings", "create_agent", "retrieval")
FIELDS = {
    "service": "service.name",
    "agent": "gen_ai.agent.name",
    "model": "gen_ai.request.model",
    "user_id": "user.id",
}
# Before version 1.37 of the conventions, each message was an event, or a set of numbered attributes.
MESSAGE_EVENT = re.compile(r"gen_ai\.(system|user|assistant|tool)\.message")
NUMBERED = re.compile(r"gen_ai\.(prompt|completion)\.(\d{1,6})\.(?:tool_calls\.(\d{1,6})\.)?(.+)")
ENDINGS = ("stop", "length", "content_filter", "end_turn", "max_tokens")
# OpenInference numbers its messages too, under other names.
PREFIXES = ("gen_ai.", "llm.input_messages.")
INFERENCE = re.compile(r"llm\.(input|output)_messages\.(\d{1,6})\.message\.(.+)")
INFERENCE_TEXT = re.compile(r"contents\.(\d{1,6})\.message_content\.text")
CAPTURE = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT"


def _is_span(node: Row) -> bool:
    """Return whether an object is a span or a log record of OpenTelemetry."""
    has_content = bool(node.keys() & {"attributes", "tags", "eventName"})
    return has_content and (pick(node, *TRACE) is not None or pick(node, *START) is not None)


def _is_marked(node: Row) -> bool:
    if node.keys() & {"resourceSpans", "resource_spans", "resourceLogs", "resource_logs"}:
        return True
    return _is_span(node) and any(key.startswith(PREFIXES) for key in _attributes(node))


def read(export: Export) -> Iterator[Message]:
    """Give each conversation's messages. Spans hold them only if the application was set to capture them."""
    is_empty = True
    for message in conversations_in(export, _spans(export)):
        is_empty = is_empty and not message.text
        yield message
    if is_empty:
        raise export.refusal("", f"no span has gen_ai.input.messages. Record them by setting {CAPTURE}.")


def _spans(export: Export) -> Iterator[Span]:
    def owner(found: Found) -> object:
        """Return a key that the neighbouring events of one call share, and that nothing else has."""
        is_event = _event_name(found.value).startswith("gen_ai.")
        return (pick(found.value, *TRACE), pick(found.value, *SPAN)) if is_event else found.number

    for key, own in groupby(find(export, _is_span, "span"), owner):
        first, *rest = own
        if isinstance(key, int):
            yield _span(first, list(each(first.value, "events")), name_of(pick(first.value, *SPAN)))
        else:
            yield _span(first, [found.value for found in (first, *rest)], "")


def _span(found: Found, events: Sequence[Row], span_id: str) -> Span:
    node = found.value
    attributes = _attributes(found.near("resource") or {}) | _attributes(node)
    for event in events:
        attributes = _attributes(event) | attributes
    operation = name_of(attributes.get("gen_ai.operation.name"))
    sent, answer = _messages(attributes, events)
    kind = KINDS.get(operation) or (CALL if (sent or answer) and operation not in NOT_TALK else OTHER)
    failed = "error.type" in attributes or name_of(pick(node, "status.code", "status.status_code")).endswith(
        ("2", "ERROR")
    )
    if kind == TOOL:
        sent, answer = attributes.get("gen_ai.tool.call.arguments"), attributes.get("gen_ai.tool.call.result")
        answer = pick(node, "status.message", "status.description") if answer is None and failed else answer
    return Span(
        found.place,
        name_of(pick(node, *TRACE)) or found.place,
        kind,
        sent,
        answer,
        start=_seconds(pick(node, *START)),
        end=_seconds(pick(node, *END)),
        session=next((name_of(attributes[key]) for key in SESSION if attributes.get(key)), ""),
        id=span_id,
        name=name_of(attributes.get("gen_ai.tool.name")),
        call_id=name_of(attributes.get("gen_ai.tool.call.id")),
        failed=failed,
        fields={name: attributes.get(key) for name, key in FIELDS.items()},
    )


def _messages(attributes: Row, events: Sequence[Row]) -> tuple[object, object]:
    """Return what a span sent and what it got, in whichever version of the conventions it is."""
    inferred = _from_openinference(attributes)
    numbered = inferred or attributes
    sent, choices = _numbered(numbered, "prompt", "user"), _numbered(numbered, "completion", "assistant")
    for event in events:
        body = decoded(_value(event.get("body")) or _attributes(event).get("gen_ai.event.content"))
        body = body if isinstance(body, dict) else _attributes(event)
        if match := MESSAGE_EVENT.fullmatch(_event_name(event)):
            sent.append(body | {"role": match[1], "content": _content(body.get("content"))})
        elif _event_name(event) == "gen_ai.choice":
            said = _content(body.get("message"))
            choices.append({"role": "assistant"} | (said if isinstance(said, dict) else {"content": said}))
    answers = decoded(attributes.get("gen_ai.output.messages"))
    # Several messages that each end the answer are alternatives, of which the user sees the first.
    if isinstance(answers, list) and all(pick(own, "finish_reason") in ENDINGS for own in answers):
        answers = answers[:1] if attributes.get("gen_ai.operation.name") not in KINDS else answers
    # OpenInference lists the items of one answer, such as its reasoning and then its words.
    return (
        attributes.get("gen_ai.input.messages") or sent or attributes.get("gen_ai.prompt"),
        answers or (choices if inferred else choices[:1]) or attributes.get("gen_ai.completion"),
    )


def _from_openinference(attributes: Row) -> Row:
    """Return OpenInference's messages under the names of the numbered GenAI attributes."""
    renamed: Row = {}
    parts: dict[str, dict[int, str]] = {}
    for key, value in attributes.items():
        if match := INFERENCE.fullmatch(key):
            message = f"gen_ai.{'prompt' if match[1] == 'input' else 'completion'}.{match[2]}"
            if part := INFERENCE_TEXT.fullmatch(match[3]):
                if attributes.get(f"{key.removesuffix('text')}type", "text") == "text":
                    parts.setdefault(f"{message}.content", {})[int(part[1])] = name_of(value)
            else:
                renamed[f"{message}.{match[3].replace('.tool_call.', '.')}"] = value
    return renamed | {key: "\n".join(own[at] for at in sorted(own)) for key, own in parts.items()}


def _numbered(attributes: Row, side: str, role: str) -> list[Row]:
    """Return the messages in attributes such as `gen_ai.prompt.0.content`."""
    messages: dict[int, Row] = {}
    calls: dict[tuple[int, str], Row] = {}
    for key, value in attributes.items():
        if (match := NUMBERED.fullmatch(key)) and match[1] == side:
            at, call, name = int(match[2]), match[3], match[4].removeprefix("function.")
            message = messages.setdefault(at, {"role": role})
            if call and (at, call) not in calls:
                message.setdefault("tool_calls", []).append(calls.setdefault((at, call), {}))
            (calls[at, call] if call else message)[name] = _content(value) if name == "content" else value
    return [messages[at] for at in sorted(messages)]


def _content(value: object) -> object:
    """Return a list of parts that an attribute holds as JSON, and any other text as it is."""
    parts = decoded(value)
    return (
        parts if isinstance(parts, list) and parts and all(isinstance(own, dict) for own in parts) else value
    )


def _event_name(node: Row) -> str:
    name = pick(node, "eventName", "event_name") or _attributes(node).get("event.name")
    return name_of(name or (None if pick(node, *SPAN) else node.get("name")))


def _attributes(node: object) -> Row:
    listed = pick(node, "attributes", "tags")
    if isinstance(listed, list):
        return {name_of(own["key"]): _value(own.get("value")) for own in listed if pick(own, "key")}
    return listed if isinstance(listed, dict) else {}


def _value(value: Any) -> Any:
    """Return the plain value inside OTLP's wrapper, such as `{"stringValue": "hi"}`."""
    if not (isinstance(value, dict) and len(value) == 1):
        return value
    ((kind, inner),) = value.items()
    if kind in ("kvlistValue", "kvlist_value"):
        return _attributes({"attributes": inner.get("values", [])})
    if kind in ("arrayValue", "array_value"):
        return [_value(own) for own in inner.get("values", [])]
    return inner if kind.endswith(("Value", "_value")) else value


def _seconds(time: object) -> float | None:
    """Return a time in seconds. JavaScript's SDK writes one as a pair of seconds and nanoseconds."""
    return time[0] + time[1] / 1e9 if isinstance(time, list) else seconds_of(time)


OPENTELEMETRY = Format("opentelemetry", "OpenTelemetry's GenAI spans", read, holding(_is_marked))
