"""Fills a log from a named format: a row for each of its messages."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import Any

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError, first_line
from toda_hf.data.names import usual_columns
from toda_hf.data.text import id_of
from toda_hf.logs.log import OF_CONVERSATION, Entry, Log
from toda_hf.logs.named.export import Export, Folder, Format, Record
from toda_hf.logs.named.headers import for_header
from toda_hf.logs.named.message import Message
from toda_hf.logs.named.registry import holds_records, named_format, recognise
from toda_hf.logs.named.repeats import counted_once
from toda_hf.logs.quotes import own_words
from toda_hf.logs.replay import Replay

RECOGNISED_RECORDS = 50  # how many of a file's first records may show its format


def add_if_named(log: Log, records: Iterable[Record], is_table: bool = False) -> bool:
    """Fill the log if the records are in a named format, and return whether they are."""
    head = [record.value for record in islice(records, RECOGNISED_RECORDS)]
    found = named_format(log) or recognise(log, lambda own: holds_records(own, head, is_table))
    if found and is_table and not holds_records(found, head) and holds_records(found, head, is_table):
        found = for_header(found, head[0])
    if found:
        add_messages(log, found, records)
    return bool(found)


def add_messages(log: Log, found: Format, records: Iterable[Record], folder: Folder | None = None) -> None:
    """Fill the log with what a format reads in the records."""
    export = Export(log.name, records, folder)
    log.format, log.export = found, export
    messages: Iterable[Message] = Replay(lambda: _messages(log, found, export))
    if found.may_repeat:
        messages = counted_once(list(messages) if isinstance(records, list) else messages)
    entries = Replay(lambda: (_entry(log, message) for message in messages))
    log.entries = list(entries) if isinstance(records, list) else entries
    if not len(log):
        raise TodaError(f"{log.name}, read as {found.title}, has no messages.")
    for doubt in export.doubts:
        log.warn(doubt)


def records_and_sources(log: Log) -> tuple[list[Any], list[Row]] | None:
    """Return a named log's records and, inside them, each row's object. None if a row has none of its own."""
    if log.format is None or log.export is None or log.export.folder:
        return None
    records = list(log.export.records)
    sources = [message.source for message in _messages(log, log.format, replace(log.export, records=records))]
    values = [record.value for record in records]
    own = set(map(id, sources))
    if len(own) < len(sources) or not own <= set(_object_ids(values)):
        return None
    return values, [source for source in sources if source is not None]


def _object_ids(node: object) -> Iterator[int]:
    if isinstance(node, dict):
        yield id(node)
    for child in node.values() if isinstance(node, dict) else node if isinstance(node, list) else ():
        yield from _object_ids(child)


def _messages(log: Log, found: Format, export: Export) -> Iterator[Message]:
    """Give a format's messages. Where it trips over a missing key or a wrong type, the file is at fault."""
    latest = ""
    try:
        for message in found.read(export):
            latest = message.place
            yield message
    except TodaError:
        raise
    except (LookupError, TypeError, AttributeError, ValueError, ArithmeticError) as error:
        cause = f"no {error}" if isinstance(error, KeyError) else first_line(error)
        where = f"{log.name}, after {latest}," if latest else log.name
        raise TodaError(
            f"{where} does not have the structure of {found.title} "
            f"({cause}). Export it again, or name its format with {log.option('format')}."
        ) from error


def _entry(log: Log, message: Message) -> Entry:
    """Make the row that `toda tag` gives back: the conversation's fields, and the message's own cells."""
    text, has_quote = own_words(message.text, log.at(message.place))
    conversation = id_of(message.conversation)
    cells = message.source or {}
    if message.source is None or (text and not usual_columns("text", cells)):
        said = {"speaker": message.speaker or message.role, "text": text}
        cells = cells | {f"turn.{key}" if key in cells else key: value for key, value in said.items()}
    fields = {f"{OF_CONVERSATION}{key}" if key in cells else key: own for key, own in message.fields.items()}
    row = {"dialogue_id": conversation} | fields | cells
    return Entry(
        row, message.place, conversation, cells, said=replace(message, text=text), has_quote=has_quote
    )
