"""Each row's text, and the conversation that it belongs to."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from toda_hf.data.dialogue import Row
from toda_hf.data.messages import ONLY_DIALOGUE
from toda_hf.data.text import id_of, name_of, text_of
from toda_hf.logs.detection.columns import id_column, names, text_column
from toda_hf.logs.log import Entry, Log

RASA_NEW_SESSION = ("session_started", "restart")
RASA_TALK = ("user", "bot", "agent")


class Message(NamedTuple):
    position: int
    place: str
    row: Row
    text: str
    dialogue_id: str  # empty where other rows have one and this has none


class Messages:
    """Every row of a log, read again for each pass."""

    def __init__(self, log: Log, is_rasa: bool) -> None:
        self.log, self.is_rasa = log, is_rasa
        self.text_column = text_column(log)
        self.id_column = self._id_column()
        self.has_ids = bool(self.id_column or log.conversations or is_rasa)
        self._fills_down = self.id_column is not None and _is_written_once(log, self.id_column)

    def __iter__(self) -> Iterator[Message]:
        log, dialogue_id = self.log, ""
        session_of = _rasa_sessions()
        for position, entry in enumerate(log):
            text = text_of(log.cell(entry.row, self.text_column), log.at(entry.place))
            dialogue_id = self._id_of(entry) or dialogue_id * self._fills_down
            if self.is_rasa:
                dialogue_id = session_of(dialogue_id, name_of(entry.row.get("event")))
            yield Message(position, entry.place, entry.row, text, dialogue_id)

    def _id_of(self, entry: Entry) -> str:
        if self.id_column:
            return id_of(self.log.cell(entry.row, self.id_column))
        return entry.dialogue_id or ONLY_DIALOGUE

    def _id_column(self) -> str | None:
        log = self.log
        if log.layout.id_column is None and log.conversations > 1:
            return None
        is_by_sender = log.layout.id_column is None and self.is_rasa and "sender_id" in log.columns
        column = "sender_id" if is_by_sender else id_column(log)
        return column if column and any(names(log, column)) else None


def _is_written_once(log: Log, column: str) -> bool:
    """Whether each id stands only at the head of its conversation, as merged cells leave it."""
    seen: set[str] = set()
    for name in map(id_of, log.cells(column)):
        if name in seen or not (name or seen):
            return False
        if name:
            seen.add(name)
    return True


def _rasa_sessions() -> Callable[[str, str], str]:
    """A tracker holds all that one sender ever said. Each of its sessions is a dialogue."""
    sessions: dict[str, int] = {}
    talking: set[str] = set()

    def session_of(sender: str, event: str) -> str:
        if sender and event in RASA_NEW_SESSION and sender in talking:
            talking.remove(sender)
            sessions[sender] = sessions.get(sender, 1) + 1
        if event in RASA_TALK:
            talking.add(sender)
        return f"{sender}, session {sessions[sender]}" if sender in sessions else sender

    return session_of
