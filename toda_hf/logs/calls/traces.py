"""Picks from a trace the steps that make up the talk, and leaves out an agent's inner workings."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from toda_hf.data.dialogue import Row
from toda_hf.data.labels import SYSTEM, USER
from toda_hf.logs.calls.payloads import messages_in
from toda_hf.logs.moments import read_moment, time_text
from toda_hf.logs.named.cells import ATTACHMENT
from toda_hf.logs.named.message import Message

EXCHANGE, CALL, TOOL, OTHER = "exchange", "call", "tool", "other"
INNER = "call(s) to a model whose answer the user did not see"
UNREAD = "input(s) or output(s) with no message that toda knows"

Speech = tuple[str, str]  # who speaks, and the words


class Span(NamedTuple):
    """Something that an application did while it answered. All of it is JSON.

    Attributes:
        trace: The id that it shares with the other spans of one request.
        kind: `EXCHANGE` has what the user asked and what they were told, `CALL` is one call to a model,
            `TOOL` is a tool's run, and `OTHER` gives only its session and fields.
        start: A Unix time in seconds, as `end` is.
        session: The id of its conversation, if it names one.
        id: Its own id. A second copy of a span with an id is passed over.
        previous: The id of the call that it goes on from.
        name: A tool's name. `call_id` and `failed` are a tool's too.
        row: Its row, if it comes from a table, for `toda tag` to give back.
    """

    place: str
    trace: str
    kind: str
    input: Any = None
    output: Any = None
    start: float | None = None
    end: float | None = None
    session: str = ""
    id: str = ""
    previous: str = ""
    name: str = ""
    call_id: str = ""
    failed: bool = False
    fields: Row | None = None
    row: Row | None = None


class Step(NamedTuple):
    """A span, with the messages that went in and those that came out."""

    span: Span
    inputs: Sequence[Message] = ()
    outputs: Sequence[Message] = ()


def seconds_of(time: object) -> float | None:
    """Return a time, however it is spelt, as a Unix time in seconds."""
    moment = read_moment(text) if (text := time_text(time)) else None
    return moment.timestamp() if moment else None


def is_speech(message: Message) -> bool:
    """Return whether one of the two sides sent the message to the other, in words or as a file."""
    return message.left_out == ATTACHMENT or bool(message.text and not message.left_out)


def speech_in(messages: Sequence[Message], side: str | None = None) -> list[Speech]:
    """Return what was said, perhaps by one side alone, in a form that survives being sent again."""
    said = (own for own in messages if is_speech(own) and side in (None, own.role))
    return [(own.role or own.speaker, " ".join(str(own.text).split())) for own in said]


def steps_of(spans: Sequence[Span]) -> list[Step]:
    """Return the steps of the talk in one trace, whose spans are in the order of their starts."""
    steps: list[Step] = []
    for exchange, inner in _exchanges([_step(span) for span in spans if span.kind != OTHER]):
        steps += _within(exchange, inner) if exchange else inner
    asking = next((step for step in steps if speech_in(step.inputs, USER)), None)
    if asking and steps[0].span.kind == TOOL:  # the user spoke before any tool ran
        question = asking.inputs[: len(asking.inputs) - len(_after_user(asking.inputs))]
        steps.insert(0, Step(asking.span._replace(start=steps[0].span.start), question))
    if not steps and (first := next((span for span in spans if span.input or span.output), None)):
        return [left_out(Step(first), UNREAD)]
    return steps


def left_out(step: Step, reason: str) -> Step:
    """Return a step that says nothing, and is counted."""
    return Step(step.span, outputs=[Message("", step.span.place, left_out=reason)])


def _step(span: Span) -> Step:
    if span.kind == TOOL:
        return Step(span)
    inputs, outputs = messages_in(span.input, USER, span.place), messages_in(span.output, SYSTEM, span.place)
    if (span.input and not inputs) or (span.output and not outputs):
        outputs = [*outputs, Message("", span.place, left_out=UNREAD)]
    if speech_in(outputs, USER):  # a graph answers with its whole state
        answer = _after_user(outputs)
        inputs, outputs = outputs[: len(outputs) - len(answer)], answer
    return Step(span, inputs, outputs)


def _exchanges(steps: Sequence[Step]) -> Iterator[tuple[Step | None, list[Step]]]:
    """Give each outermost exchange that has the user's words, with the calls and tools inside it."""
    exchange: Step | None = None
    inner: list[Step] = []
    for step in steps:
        if step.span.kind != EXCHANGE:
            inner.append(step)
        elif speech_in(step.inputs, USER) and (exchange is None or _is_after(step.span, exchange.span)):
            if exchange:
                yield exchange, inner
                inner = []
            exchange = step
    yield exchange, inner


def _is_after(span: Span, earlier: Span) -> bool:
    return span.start is not None and earlier.end is not None and span.start >= earlier.end


def _within(exchange: Step, inner: Sequence[Step]) -> list[Step]:
    """Go by the model's calls, which have the history, if they took the user's words and gave the answer."""
    question, answer = speech_in(exchange.inputs, USER)[-1], speech_in(exchange.outputs, SYSTEM)[-1:]
    asked = [step for step in inner if question in speech_in(step.inputs)]
    answering = [step for step in inner if (own := speech_in(step.outputs)[-1:]) and answer in (own, [])]
    opening = Step(exchange.span, exchange.inputs)
    if answering and any(step is answering[-1] for step in asked):
        last = next(at for at, step in enumerate(inner) if step is answering[-1])
        chosen = {id(step) for step in asked} & {id(step) for step in inner[: last + 1]}
        steps = [step if id(step) in chosen else _tools_of(step) for step in inner]
        return [opening, *steps] if speech_in(exchange.inputs, SYSTEM) else steps
    closing = exchange if answer or not answering else answering[-1]
    steps = [_tools_of(step, is_seen=step is answering[-1] if answering else False) for step in inner]
    has_tools = any(step.span.kind == TOOL or any(own.tools for own in step.outputs) for step in inner)
    said = [replace(own, tools=()) if has_tools else own for own in closing.outputs]
    end = closing.span.end or max((step.span.end for step in inner if step.span.end), default=None)
    return [opening, *steps, Step(closing.span._replace(end=end), outputs=said)]


def _tools_of(step: Step, is_seen: bool = False) -> Step:
    """Return an inner call without its words. They are counted, unless the exchange has them too."""
    inputs, outputs = (
        [replace(own, text="", left_out="") for own in messages if own.tools]
        for messages in (_after_user(step.inputs), step.outputs)
    )
    is_counted = speech_in(step.outputs) and not is_seen
    return Step(step.span, inputs, [*outputs, *(left_out(step, INNER).outputs if is_counted else ())])


def _after_user(messages: Sequence[Message]) -> list[Message]:
    last = max((at for at, own in enumerate(messages) if own.role == USER and is_speech(own)), default=-1)
    return list(messages[last + 1 :])
