"""The `events` table of Rasa's SQL store, whose rows a query may give in any order."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.named.cells import rank_of
from toda_hf.logs.named.envelopes import decoded, find, holding
from toda_hf.logs.replay import Replay
from toda_hf.logs.vendors import Export, Format, Message, Record
from toda_hf.logs.vendors.rasa import NEW_SESSION, ROLES, message_of

Moment = tuple[float, int]  # an event's time, and the id of its row


def _is_row(node: Row) -> bool:
    return node.keys() >= {"sender_id", "type_name", "data"}


def read(export: Export) -> Iterator[Message]:
    """Give the event in each row's `data`. Each of a sender's sessions is a conversation."""
    rows = Replay(lambda: (Record(found.value, found.place) for found in find(export, _is_row, "row")))
    senders = replace(export, records=rows).grouped(lambda record: name_of(record.value["sender_id"]))
    starts = {sender: own for sender, records in senders if (own := _later_starts(export, records))}
    for record in rows:
        sender, event = name_of(record.value["sender_id"]), _event(export, record)
        moment = _moment(record.value, event)
        message = message_of(event, sender, bisect_right(starts.get(sender, ()), moment) + 1, record.place)
        yield replace(message, time=moment[0] or None, rank=moment[1], source=record.value)


def _event(export: Export, record: Record) -> Row:
    if not isinstance(event := decoded(record.value["data"]), dict):
        raise export.refusal(record.place, "its `data` is not whole JSON. Export the table with full cells.")
    return {"event": record.value["type_name"]} | event


def _moment(row: Row, event: Row) -> Moment:
    return float(event.get("timestamp") or row.get("timestamp") or 0), rank_of(row.get("id"))


def _later_starts(export: Export, records: Sequence[Record]) -> list[Moment]:
    """Return when each of a sender's sessions after the first began."""
    events = ((record.value, _event(export, record)) for record in records)
    starts, has_talked = [], False
    for moment, kind in sorted(((_moment(*own), own[1]["event"]) for own in events), key=lambda own: own[0]):
        if kind in NEW_SESSION and has_talked:
            starts.append(moment)
        has_talked = kind in ROLES or (has_talked and kind not in NEW_SESSION)
    return starts


RASA_SQL = Format("rasa-sql", "Rasa's SQL store", read, holding(_is_row), in_tables=True, by_time=True)
