"""Sorts spans into conversations, on disk, by their sessions or else by the history that they repeat."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import replace
from itertools import groupby
from operator import attrgetter, itemgetter

from toda_hf.data.labels import USER
from toda_hf.logs.calls.history import joined
from toda_hf.logs.calls.traces import EXCHANGE, Span, Speech, Step, speech_in, steps_of
from toda_hf.logs.formats.values import as_text
from toda_hf.logs.log import Tally
from toda_hf.logs.named.export import Export
from toda_hf.logs.named.message import Message, ToolCall

SCHEMA = """
    CREATE TABLE spans (trace TEXT, copy INTEGER UNIQUE, start REAL, is_inner INTEGER, span TEXT);
    CREATE TABLE traces (trace TEXT PRIMARY KEY, conversation TEXT);
    CREATE TABLE ids (id TEXT PRIMARY KEY, conversation TEXT);
    CREATE TABLE ends (mark INTEGER, next INTEGER, speech TEXT, conversation TEXT);
    CREATE INDEX by_mark ON ends (mark, next);
"""
BY_TIME = """
    SELECT trace, span FROM spans WINDOW own AS (PARTITION BY trace)
    ORDER BY min(start) OVER own, min(rowid) OVER own, start, is_inner, rowid
"""
BY_CONVERSATION = """
    SELECT conversation, span FROM spans JOIN traces USING (trace)
    ORDER BY min(spans.rowid) OVER (PARTITION BY conversation), traces.rowid, start, is_inner, spans.rowid
"""
OPEN = 0  # in place of the next input, at an end that nothing has gone on from


def conversations_in(export: Export, spans: Iterable[Span]) -> Iterator[Message]:
    """Give the messages in an export's spans, a conversation at a time."""
    with closing(sqlite3.connect("")) as database:
        database.executescript(SCHEMA)
        copies = Tally()
        for span in spans:
            if not database.execute(
                "INSERT OR IGNORE INTO spans VALUES (?, ?, ?, ?, ?)", _row(span)
            ).rowcount:
                copies.add(span.place)
        if copies:
            export.warn(f"passed over {copies.count:,} repeated record(s), first on {copies.first}.")
        for trace, own in _grouped(database.execute(BY_TIME)):
            database.execute("INSERT INTO traces VALUES (?, ?)", (trace, _conversation(database, own)))
        for conversation, own in _grouped(database.execute(BY_CONVERSATION)):
            yield from _messages(json.loads(conversation), own)


def _row(span: Span) -> tuple[object, ...]:
    """Return a span as a row. JSON also carries half an emoji, which SQLite's text cannot."""
    copy = hash(repr((span.id, span.start, span.session, span.input, span.output))) if span.id else None
    return json.dumps(span.trace), copy, span.start, span.kind != EXCHANGE, json.dumps(span, default=as_text)


def _grouped(rows: Iterable[tuple[str, str]]) -> Iterator[tuple[str, list[Span]]]:
    for key, own in groupby(rows, itemgetter(0)):
        yield key, [Span(*json.loads(span)) for _, span in own]


def _messages(conversation: str, spans: Sequence[Span]) -> Iterator[Message]:
    steps = [step for _, own in groupby(spans, attrgetter("trace")) for step in steps_of(list(own))]
    fields = {key: value for span in spans for key, value in (span.fields or {}).items() if value is not None}
    rows = {span.place: span.row for span in spans if span.row}
    for message in joined(steps):
        if message.text or message.tools or message.left_out:
            yield replace(
                message, conversation=conversation, fields=fields, source=rows.pop(message.place, None)
            )
    for place, row in rows.items():
        yield Message(conversation, place, source=row)


def _conversation(database: sqlite3.Connection, spans: Sequence[Span]) -> str:
    """Return, as JSON, the id of the conversation that a trace belongs to. Earlier traces must come first."""
    session = next((span.session for span in spans if span.session), "")
    conversation = json.dumps(session or spans[0].trace)
    if previous := next((json.dumps(span.previous) for span in spans if span.previous and not session), ""):
        found = database.execute("SELECT conversation FROM ids WHERE id = ?", (previous,)).fetchone()
        conversation = found[0] if found else conversation
    if not session and (steps := steps_of(spans)):
        conversation = (not previous and _continued(database, steps)) or conversation
        messages = joined(steps)
        for mark, _ in _marks(messages)[-1:]:
            end = (mark, OPEN, json.dumps(_hashes(messages)), conversation)
            database.execute("INSERT INTO ends VALUES (?, ?, ?, ?)", end)
    ids = ((json.dumps(span.id), conversation) for span in spans if span.id)
    database.executemany("REPLACE INTO ids VALUES (?, ?)", ids)
    return conversation


def _continued(database: sqlite3.Connection, steps: Sequence[Step]) -> str:
    """Return the conversation whose end is the history that a trace starts from, if there is one.

    One call goes on from each end, because two users may open alike. The same call again is a second try.
    """
    inputs = next((step.inputs for step in steps if speech_in(step.inputs)), ())
    sent, sides = _hashes(inputs), [side for side, _ in speech_in(inputs)]
    query = "SELECT rowid, speech, conversation FROM ends WHERE mark = ? AND next = ?"
    for following in (OPEN, whole := hash(tuple(sent))):
        for mark, count in reversed(_marks(inputs)):
            for row, speech, conversation in database.execute(query, (mark, following)):
                if USER in sides[:count] and json.loads(speech)[-count:] == sent[:count]:
                    database.execute("UPDATE ends SET next = ? WHERE rowid = ?", (whole, row))
                    return conversation
    return ""


def _hashes(messages: Sequence[Message]) -> list[int]:
    return [hash(said) for said in speech_in(messages)]


def _marks(messages: Sequence[Message]) -> list[tuple[int, int]]:
    """Return a mark for each point at which a call may have ended, and how much had been said by then."""
    marks: list[tuple[int, int]] = []
    latest: list[Speech] = []
    count = 0
    for message in messages:
        calls = [tool.id or tool.name for tool in message.tools if isinstance(tool, ToolCall)]
        for said in speech_in([message]):
            latest, count = [*latest[-1:], said], count + 1
            marks.append((hash(tuple(latest)), count))
        marks += [(hash((*latest[-1:], call)), count) for call in calls]
    return marks
