"""Joins the steps of one conversation, so that the history which each call repeats counts once."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace

from toda_hf.data.labels import SYSTEM, USER
from toda_hf.logs.calls.payloads import INSTRUCTION
from toda_hf.logs.calls.traces import CALL, INNER, TOOL, Span, Speech, Step, is_speech, left_out, speech_in
from toda_hf.logs.formats.values import as_text
from toda_hf.logs.named.branches import ABANDONED
from toda_hf.logs.named.envelopes import decoded
from toda_hf.logs.named.message import Message, ToolCall, ToolResult


def joined(steps: Sequence[Step]) -> list[Message]:
    """Return the messages of a conversation, given its steps in order."""
    with_history = [step for step in steps if speech_in(step.inputs, SYSTEM)]
    echoed = {said for step in with_history for said in speech_in(step.inputs)}
    prompts = {_prompt(step) for step in with_history}
    history, trace = _History(), None
    for step in steps:
        # A call for a title or a summary has its own prompt, and no other call repeats what it said.
        said = speech_in([*step.inputs, *step.outputs])
        is_aside = step.span.kind == CALL and speech_in(step.inputs) and echoed.isdisjoint(said)
        if with_history and is_aside and _prompt(step) not in prompts:
            step = left_out(step, INNER)
        sends_history = with_history if step.span.kind == CALL else speech_in(step.inputs, SYSTEM)
        history.add(step, may_repeat=bool(sends_history) or step.span.trace == trace)
        trace = step.span.trace
    return history.messages


def _prompt(step: Step) -> tuple[object, ...]:
    return tuple(own.text for own in step.inputs if own.left_out == INSTRUCTION)


class _History:
    """The messages of a conversation so far, to which each call adds only what it does not repeat."""

    def __init__(self) -> None:
        self.messages: list[Message] = []
        self._speech: list[Speech] = []
        self._positions: list[int] = []  # of each of those among the messages
        self._instructions: set[object] = set()
        self._tools = _Tools()

    def add(self, step: Step, may_repeat: bool) -> None:
        """Add what is new in a step.

        Args:
            may_repeat: Whether the same question again is a second try, and not the user saying it twice.
        """
        span = step.span
        if span.kind == TOOL:
            self.messages.append(Message("", span.place, time=span.start, tools=self._tools.run(span)))
            return
        instructions = [own for own in step.inputs if own.left_out == INSTRUCTION]
        self.messages += [own for own in instructions if own.text not in self._instructions]
        self._instructions.update(own.text for own in instructions)
        spoken = [at for at, own in enumerate(step.inputs) if is_speech(own)]
        known = self._known(step, may_repeat)
        # Only the latest of the inputs were sent when the call began.
        latest = max((at for at in spoken if step.inputs[at].role != USER), default=-1)
        for at in range(spoken[known - 1] + 1 if known else 0, len(step.inputs)):
            if is_speech(own := step.inputs[at]) or own.tools:
                self._append(replace(own, time=span.start if at > latest else None), is_fresh=False)
        end = span.end or (span.start if span.kind == CALL else None)  # a trace may take minutes
        for own in step.outputs:
            self._append(replace(own, time=end), is_fresh=span.kind == CALL)

    def _append(self, message: Message, is_fresh: bool) -> None:
        tools = tuple(self._tools.new(message.tools, is_fresh))
        if is_speech(message):
            self._speech += speech_in([message])
            self._positions.append(len(self.messages))
            self._tools = _Tools() if message.role == USER else self._tools
        self.messages.append(replace(message, tools=tools))

    def _known(self, step: Step, may_repeat: bool) -> int:
        """Return how many of the first things said in a step's input are here already."""
        sent, here = speech_in(step.inputs), self._speech
        if (overlap := _overlap(here, sent)) or not sent:
            return overlap
        asked = max((at + 1 for at, (side, _) in enumerate(here) if side == USER), default=0)
        if may_repeat and here[:asked][-len(sent) :] == sent:
            if step.outputs and not step.inputs[-1].tools:
                self._abandon_after(asked)
            return len(sent)
        # The application has trimmed or reworded the history, so go by the last of it that is here.
        answered = max((at + 1 for at, (side, _) in enumerate(sent) if side == SYSTEM), default=0)
        said = set(here)
        known = max((at + 1 for at in range(answered) if sent[at] in said), default=0)
        if known and sent[known - 1][0] == USER and sent[known][0] == SYSTEM and here[-1][0] == SYSTEM:
            known += 1
        return known + _overlap(here, sent[known:])

    def _abandon_after(self, count: int) -> None:
        for at in self._positions[count:]:
            self.messages[at] = replace(self.messages[at], left_out=ABANDONED)
        del self._speech[count:], self._positions[count:]


def _overlap(earlier: list[Speech], later: list[Speech]) -> int:
    """Return the length of the longest end of one list with which the other begins."""
    sizes = range(min(len(earlier), len(later)), 0, -1)
    return next((size for size in sizes if earlier[-size] == later[0] and earlier[-size:] == later[:size]), 0)


class _Tools:
    """The tools used since the user last spoke. One use may show in an answer, a span and later inputs."""

    def __init__(self) -> None:
        self._seen: set[str] = set()
        self._waiting: list[ToolCall] = []
        self._unclaimed: Counter[str] = Counter()  # the names of runs whose call has not been seen

    def run(self, span: Span) -> tuple[ToolCall | ToolResult, ...]:
        """Return a tool's span as a result, after its call if that is new."""
        content, failed = "" if span.output is None else decoded(span.output), span.failed or None
        if call := self._answer(span.call_id, span.name):
            return (ToolResult(content, call.id, failed, call.name),)
        self._unclaimed[span.name] += 1
        call = ToolCall(span.name, "" if span.input is None else decoded(span.input), span.call_id)
        return call, ToolResult(content, call.id, failed, call.name)

    def new(self, tools: Sequence[ToolCall | ToolResult], is_fresh: bool) -> Iterator[ToolCall | ToolResult]:
        """Give the calls and results that have not been seen. The calls in a fresh answer never have."""
        for tool in tools:
            if isinstance(tool, ToolResult):
                is_unasked = tool.id not in self._seen if tool.id else not self._seen
                is_waited_for = not tool.id or any(own.id in (tool.id, "") for own in self._waiting)
                if (is_waited_for and self._answer(tool.id, tool.name)) or (
                    is_unasked and not self._unclaimed
                ):
                    yield tool
                self._seen.add(tool.id)
                continue
            key = tool.id or f"{tool.name} {as_text(decoded(tool.arguments))}"
            if key not in self._seen and self._unclaimed[tool.name]:
                self._unclaimed -= Counter([tool.name])
            elif is_fresh or key not in self._seen:
                self._waiting.append(tool)
                yield tool
            self._seen.add(key)

    def _answer(self, call_id: str, name: str) -> ToolCall | None:
        """Return the waiting call that fits best, which then waits no longer."""
        if not self._waiting:
            return None
        call = max(self._waiting, key=lambda own: (bool(call_id) and own.id == call_id, own.name == name))
        self._waiting.remove(call)
        return call
