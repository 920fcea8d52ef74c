"""Telegram: the JSON export of one chat or of an account, and the updates that a bot receives."""

from collections.abc import Iterator

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.named.cells import ATTACHMENT, NOTICE, files_like, rank_of, scalars_of
from toda_hf.logs.named.envelopes import Found, find, holding, usual_id
from toda_hf.logs.vendors import SYSTEM, USER, Export, Folder, Format, Message, each, pick

MARKS = {"from_id", "actor_id", "date_unixtime", "text_entities"}
ACCOUNT = ("chats.list", "left_chats.list")


def _is_exported(node: Row) -> bool:
    return node.get("type") in ("message", "service") and bool(node.keys() & {"date", "date_unixtime"})


def _is_update(node: Row) -> bool:
    return "message_id" in node and "date" in node and pick(node, "chat.id") is not None


def _is_chat(node: Row) -> bool:
    is_typed = name_of(node.get("type")).endswith(("_chat", "_group", "_supergroup"))
    first = next(each(node, "messages"), None)
    return is_typed and isinstance(first, dict) and _is_exported(first)


def _is_marked(node: Row) -> bool:
    if (_is_exported(node) and node.keys() & MARKS) or _is_update(node) or _is_chat(node):
        return True
    # An account's export opens with long lists of other things.
    return any(isinstance(chat, dict) and "messages" in chat for path in ACCOUNT for chat in each(node, path))


def logs_in(folder: Folder) -> list[str]:
    """Return an export's `result.json`, if nothing but its folders of media lies beside it."""
    is_alone = [name for name in folder.names if "/" not in name] == ["result.json"]
    return files_like(folder, r"result\.json", _is_marked) if is_alone else []


def read(export: Export) -> Iterator[Message]:
    """Give each message. A chat is a conversation."""
    for found in find(export, lambda node: _is_exported(node) or _is_update(node), "message"):
        yield _update(found) if _is_update(found.value) else _exported(found)


def _exported(found: Found) -> Message:
    message, chat = found.value, next(iter(found.outer), {})
    sender = name_of(message.get("from_id"))
    text = "".join(part if isinstance(part, str) else part.get("text", "") for part in each(message, "text"))
    is_bot = sender.removeprefix("user") == name_of(chat.get("id"))
    return Message(
        conversation=usual_id(message) or name_of(chat.get("id")) or found.group,
        place=found.place,
        text=text,
        role=(SYSTEM if is_bot else USER)
        if chat.get("type") == "bot_chat" and sender and "id" in chat
        else None,
        speaker=name_of(message.get("from")) or sender,
        aliases=(sender,),
        time=pick(message, "date_unixtime", "date"),
        fields=scalars_of(chat),
        left_out=NOTICE if message["type"] == "service" else "" if text else ATTACHMENT,
        source=message,
        rank=rank_of(message.get("id")),
    )


def _update(found: Found) -> Message:
    """Read a message of the Bot API. A private chat has the id of the person who writes to the bot."""
    message, chat = found.value, found.value["chat"]
    sender, text = name_of(pick(message, "from.id")), pick(message, "text", "caption")
    is_desk = pick(message, "from.is_bot") or (sender and chat.get("type") == "private")
    return Message(
        conversation=name_of(chat["id"]),
        place=found.place,
        text=text,
        role=USER if sender == name_of(chat["id"]) else SYSTEM if is_desk else None,
        speaker=name_of(pick(message, "from.first_name")) or sender,
        aliases=(name_of(pick(message, "from.username")), sender),
        time=message["date"],
        left_out="" if text else "notice(s) or attachment(s) with no text",
        source=message,
        id=name_of(message["message_id"]),
        is_edit="edit_date" in message,
        rank=rank_of(message["message_id"]),
    )


TELEGRAM = Format(
    "telegram",
    "Telegram's messages",
    read,
    holding(_is_marked),
    logs_in=logs_in,
    by_time=True,
    may_repeat=True,
)
