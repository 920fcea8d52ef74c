"""Freshdesk's tickets, and the replies and notes that it calls their conversations."""

from collections.abc import Iterator
from dataclasses import replace

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.named.cells import ATTACHMENT, DELETED, NOTE, fields_of, names_its_role, rank_of, truth
from toda_hf.logs.named.envelopes import find, holding, usual_id
from toda_hf.logs.vendors import SYSTEM, USER, Export, Format, Message, each, pick

DESCRIPTION = ("description_text", "description", "description_html")
BODY = ("body_text", "body", "body_html")
STATUSES = {"2": "open", "3": "pending", "4": "resolved", "5": "closed"}
FIELDS = {"team": ("group_id",)}
OUTBOUND_EMAIL = "10"  # the `source` of a ticket that an agent opened by writing to the customer
MAX_EMBEDDED = 10  # how many replies `include=conversations` gives


def _is_ticket(node: Row) -> bool:
    return "requester_id" in node and bool(node.keys() & {*DESCRIPTION, "conversations", "notes"})


def _is_own(node: Row) -> bool:
    return bool(node.keys() & {*BODY}) if node.keys() & {"incoming", "user_id"} else _is_ticket(node)


def _is_marked(node: Row) -> bool:
    if "incoming" in node:
        has_body = "body_text" in node or ("body" in node and bool(node.keys() & {"private", "ticket_id"}))
        return has_body and not names_its_role(node)
    return "requester_id" in node and "description_text" in node


def read(export: Export) -> Iterator[Message]:
    """Give each ticket's description, which is its opening message, and its replies and notes."""
    has_tickets = has_replies = False
    for found in find(export, _is_own, "item"):
        if not _is_ticket(found.value):
            ticket = found.around("ticket") or next(iter(found.outer), {})
            ticket_id = usual_id(found.value) or name_of(pick(ticket, "ticket_id", "id")) or found.group
            has_replies = True
            yield _reply(ticket_id, found.place, found.value, ticket)
            continue
        ticket, has_tickets = found.value, True
        ticket_id = name_of(pick(ticket, "display_id", "id", "ticket_id")) or str(found.number)
        fields = fields_of(ticket, *DESCRIPTION, "conversations", "notes", also=FIELDS)
        if status := STATUSES.get(name_of(ticket.get("status"))):
            fields["status"] = status
        is_outbound = name_of(ticket.get("source")) == OUTBOUND_EMAIL
        yield Message(
            conversation=ticket_id,
            place=found.place,
            text=pick(ticket, *DESCRIPTION),
            role=SYSTEM if is_outbound else USER,
            speaker=name_of(ticket.get("responder_id" if is_outbound else "requester_id")),
            time=ticket.get("created_at"),
            fields=fields,
            source={key: ticket[key] for key in DESCRIPTION if key in ticket},
            id="description",
        )
        replies = [*each(ticket, "conversations"), *(own.get("note", own) for own in each(ticket, "notes"))]
        if len(replies) == MAX_EMBEDDED:
            export.warn("a ticket embeds ten replies at most. Fetch the rest from /tickets/ID/conversations.")
        for number, reply in enumerate(replies, start=1):
            has_replies = True
            yield replace(_reply(ticket_id, found.at(f"reply {number}"), reply, ticket), fields=fields)
    if not has_tickets:
        export.warn(
            "each opening message is missing, since it is its ticket's `description`. Add the tickets."
        )
    elif not has_replies:
        export.warn("the tickets have only their opening messages. Add /tickets/ID/conversations.")


def _reply(ticket_id: str, place: str, reply: Row, ticket: Row) -> Message:
    author, incoming = name_of(reply.get("user_id")), truth(reply.get("incoming"))
    if requester := name_of(ticket.get("requester_id")):
        incoming = incoming or author == requester
    text = pick(reply, *BODY)
    hidden = NOTE if truth(reply.get("private")) else DELETED if truth(reply.get("deleted")) else ""
    return Message(
        conversation=ticket_id,
        place=place,
        text=text,
        role=None if incoming is None else USER if incoming else SYSTEM,
        speaker=author,
        time=reply.get("created_at"),
        left_out=hidden or ("" if text else ATTACHMENT),
        source=reply,
        id=name_of(reply.get("id")),
        rank=rank_of(reply.get("id")),
    )


FRESHDESK = Format(
    "freshdesk",
    "Freshdesk's tickets",
    read,
    holding(_is_marked),
    in_tables=True,
    by_time=True,
    may_repeat=True,
)
