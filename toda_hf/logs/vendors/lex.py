"""Amazon Lex V1 and V2: conversation logs, as CloudWatch gives them out, and V2's utterance analytics."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.named.cells import ATTACHMENT, scalars_of
from toda_hf.logs.named.envelopes import decoded, find, holding
from toda_hf.logs.named.ssml import spoken
from toda_hf.logs.replay import Replay
from toda_hf.logs.vendors import SYSTEM, USER, Export, Format, Message, Record, each, pick

MARKS = {"sessionId", "sessionState", "botResponse", "botName", "bot", "messages", "messageVersion"}
CARDS = ("CustomPayload", "ImageResponseCard")
INTENT = ("sessionState.intent.name", "intent", "associatedIntentName")
FIELDS = {"bot": ("bot.name", "botName"), "locale": ("bot.localeId", "locale", "localeId")}
# CloudWatch's export to S3 puts the time in front of each entry.
EXPORTED_LINE = re.compile(r'\d{4}-\d\d-\d\dT[\d:.]+Z \{.*"inputTranscript"')


def _is_entry(node: Row) -> bool:
    if "inputTranscript" in node:
        return bool(node.keys() & MARKS)
    return node.keys() >= {"sessionId", "sessionState"} or node.keys() >= {"utterance", "botResponses"}


def read(export: Export) -> Iterator[Message]:
    """Give the user's words and then the bot's, which are all that an entry's `messages` holds."""
    entries = Replay(lambda: (_entry(record) for record in export.records if record.value != ""))
    for found in find(replace(export, records=entries), _is_entry, "entry"):
        entry = found.value
        if not (session := name_of(pick(entry, "sessionId", "userId"))):
            export.warn("some entries name no session, so they are read as one conversation.")
        if not entry.keys() & {"inputTranscript", "utterance"}:
            export.warn("some entries hold only the bot's words. Conversation logs have the user's too.")
        time = found.near("timestamp", "utteranceTimestamp", "@timestamp")
        fields = {name: own for name, paths in FIELDS.items() if isinstance(own := pick(entry, *paths), str)}
        message = partial(Message, session or found.group, found.place, time=time, fields=fields)
        request = f"{entry['requestId']} {time}" if entry.get("requestId") and time else ""
        cells = scalars_of(entry) | {"intent": pick(entry, *INTENT)}
        yield message(pick(entry, "inputTranscript", "utterance"), USER, source=cells, id=request)
        replies = _replies(entry)
        has_words = not all(map(_is_card, replies))
        for number, reply in enumerate(replies):
            # A card that comes alone asks its question in its title.
            title = "" if has_words else pick(reply, "imageResponseCard.title")
            text = title if _is_card(reply) else spoken(pick(reply, "content", "value"))
            left_out = ATTACHMENT if _is_card(reply) and not text else ""
            yield message(text, SYSTEM, left_out=left_out, id=request and f"{request} {number}")


def _is_card(reply: Row) -> bool:
    return pick(reply, "contentType", "type") in CARDS


def _entry(record: Record) -> Record:
    if not isinstance(record.value, str):
        return record
    time, _, entry = record.value.partition(" ")
    return record._replace(value={"timestamp": time, "message": entry})


def _replies(entry: Row) -> list[Row]:
    """Return the bot's messages. V1 has one text, which holds JSON where the bot sent several."""
    if text := entry.get("botResponse"):
        return list(each(decoded(text), "messages")) or [{"content": text}]
    return list(each(decoded(pick(entry, "messages", "botResponses") or []), ""))


LEX = Format(
    "lex",
    "Amazon Lex's logs",
    read,
    holding(_is_entry),
    has_text=lambda start: bool(EXPORTED_LINE.match(start)),
    in_tables=True,
    by_time=True,
    may_repeat=True,
)
