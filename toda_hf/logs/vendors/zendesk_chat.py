"""Zendesk Chat: chats with their history, and the messages that visitors left while nobody was online."""

import re
from collections.abc import Iterator
from functools import partial

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.named.cells import ATTACHMENT, fields_of
from toda_hf.logs.named.envelopes import find, holding
from toda_hf.logs.vendors import SYSTEM, USER, Export, Format, Message, each, pick

ROLES = {"visitor": USER, "agent": SYSTEM, "trigger": SYSTEM}
UNNAMED_VISITOR = re.compile(r"Visitor \d+")
FIELDS = {"team": ("department_name", "department_id")}


def _is_chat(node: Row) -> bool:
    if "visitor" in node and node.get("type") in ("chat", "offline_msg"):
        return bool(node.keys() & {"history", "message", "agent_names"})
    events = (event for event in each(node, "history") if isinstance(event, dict))
    return any(event.get("type") == "chat.msg" and "msg" in event for event in events)


def read(export: Export) -> Iterator[Message]:
    """Give the messages of each chat. Its rating and the visitor's comment on it are fields."""
    for found in find(export, _is_chat, "chat"):
        chat = found.value
        chat_id = name_of(chat.get("id")) or str(found.number)
        message = partial(Message, chat_id, fields=fields_of(chat, "history", "message", also=FIELDS))
        visitor, agents = name_of(pick(chat, "visitor.name")), set(each(chat, "agent_names"))
        if chat.get("type") == "offline_msg":
            yield message(
                found.place, chat.get("message"), USER, visitor, time=chat.get("timestamp"), id="offline"
            )
        elif "history" not in chat:
            yield message(found.place, left_out="chat(s) that were exported without their history")
        for number, event in enumerate(each(chat, "history"), start=1):
            if event.get("type") not in ("chat.msg", "chat.file"):
                continue
            place, name = found.at(f"event {number}"), name_of(event.get("name"))
            role = ROLES.get(name_of(pick(event, "sender_type", "nick")).lower().partition(":")[0])
            if not role and name == visitor and name in agents:
                raise export.refusal(
                    place, f"the visitor and an agent are both called {name!r}. Remove the chat."
                )
            is_visitor = name == visitor or UNNAMED_VISITOR.fullmatch(name)
            yield message(
                place=place,
                text=event.get("msg"),
                role=role or (USER if is_visitor else SYSTEM if name in agents else None),
                speaker=name,
                time=event.get("timestamp"),
                left_out="" if event.get("msg") else ATTACHMENT,
                source=event,
                id=f"{number} {event.get('timestamp')}",
            )


ZENDESK_CHAT = Format(
    "zendesk-chat", "Zendesk's chats", read, holding(_is_chat), by_time=True, may_repeat=True
)
