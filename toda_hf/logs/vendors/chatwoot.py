"""Chatwoot's messages, from its API, its webhooks or its `messages` table."""

from collections.abc import Iterator
from dataclasses import replace

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.moments import number_in
from toda_hf.logs.named.cells import ATTACHMENT, DELETED, NOTE, NOTICE, fields_of, rank_of, truth
from toda_hf.logs.named.envelopes import Found, decoded, find, holding, usual_id
from toda_hf.logs.vendors import SYSTEM, USER, Export, Format, Message, each, pick

# The API numbers the types, and webhooks name them. A sender's own type misleads: an agent's is `user`.
TYPES: dict[float | None, str] = {0: "incoming", 1: "outgoing", 2: "activity", 3: "template"}
ROLES = {"incoming": USER, "outgoing": SYSTEM, "template": SYSTEM}
MARKS = {"inbox_id", "inbox", "content_attributes", "source_id", "private"}
SENDERS = ("contact", "agent_bot", "agentbot")
QUESTIONS = ("input_select", "form")
FIELDS = {"team": ("meta.team.name",), "assignee": ("meta.assignee.name",)}
LISTS = ("messages", "payload", "last_non_activity_message")


def _kind(node: Row) -> str:
    kind = name_of(node.get("message_type")).lower()
    return TYPES.get(number_in(kind), kind)


def _is_message(node: Row) -> bool:
    return "message_type" in node


def _is_marked(node: Row) -> bool:
    if "content" not in node or _kind(node) not in TYPES.values() or node.keys() & {"role", "speaker"}:
        return False
    is_sender = name_of(pick(node, "sender.type", "sender_type")).lower() in SENDERS
    return (
        bool(node.keys() & MARKS) or is_sender or node.get("event") in ("message_created", "message_updated")
    )


def read(export: Export) -> Iterator[Message]:
    """Give each message. A survey is not a turn, and its answer is the conversation's rating."""
    for found in find(export, _is_message, "message"):
        message, kind = found.value, _kind(found.value)
        if kind not in TYPES.values():
            raise export.refusal(
                found.place, f"Chatwoot has no message_type {kind[:40]!r}. Remove the message."
            )
        conversation, attributes = _conversation(found), decoded(message.get("content_attributes"))
        if "last_non_activity_message" in conversation:
            export.warn(
                "a list of conversations holds only their last messages. Fetch /conversations/ID/messages."
            )
        fields = fields_of(conversation, *LISTS, also=FIELDS)
        if rating := pick(attributes, "submitted_values.csat_survey_response.rating"):
            fields["rating"] = rating
        own = Message(
            conversation=usual_id(message) or name_of(pick(conversation, "id", "display_id")) or found.group,
            place=found.place,
            text=message.get("content"),
            role=ROLES.get(kind),
            speaker=name_of(pick(message, "sender.name")),
            time=message.get("created_at"),
            fields=fields,
            left_out=_why_left_out(message, attributes),
            source=message,
            id=name_of(message.get("id")),
            is_edit=message.get("event") == "message_updated",
            rank=rank_of(message.get("id")),
        )
        yield own
        if own.role == SYSTEM and not own.left_out and message.get("content_type") in QUESTIONS:
            yield from _answer(own, attributes)


def _answer(question: Message, attributes: object) -> Iterator[Message]:
    """Give what the customer chose or filled in, which Chatwoot keeps inside the bot's question."""
    values = list(each(attributes, "submitted_values"))
    if text := "\n".join(filter(None, (name_of(pick(own, "title", "value")) for own in values))):
        answer_id = question.id and f"{question.id} answer"
        yield replace(question, text=text, role=USER, speaker="", time=None, source=values[0], id=answer_id)


def _conversation(found: Found) -> Row:
    own = found.near("conversation")
    return own if isinstance(own, dict) else next(iter(found.outer), {})


def _why_left_out(message: Row, attributes: object) -> str:
    if _kind(message) == "activity":
        return NOTICE
    if truth(message.get("private")):
        return NOTE
    if pick(attributes, "deleted"):
        return DELETED
    if message.get("content_type") == "input_csat":
        return "satisfaction survey(s)"
    return "" if message.get("content") else ATTACHMENT


CHATWOOT = Format(
    "chatwoot",
    "Chatwoot's messages",
    read,
    holding(_is_marked),
    in_tables=True,
    by_time=True,
    may_repeat=True,
)
