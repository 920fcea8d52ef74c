"""Reads the conversations in a data export from Claude."""

from collections.abc import Iterator
from functools import partial

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.named.branches import ABANDONED, branch_to
from toda_hf.logs.named.cells import ATTACHMENT, fields_of, files_like
from toda_hf.logs.named.envelopes import find, holding
from toda_hf.logs.vendors import SYSTEM, USER, Export, Folder, Format, Message, each, pick, tools_in

ROLES = {"human": USER, "assistant": SYSTEM}


def _is_conversation(node: Row) -> bool:
    return isinstance(node.get("chat_messages"), list)


def _is_marked(node: Row) -> bool:
    senders = {name_of(pick(message, "sender")) for message in each(node, "chat_messages")}
    return _is_conversation(node) and senders <= ROLES.keys() and bool(senders or "uuid" in node)


def logs_in(folder: Folder) -> list[str]:
    """Return the file of conversations in an unpacked export."""
    is_export = {"users.json", "projects.json", "memories.json"} & set(folder.names)
    return files_like(folder, r"conversations\.json", _is_marked) if is_export else []


def read(export: Export) -> Iterator[Message]:
    """Give each message after the tools that it used. Its `content` is preferred: `text` may be empty."""
    for found in find(export, _is_conversation, "conversation"):
        conversation, messages = found.value, found.value["chat_messages"]
        name = name_of(pick(conversation, "uuid", "id")) or str(found.number)
        fields, shown = fields_of(conversation, "chat_messages"), _shown(conversation)
        for number, message in enumerate(messages, start=1):
            own = partial(
                Message, name, found.at(f"message {number}"), time=message.get("created_at"), fields=fields
            )
            blocks = [block for block in each(message, "content") if isinstance(block, dict)]
            is_shown = shown is None or message.get("uuid") in shown
            for block in blocks if is_shown else ():
                if tools := tools_in(block) if name_of(block.get("type")).startswith("tool_") else ():
                    yield own(tools=tools)
            texts = [block.get("text") for block in blocks if block.get("type") == "text"]
            text = (
                texts if any(texts) else "" if len(texts) < len(blocks) else pick(message, "text", "content")
            )
            has_files = message.get("attachments") or message.get("files")
            yield own(
                text=text,
                role=ROLES.get(message["sender"]),
                speaker=message["sender"],
                left_out=ABANDONED if not is_shown else ATTACHMENT if has_files and not text else "",
                source=message,
            )


def _shown(conversation: Row) -> set[str] | None:
    """Return the messages of the branch that the user last saw, or None if the export does not link them."""
    messages = conversation["chat_messages"]
    parents = {message.get("uuid"): message.get("parent_message_uuid") for message in messages}
    if not any(parent and parent in parents for parent in parents.values()):
        return None
    if not all("parent_message_uuid" in message for message in messages[1:]):
        return None
    leaf = conversation.get("current_leaf_message_uuid")
    newest = max(reversed(messages), key=lambda message: message.get("created_at") or "")
    return set(branch_to(leaf if leaf and leaf in parents else newest["uuid"], parents))


CLAUDE = Format("claude", "Claude's export", read, holding(_is_marked), logs_in=logs_in, by_time=True)
