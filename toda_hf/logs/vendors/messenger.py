"""Messenger and Instagram: Meta's downloads, a page's conversations in the Graph API, and its webhooks."""

import re
from collections.abc import Iterator
from typing import Any

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.named.cells import ATTACHMENT, DELETED, NOTICE, files_like, scalars_of
from toda_hf.logs.named.envelopes import Found, find, holding, usual_id
from toda_hf.logs.vendors import SYSTEM, USER, Export, Folder, Format, Message, each, pick

BOXES = r"inbox|\w+_threads|message_requests|e2ee_cutover"
THREAD_FILE = rf"([^/]+_activity/)?(messages/)?(({BOXES})/)?([^/]+/)?message_\d+\.json"
# Meta writes these as if the sender had typed them.
STAND_IN = re.compile(
    r".{1,80} sent an attachment\.|(.{1,80} r|R)eacted .{1,16} to your message\s*|(.{1,80} l|L)iked a message"
)
NOTICE_TYPES = ("Call", "Subscribe", "Unsubscribe")


def _is_downloaded(node: Row) -> bool:
    return node.keys() >= {"sender_name", "timestamp_ms"} or node.keys() >= {
        "senderName",
        "timestamp",
        "text",
    }


def _is_listed(node: Row) -> bool:
    return node.keys() >= {"created_time", "from"} and isinstance(node["from"], dict)


def _is_event(node: Row) -> bool:
    return pick(node, "sender.id") is not None and pick(node, "recipient.id") is not None


def _is_marked(node: Row) -> bool:
    first = next(each(node, "messages"), None)
    if isinstance(first, dict) and _is_downloaded(first):
        return bool(node.keys() & {"participants", "thread_path", "threadName"}) or "timestamp_ms" in first
    if _is_listed(node):
        return "message" in node and ("to" in node or name_of(node.get("id")).startswith("m_"))
    is_download = node.keys() >= {"sender_name", "timestamp_ms", "content"}
    return is_download or (_is_event(node) and pick(node, "message.mid") is not None)


def logs_in(folder: Folder) -> list[str]:
    """Return the files of a download's threads. A long thread is split over several."""
    return files_like(folder, THREAD_FILE, _is_marked)


def read(export: Export) -> Iterator[Message]:
    """Give each message. Downloads and the Graph API list the newest first."""
    for found in find(
        export, lambda node: _is_downloaded(node) or _is_listed(node) or _is_event(node), "message"
    ):
        if _is_downloaded(found.value):
            yield _downloaded(found)
        else:
            yield _listed(found) if _is_listed(found.value) else _event(found)


def _downloaded(found: Found) -> Message:
    is_garbled = "timestamp_ms" in found.value  # the downloads of encrypted chats are not
    thread = scalars_of(next(iter(found.outer), {}))
    message, thread = (_repaired(own) if is_garbled else own for own in (found.value, thread))
    text = name_of(pick(message, "content", "text"))
    if pick(message, "is_unsent", "isUnsent"):
        left_out = DELETED
    elif "call_duration" in message or message.get("type") in NOTICE_TYPES or STAND_IN.fullmatch(text):
        left_out = NOTICE
    else:
        left_out = "" if text else ATTACHMENT
    named = usual_id(message) or usual_id(thread) or name_of(pick(thread, "thread_path", "threadName"))
    return Message(
        conversation=named or found.file.rpartition("/")[0] or ("1" if found.file else found.group),
        place=found.place,
        text=text,
        speaker=name_of(pick(message, "sender_name", "senderName")),
        time=pick(message, "timestamp_ms", "timestamp"),
        fields=thread,
        left_out=left_out,
        source=found.value if message == found.value else message,
        rank=-found.number if is_garbled else 0,
    )


def _repaired(node: Row) -> Row:
    """Undo Meta's storing of each byte of UTF-8 as a character."""
    return {key: _as_utf8(value) for key, value in node.items()}


def _as_utf8(value: Any) -> Any:
    try:
        return value.encode("latin-1").decode() if isinstance(value, str) else value
    except UnicodeError:  # someone has repaired it already
        return value


def _listed(found: Found) -> Message:
    message = found.value
    return Message(
        conversation=name_of(found.around("id")) or found.group,
        place=found.place,
        text=message.get("message"),
        speaker=name_of(pick(message, "from.name", "from.username", "from.id")),
        aliases=(name_of(pick(message, "from.id")),),
        time=message["created_time"],
        left_out="" if message.get("message") else ATTACHMENT,
        source=message,
        id=name_of(message.get("id")),
        rank=-found.number,
    )


def _event(found: Found) -> Message:
    """Read a webhook's event. What the page itself sent comes back to it as an echo."""
    event = found.value
    is_page = pick(event, "message.is_echo") or name_of(event["sender"]["id"]) == name_of(found.around("id"))
    text = pick(event, "message.text", "postback.title")
    return Message(
        conversation=name_of(event["recipient" if is_page else "sender"]["id"]),
        place=found.place,
        text=text,
        role=SYSTEM if is_page else USER,
        time=event.get("timestamp"),
        left_out=ATTACHMENT if "message" in event and not text else "",
        source=event.get("message"),
        id=name_of(pick(event, "message.mid")),
    )


MESSENGER = Format(
    "messenger",
    "Messenger's messages",
    read,
    holding(_is_marked),
    logs_in=logs_in,
    by_time=True,
    may_repeat=True,
)
