"""Finds the messages in JSON-like records: a row each, whether they are flat or nested in conversations."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SYSTEM
from toda_hf.data.names import plain, plain_set
from toda_hf.data.text import name_of
from toda_hf.logs.detection.sides import has_both_sides, is_speech, side_columns
from toda_hf.logs.layout import candidates
from toda_hf.logs.log import OF_CONVERSATION, Entry, Log, listing
from toda_hf.logs.named.entries import add_if_named
from toda_hf.logs.named.export import Record
from toda_hf.logs.replay import Replay

MESSAGE_LISTS = plain_set(
    "messages conversations conversation turns events dialogue dialog utterances comments chat transcript log"
)
EXCHANGE_LISTS = plain_set(
    "exchanges interactions pairs history chat_history data rows records results items"
)


class Conversation(NamedTuple):
    """A list of messages that was found in a record, with the values around it."""

    fields: Row  # its own, beside the messages
    messages: Sequence[object]


def add_records(log: Log, records: Iterable[Record]) -> None:
    """Fill the log from records, each with its place. They are gone through many times, unless in a list."""
    if add_if_named(log, records):
        return
    holding = (own for own in records if not _is_flat(own.value))
    log.is_nested = any(next(_conversations(record, {}, log, place), None) for record, place, _ in holding)
    entries: Iterable[Entry]
    if log.is_nested:
        entries = _with_ids(log, Replay(lambda: _messages(log, records)))
    else:
        entries = Replay(lambda: (Entry(_as_row(record, log, place), place) for record, place, _ in records))
    log.entries = list(entries) if isinstance(records, list) else entries


def _is_flat(record: object) -> bool:
    return isinstance(record, dict) and not any(isinstance(cell, (dict, list)) for cell in record.values())


def add_rows(log: Log, rows: Iterable[object]) -> None:
    """Fill the log from a table's rows or a list's items, whose places are their numbers."""
    records = Replay(lambda: (Record(row, f"row {number}") for number, row in enumerate(rows, start=1)))
    add_records(log, list(records) if isinstance(rows, list) else records)


def _messages(log: Log, records: Iterable[Record]) -> Iterator[Entry]:
    ids: set[str] = set()
    for record, place, _ in records:
        conversations = list(_conversations(record, {}, log, place)) or [
            _without_messages(record, log, place)
        ]
        for number, conversation in enumerate(conversations, start=1):
            within = ", ".join(filter(None, [place, f"conversation {number}" * (len(conversations) > 1)]))
            dialogue_id = _new_id(conversation, ids, log)
            for row, at, message in _rows(log, conversation, within):
                yield Entry(row, at, dialogue_id, message, record)


def _with_ids(log: Log, entries: Replay[Entry]) -> Replay[Entry]:
    """Give each row a `dialogue_id`, unless the only list of messages has ids in it already."""
    first = next(iter(entries)).dialogue_id
    if all(entry.dialogue_id == first for entry in entries) and any(
        candidates("id", entry.message or (), log.layout) for entry in entries
    ):
        return entries
    return Replay(lambda: (e._replace(row={"dialogue_id": e.dialogue_id} | e.row) for e in entries))


def _without_messages(record: object, log: Log, place: str) -> Conversation:
    """Return a record that has no list of messages as a conversation of one row, which may have no text."""
    fields = {} if record == [] else _as_row(record, log, place)
    return Conversation({}, [record]) if _is_message(fields, log) else Conversation(fields, [{}])


def _rows(log: Log, conversation: Conversation, place: str) -> list[tuple[Row, str, Row]]:
    places = [f"{place}, message {n}".lstrip(", ") for n in range(1, len(conversation.messages) + 1)]
    messages = [_as_row(message, log, at) for message, at in zip(conversation.messages, places, strict=True)]
    taken = {key for message in messages for key in message}
    fields = {f"{OF_CONVERSATION}{key}" if key in taken else key: v for key, v in conversation.fields.items()}
    return [(fields | message, at, message) for message, at in zip(messages, places, strict=True)]


def _new_id(conversation: Conversation, ids: set[str], log: Log) -> str:
    """Return a conversation's id, with a number after it if an earlier one has the same."""
    fields = conversation.fields
    keys = [*candidates("id", fields, log.layout), *(key for key in ("sender_id", "id") if key in fields)]
    name = next(filter(None, (name_of(fields[key]) for key in keys)), str(len(ids) + 1))
    while name in ids:
        name = f"{name} ({len(ids) + 1})"
    ids.add(name)
    return name


def _conversations(node: object, outer: Row, log: Log, place: str) -> Iterator[Conversation]:
    if isinstance(node, list) and _holds_messages(node, log):
        yield Conversation(outer, node)
    elif isinstance(node, list):
        for item in node:
            yield from _conversations(item, outer, log, place)
    elif isinstance(node, dict):
        yield from _in_object(node, outer, log, place)


def _in_object(node: Row, outer: Row, log: Log, place: str) -> Iterator[Conversation]:
    lists = [key for key, value in node.items() if _holds_messages(value, log)]
    named = [key for key in lists if plain(key) in MESSAGE_LISTS]
    if not named and (_is_message(node, log) or (not lists and _is_exchange(node, log))):
        return
    lists = lists or [key for key, value in node.items() if _holds_exchanges(key, value, log)]
    if not named and lists and all(isinstance(value, list) for value in node.values()):
        for key in lists:  # conversations by their ids
            yield Conversation(outer | {"dialogue_id": key}, node[key])
    elif len(named or lists) > 1:
        raise TodaError(
            f"{log.name}, {place or 'the document'}: {listing(named or lists)} each hold messages. Keep one."
        )
    elif lists:
        (key,) = named or lists
        yield Conversation(outer | {name: value for name, value in node.items() if name != key}, node[key])
    else:
        inner = {key: list(_conversations(value, {}, log, place)) for key, value in node.items()}
        fields = outer | {key: value for key, value in node.items() if not inner[key]}
        found = [conversation for conversations in inner.values() for conversation in conversations]
        if len(found) != 1:  # a wrapper's fields, unlike a conversation's, are not worth a copy in every row
            yield from found
            return
        # Intercom keeps the opening message apart.
        opening = [fields.pop("source")] if _holds_messages([fields.get("source")], log) else []
        yield Conversation(fields | found[0].fields, [*opening, *found[0].messages])


def _holds_messages(node: object, log: Log) -> bool:
    """Return whether this is a list of messages, and not of conversations that hold such lists."""
    return isinstance(node, list) and any(
        isinstance(item, dict)
        and (_is_message(item, log) or candidates("text", item, log.layout))
        and not any(plain(key) in MESSAGE_LISTS and _holds_messages(item[key], log) for key in item)
        for item in node
    )


def _holds_exchanges(key: str, node: object, log: Log) -> bool:
    if plain(key) not in MESSAGE_LISTS | EXCHANGE_LISTS or not isinstance(node, list):
        return False
    return any(isinstance(item, dict) and _is_exchange(item, log) for item in node)


def _is_exchange(node: Row, log: Log) -> bool:
    """Return whether an object has the words of both sides, as a `question` and an `answer`."""
    texts = [key for key, value in node.items() if isinstance(value, str)]
    if log.layout.user_column and log.layout.agent_column:
        return log.layout.user_column in texts
    answers = (node[key] for tier in side_columns(SYSTEM, texts) for key in tier)
    return has_both_sides(texts) and any(map(is_speech, answers))  # and not the agent's name


def _is_message(node: Row, log: Log) -> bool:
    """Return whether an object is a message. A text that is a list counts only beside a speaker."""
    texts = candidates("text", node, log.layout)
    return isinstance(node.get("event"), str) or (
        bool(texts)
        and (
            bool(candidates("speaker", node, log.layout)) or any(isinstance(node[key], str) for key in texts)
        )
    )


def _as_row(record: object, log: Log, place: str) -> Row:
    if not isinstance(record, dict):
        where = f"{log.name}, {place}" if place else log.name
        raise TodaError(f'{where} should be one object, such as {{"speaker": "user", "text": "Hello"}}.')
    return record
