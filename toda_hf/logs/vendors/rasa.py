"""Rasa's tracker events, in which an event's type is its speaker."""

import re

from toda_hf.data.labels import SYSTEM, USER
from toda_hf.data.text import name_of
from toda_hf.logs.detection.columns import names
from toda_hf.logs.detection.messages import Message
from toda_hf.logs.layout import candidates
from toda_hf.logs.log import Log, Tally

SPEAKERS = {"user": USER, "bot": SYSTEM, "agent": SYSTEM}
# What a button or a reminder sends in the user's name: an intent, not words.
PAYLOAD = re.compile(r"/[\w/.-]+(@[\d.]+)?\s*([{(].*)?|EXTERNAL: .*", re.DOTALL)


def is_rasa(log: Log) -> bool:
    return (
        log.layout.speaker_column is None
        and "event" in log.message_columns
        and not {"speaker", "role"} & set(candidates("speaker", log.message_columns, log.layout))
        and ("sender_id" in log.columns or not SPEAKERS.keys().isdisjoint(names(log, "event")))
    )


class EventReader:
    speakers = frozenset(SPEAKERS.values())

    def __init__(self, log: Log) -> None:
        self._log = log
        self._payloads = Tally()

    def speaker_of(self, message: Message) -> str | None:
        event = name_of(message.row.get("event"))
        if event == USER and PAYLOAD.fullmatch(message.text):
            self._payloads.add(message.place)
            return None
        return SPEAKERS.get(event) if message.text else None

    def warn(self) -> None:
        self._log.pass_over(self._payloads, "button payload(s)")
