"""Slack: a workspace's export, one of its files, the pages of its API, and its message events."""

import re
from collections.abc import Iterator
from pathlib import PurePosixPath

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.named.cells import ATTACHMENT, DELETED, NOTICE, files_like, names_its_role
from toda_hf.logs.named.envelopes import Found, find, holding, usual_id
from toda_hf.logs.vendors import SYSTEM, Export, Folder, Format, Message, pick

TS = re.compile(r"\d{9,10}\.\d{1,6}")
DAY_FILE = r"\d{4}-\d\d-\d\d\.json"
INDEXES = {"channels.json", "groups.json", "dms.json", "mpims.json", "users.json"}
SPEECH = ("", "bot_message", "thread_broadcast", "reply_broadcast", "file_share", "me_message")  # by subtype
EDITS = {"message_changed": ("message",), "message_deleted": ("previous_message",)}
NAMES = ("real_name", "profile.real_name", "profile.display_name", "display_name", "name")
MARKUP = re.compile(r"<([@#!]|(?=https?:|mailto:|tel:))([^<>|]*)(?:\|([^<>]*))?>")


def _is_message(node: Row) -> bool:
    has_kind = node.get("type") in ("message", "app_mention") or (
        "text" in node and bool(node.keys() & {"user", "bot_id"})
    )
    return "ts" in node and has_kind


def _is_marked(node: Row) -> bool:
    is_stamped = isinstance(node.get("ts"), str) and TS.fullmatch(node["ts"])
    return bool(is_stamped) and _is_message(node) and not names_its_role(node)


def logs_in(folder: Folder) -> list[str]:
    """Return the day files of a workspace's export, or of one channel's folder."""
    if INDEXES & set(folder.names):
        return files_like(folder, f"[^/]+/{DAY_FILE}", _is_marked)
    days = files_like(folder, f"([^/]+/)?{DAY_FILE}", _is_marked)
    return days if len(days) == len(folder.names) else []


def read(export: Export) -> Iterator[Message]:
    """Give each message. A thread is a conversation, and so is all of a channel outside its threads."""
    names = _names(export.folder)
    # An event does not say that its message will open a thread.
    events = find(export, _is_message, "message")
    threads = {(_channel(found), own) for found in events if (own := _said(found.value).get("thread_ts"))}
    for found in find(export, _is_message, "message"):
        message, channel = _said(found.value), _channel(found)
        ts, user, text = (
            message.get("ts"),
            name_of(pick(message, "user", "bot_id")),
            name_of(message.get("text")),
        )
        thread = message.get("thread_ts") or (ts if (channel, ts) in threads else "")
        left_out = _why_left_out(found.value, message)
        if threads and not thread and not left_out:
            export.warn("a channel's messages outside its threads are read as one conversation.")
        profile = (name_of(pick(message, f"user_profile.{key}")) for key in NAMES)
        known = tuple(filter(None, (*names.get(user, ()), *profile, name_of(message.get("username")), user)))
        yield Message(
            conversation=usual_id(message) or " ".join(filter(None, (channel, name_of(thread)))) or "1",
            place=found.place,
            text=MARKUP.sub(lambda markup: _as_shown(markup, names), text),
            role=SYSTEM if message.get("bot_id") or message.get("subtype") == "bot_message" else None,
            speaker=next(iter(known), ""),
            aliases=known,
            time=ts,
            fields={"channel": channel} if channel else {},
            left_out=left_out,
            source=found.value,
            id=name_of(ts),
            is_edit=message is not found.value,
        )


def _said(event: Row) -> Row:
    """Return a message, or the message that an event of editing or deleting is about."""
    return pick(event, *EDITS.get(name_of(event.get("subtype")), ())) or event


def _channel(found: Found) -> str:
    return PurePosixPath(found.file).parent.name or name_of(found.near("channel.id", "channel"))


def _names(folder: Folder | None) -> dict[str, list[str]]:
    users = (
        [record.value for record in folder.records("users.json")]
        if folder and "users.json" in folder.names
        else []
    )
    return {user["id"]: [name for path in NAMES if (name := name_of(pick(user, path)))] for user in users}


def _as_shown(markup: re.Match[str], names: dict[str, list[str]]) -> str:
    """Return a mention, a channel or a link as Slack shows it."""
    sign, target, label = markup.groups()
    if sign == "!":
        return label or f"@{target}"
    return sign + (label or next(iter(names.get(target, ())), target))


def _why_left_out(event: Row, message: Row) -> str:
    if event.get("subtype") == "message_deleted" or message.get("subtype") == "tombstone":
        return DELETED
    if name_of(message.get("subtype")) not in SPEECH:
        return NOTICE
    return "" if message.get("text") else ATTACHMENT


SLACK = Format(
    "slack", "Slack's messages", read, holding(_is_marked), logs_in=logs_in, by_time=True, may_repeat=True
)
