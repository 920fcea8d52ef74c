"""ChatGPT's data export, in which each conversation is a tree of messages."""

import re
from collections.abc import Iterator
from dataclasses import replace

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.named.branches import ABANDONED, branch_to
from toda_hf.logs.named.cells import ATTACHMENT, files_like, scalars_of
from toda_hf.logs.named.envelopes import decoded, find, holding
from toda_hf.logs.vendors import (
    SYSTEM,
    USER,
    Export,
    Folder,
    Format,
    Message,
    ToolCall,
    ToolResult,
    each,
    pick,
)

ROLES = {"user": USER, "assistant": SYSTEM}
SPEECH = ("text", "multimodal_text")  # other types of content are reasoning, instructions and tools' data
# Citations and links, which ChatGPT writes between characters of Unicode's private area or in heavy brackets.
WIDGET = re.compile(
    "\ue200([^\ue200\ue201]*)\ue201|\u3010[^\u3010\u3011\u2020]*\u2020[^\u3010\u3011]*\u3011|[\ue203-\ue206]"
)


def _is_conversation(node: Row) -> bool:
    first = next(iter(node["mapping"].values()), None) if isinstance(node.get("mapping"), dict) else None
    return isinstance(first, dict) and bool(first.keys() & {"children", "parent", "message"})


def logs_in(folder: Folder) -> list[str]:
    """Return the files of conversations in an unpacked export."""
    is_export = {"user.json", "chat.html", "export_manifest.json"} & set(folder.names)
    return files_like(folder, r"conversations(-\d+)?\.json", holding(_is_conversation)) if is_export else []


def read(export: Export) -> Iterator[Message]:
    """Give the branch that the user last saw, and leave out the others."""
    for found in find(export, _is_conversation, "conversation"):
        conversation, nodes = found.value, found.value["mapping"]
        name, fields = (
            name_of(pick(conversation, "conversation_id", "id")) or str(found.number),
            scalars_of(conversation),
        )
        parents = {child: key for key, node in nodes.items() for child in each(node, "children")}
        parents = {key: node.get("parent") or parents.get(key) for key, node in nodes.items()}
        shown = dict.fromkeys(branch_to(_leaf(export, conversation, parents), parents))
        for number, key in enumerate(shown | nodes, start=1):
            if message := nodes[key].get("message"):
                own = replace(_message(name, found.at(f"node {number}"), message), fields=fields)
                yield own if key in shown else replace(own, tools=(), left_out=ABANDONED if own.text else "")


def _leaf(export: Export, conversation: Row, parents: dict[str, str | None]) -> str:
    if conversation.get("current_node") in parents:
        return conversation["current_node"]
    inner = set(parents.values())
    leaves = [key for key in reversed(parents) if key not in inner] or list(parents)
    if len(leaves) > 1:
        export.warn("some conversations do not say which branch was kept, so the newest is read.")
    return max(leaves, key=lambda key: pick(conversation["mapping"][key], "message.create_time") or 0)


def _message(conversation: str, place: str, message: Row) -> Message:
    role, kind = pick(message, "author.role"), pick(message, "content.content_type") or "text"
    parts = (
        *each(message, "content.parts"),
        *each(message, "content.text"),
        *each(message, "content.result"),
    )
    text = "\n".join(filter(None, (part if isinstance(part, str) else pick(part, "text") for part in parts)))
    cells = {"id": message.get("id"), "model": pick(message, "metadata.model_slug")}
    own = Message(conversation, place, role=ROLES.get(role), time=message.get("create_time"), source=cells)
    if role == "tool":
        result = ToolResult(
            text, failed=kind == "system_error" or None, name=name_of(pick(message, "author.name"))
        )
        return replace(own, tools=(result,))
    if (recipient := message.get("recipient") or "all") != "all":
        return replace(own, tools=(ToolCall(recipient, text),))
    if (
        role not in ROLES
        or kind not in SPEECH
        or pick(message, "metadata.is_visually_hidden_from_conversation")
    ):
        return replace(
            own, left_out="instruction(s) or piece(s) of reasoning" if text or kind not in SPEECH else ""
        )
    return replace(
        own, text=WIDGET.sub(_as_shown, text), left_out=ATTACHMENT if any(parts) and not text else ""
    )


def _as_shown(widget: re.Match[str]) -> str:
    """Return the name that a link to a person, place or thing shows. A citation shows no words."""
    kind, _, data = (widget[1] or "").partition("\ue202")
    entity = decoded(data) if kind == "entity" else None
    return name_of(entity[1]) if isinstance(entity, list) and len(entity) > 1 else ""


CHATGPT = Format("chatgpt", "ChatGPT's export", read, holding(_is_conversation), logs_in=logs_in)
