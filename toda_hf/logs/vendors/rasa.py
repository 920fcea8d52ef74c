"""Rasa's trackers, and the events of its brokers."""

import re
from collections.abc import Iterator
from dataclasses import replace

from toda_hf.data.dialogue import Row
from toda_hf.data.names import plain, usual_columns
from toda_hf.data.text import name_of
from toda_hf.logs.vendors import SYSTEM, USER, Export, Format, Message, Record, each, pick

ROLES = {"user": USER, "bot": SYSTEM, "agent": SYSTEM}
NEW_SESSION = ("session_started", "restart")
# What a button or a reminder sends in the user's name: an intent, not words.
PAYLOAD = re.compile(r"/[\w/.-]+(@[\d.]+)?\s*([{(].*)?|EXTERNAL: .*", re.DOTALL)


def has_record(record: Row) -> bool:
    events = (event for tracker in _trackers(record) for event in tracker["events"])
    return _is_event(record) or any(map(_is_event, events))


def read(export: Export) -> Iterator[Message]:
    """Give every event. A tracker holds all that one sender ever said, and each session is a conversation."""
    sessions: dict[str, int] = {}
    talking: set[str] = set()
    for sender, place, event, fields in _events(export):
        kind = name_of(event.get("event"))
        if kind in NEW_SESSION and sender in talking:
            talking.remove(sender)
            sessions[sender] = sessions.get(sender, 1) + 1
        if kind in ROLES:
            talking.add(sender)
        yield replace(message_of(event, sender, sessions.get(sender, 1), place), fields=fields)


def message_of(event: Row, sender: str, session: int, place: str) -> Message:
    """Return an event as a message of one of its sender's sessions, which count from 1."""
    kind, text = name_of(event.get("event")), name_of(pick(event, *usual_columns("text", event)))
    return Message(
        conversation=f"{sender}, session {session}" if session > 1 else sender,
        place=place,
        text=text if kind in ROLES else "",
        role=ROLES.get(kind),
        speaker=kind,
        time=event.get("timestamp"),
        left_out="button payload(s)" if kind == "user" and PAYLOAD.fullmatch(text) else "",
        source=event,
    )


def _events(export: Export) -> Iterator[tuple[str, str, Row, Row]]:
    """Give each event's sender, its place, the event itself, and its tracker's other fields."""
    trackers = 0
    for record in export.records:
        if isinstance(record.value, dict) and "event" in record.value:
            yield _sender(record.value) or "1", record.place, record.value, {}
            continue
        for tracker in _trackers_of(record, export):
            trackers += 1
            fields = {key: value for key, value in tracker.items() if key != "events"}
            for number, event in enumerate(each(tracker, "events"), start=1):
                sender = _sender(tracker) or _sender(event) or str(trackers)
                yield sender, record.at(f"message {number}"), event, fields


def _trackers_of(record: Record, export: Export) -> list[Row]:
    if trackers := list(_trackers(record.value)):
        return trackers
    raise export.refusal(record.place, "this is neither a Rasa tracker nor an event. Remove it.")


def _trackers(node: object) -> Iterator[Row]:
    """Give the trackers in a record, which may wrap a list of them."""
    if isinstance(node, dict) and isinstance(node.get("events"), list):
        yield node
    elif isinstance(node, list) and node and all(isinstance(own, dict) and "event" in own for own in node):
        yield {"events": node}
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _trackers(child)


def _is_event(row: object) -> bool:
    if not isinstance(row, dict) or not isinstance(row.get("event"), str):
        return False
    has_speaker = any(plain(key) in ("speaker", "role") for key in row)
    return not has_speaker and (row["event"] in ROLES or ("sender_id" in row and row["event"] == "action"))


def _sender(row: Row) -> str:
    return name_of(pick(row, "sender_id", *usual_columns("id", row)))


RASA = Format("rasa", "Rasa's events", read, has_record, in_tables=True)
