"""A live conversation, whose turns are annotated one by one."""

from collections.abc import Mapping
from threading import Lock
from typing import Generic

from toda_hf.data.dialogue import Row, Turn
from toda_hf.data.labels import SYSTEM
from toda_hf.data.messages import is_other_name_of_agent, read_turn
from toda_hf.data.names import plain
from toda_hf.data.results import named
from toda_hf.data.text import name_of
from toda_hf.logs.named.message import ToolCall
from toda_hf.logs.quotes import without_quote
from toda_hf.logs.tools import tools_in
from toda_hf.runtime.streaming import Result
from toda_hf.tasks.annotator import Annotator, Memory

MAX_OPENING_TURNS = 20  # of the user's, kept in case the `system` before them turns out to be a prompt


class LiveConversation(Generic[Result, Memory]):
    """Keeps a small memory of a conversation, so that a late turn costs what an early one does.

    As in a file, `system` is a prompt and no speaker once the agent has another name, such as `assistant`.
    """

    def __init__(self, annotator: Annotator[Result, Memory]) -> None:
        self._annotator = annotator
        self._memory: Memory | None = None
        self._latest: Result | None = None
        self._system_is_prompt = False
        self._opening: list[Turn] | None = []  # None once it is too late to go back
        self._lock = Lock()

    def __getstate__(self) -> dict[str, object]:
        with self._lock:
            return {name: value for name, value in vars(self).items() if name != "_lock"}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state, _lock=Lock())

    def _add(self, speaker: str | Mapping[str, object], text: object, **given: object) -> Row:
        message = dict(speaker) if isinstance(speaker, Mapping) else {"speaker": speaker, "text": text}
        name = name_of(message.get("speaker", message.get("role")))
        content, annotator = message.get("text", message.get("content")), self._annotator
        turn = read_turn(name, content, annotator.speakers, "the turn", message | given, annotator.reads)
        turn = turn and without_quote(turn, content)
        tools = tools_in(message) if annotator.counts_tools else ()
        calls = sum(isinstance(tool, ToolCall) for tool in tools)
        with self._lock:
            if not self._system_is_prompt and is_other_name_of_agent(name):
                self._forget_prompts()
            # In a chat model's own form, a `system` message before any other is its prompt.
            opens_chat = "role" in message and self._memory is None
            is_prompt = plain(name) == SYSTEM and (self._system_is_prompt or opens_chat)
            # As in a file, a message holds results of earlier calls, then its turn, and then its own calls.
            self._memory = annotator.after_tools(self._memory, 0, len(tools) - calls)
            result: Mapping[str, object] = {} if turn is None or is_prompt else self._hear(turn)
            self._memory = annotator.after_tools(self._memory, calls, 0)
            return message | named(result, annotator.column_names(message))

    def _hear(self, turn: Turn) -> Result:
        self._latest, self._memory = self._annotator.annotate_next(turn, self._memory)
        if self._opening is not None:
            if turn.speaker != SYSTEM and len(self._opening) < MAX_OPENING_TURNS:
                self._opening.append(turn)
            elif self._opening:
                self._opening = None
        return self._latest

    def _forget_prompts(self) -> None:
        opening, self._opening, self._system_is_prompt = self._opening, None, True
        if opening is not None:
            self._memory = self._latest = None
            for turn in opening:
                self._hear(turn)
