"""Intercom's conversations and tickets, from its API or its webhooks."""

from collections.abc import Iterator

from toda_hf.data.dialogue import Row
from toda_hf.data.names import usual_role
from toda_hf.data.text import name_of
from toda_hf.logs.log import OF_CONVERSATION
from toda_hf.logs.named.cells import ATTACHMENT, DELETED, NOTE, fields_of
from toda_hf.logs.named.envelopes import find, holding, usual_id
from toda_hf.logs.vendors import SYSTEM, Export, Format, Message, ToolCall, ToolResult, each, pick

OPENING = ("source", "conversation_message")  # the second is its name before version 2 of the API
PARTS = ("conversation_parts", "ticket_parts")
INTERNAL = {"note", "summary"}  # words of a part's type, as in `note_and_reopen`
FIELDS = {
    "rating": ("conversation_rating.rating",),
    "team": ("team_assignee_id",),
    "status": ("state", "ticket_state.category", "ticket_state"),
}


def _is_conversation(node: Row) -> bool:
    if any(isinstance(node.get(key), dict | list) for key in PARTS):
        return node.get("type") not in ("conversation_part.list", "ticket_part.list")
    return node.get("type") == "conversation" and any(pick(node, f"{key}.author") for key in OPENING)


def read(export: Export) -> Iterator[Message]:
    """Give each conversation's opening message, which Intercom keeps apart, and then its parts."""
    for found in find(export, _is_conversation, "conversation"):
        conversation = found.value
        conversation_id = usual_id(conversation) or name_of(conversation.get("id")) or str(found.number)
        opening = pick(conversation, *OPENING)
        listed = pick(conversation, *PARTS)
        parts = list(each(pick(listed, *PARTS) if isinstance(listed, dict) else listed, ""))
        # The opening message lacks keys that the parts have, and its row must not take the conversation's.
        taken = {key for part in parts for key in part}
        own = fields_of(conversation, *OPENING, *PARTS, also=FIELDS)
        fields = {OF_CONVERSATION * (key in taken) + key: value for key, value in own.items()}
        if listed is None:
            export.warn("Intercom's lists hold only opening messages. Fetch each conversation by its id.")
        elif (pick(listed, "total_count") or 0) > len(parts) and not found.around("topic"):
            export.warn("some conversations have more parts than the export holds.")
        for number, part in enumerate([opening, *parts] if isinstance(opening, dict) else parts, start=1):
            kind = name_of(pick(part, "author.type"))
            yield Message(
                conversation=conversation_id,
                place=found.at(f"message {number}"),
                text=part.get("body"),
                role=SYSTEM if kind == "team" else usual_role(kind),
                speaker=kind,
                aliases=(name_of(pick(part, "author.name")), name_of(pick(part, "author.id"))),
                time=conversation.get("created_at") if part is opening else part.get("created_at"),
                tools=_actions(part),
                fields=fields,
                left_out=_why_left_out(part),
                source=part,
                id="opening" if part is opening else name_of(part.get("id")),
            )


def _actions(part: Row) -> tuple[ToolCall | ToolResult, ...]:
    """Return a bot's use of one of the desk's own actions as a tool event."""
    name, result = (name_of(pick(part, f"event_details.action.{key}")) for key in ("name", "result"))
    if part.get("part_type") == "custom_action_started":
        return (ToolCall(name),)
    if part.get("part_type") == "custom_action_finished":
        return (ToolResult(result, failed=result == "failed", name=name),)
    return ()


def _why_left_out(part: Row) -> str:
    if part.get("body") and INTERNAL & set(name_of(part.get("part_type")).split("_")):
        return NOTE
    if part.get("redacted"):
        return DELETED
    return ATTACHMENT if part.get("attachments") and not part.get("body") else ""


INTERCOM = Format(
    "intercom", "Intercom's conversations", read, holding(_is_conversation), by_time=True, may_repeat=True
)
