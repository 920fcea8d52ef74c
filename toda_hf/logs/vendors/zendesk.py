"""Zendesk Support: a ticket's comments, audits and conversation log, and the events of its webhooks."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial

from toda_hf.data.dialogue import Row
from toda_hf.data.names import usual_role
from toda_hf.data.text import name_of
from toda_hf.logs.named.cells import ATTACHMENT, NOTE, fields_of, names_its_role, rank_of, truth
from toda_hf.logs.named.envelopes import Found, find, holding, usual_id
from toda_hf.logs.vendors import SYSTEM, USER, Export, Format, Message, each, pick

COMMENTS = ("Comment", "VoiceComment", "FacebookComment", "Messaging::ConversationMessage")
TEXT = ("body", "plain_body", "html_body", "content.text", "content.body")
AUTHOR = ("author_id", "author.id", "author.zen:support:user_id", "actor_id", "actor.id")
AUTHOR_NAME = ("author.name", "author.display_name", "author_name", "actor_name", "actor.name")
AUTHOR_ROLE = ("author.role", "author.type", "actor_type", "actor.type", "author_role", "author_type", "role")
ROLES = {"trigger": SYSTEM, "business": SYSTEM}  # beside the usual names
AUTOMATION = "-1"  # the id under which Zendesk itself writes
FIELDS = {
    "rating": ("satisfaction_rating.score",),
    "team": ("group.name", "group_id"),
    "channel": ("via.channel",),
}
LISTS = (
    "comments",
    "audits",
    "audit",
    "events",
    "users",
    "ticket",
    "meta",
    "links",
    "count",
    "next_page",
    "previous_page",
)
PAGING = ("next_page", "previous_page", "links.next", "links.prev")
TICKET_IN_LINK = re.compile(r"/tickets/(\d+)/")
WEBHOOKS = ("zen:event-type:ticket.comment_added", "zen:event-type:messaging_ticket.message_added")


@dataclass
class Ticket:
    """What the objects around a comment say of its ticket. `roles` and `names` are by the users' ids."""

    id: str
    fields: Row
    has_requester: bool
    roles: dict[str, str] = field(default_factory=dict)
    names: dict[str, str] = field(default_factory=dict)


def _kind(node: Row) -> str:
    return name_of(pick(node, "event_type", "type"))


def _is_audit(node: Row) -> bool:
    events = node.get("events") or node.get("child_events")
    return isinstance(events, list) and bool(node.keys() & {"author_id", "updater_id"})


def _is_own(node: Row) -> bool:
    is_comment = _kind(node) in COMMENTS or ("author_id" in node and pick(node, *TEXT) is not None)
    return is_comment or _is_audit(node) or _kind(node) in WEBHOOKS


def _is_marked(node: Row) -> bool:
    if "author_id" in node and node.keys() & {"body", "plain_body", "html_body"}:
        has_mark = isinstance(node.get("public"), bool) or _kind(node) == "Comment" or "audit_id" in node
        return has_mark and not names_its_role(node)
    is_logged = (
        _kind(node) == "Messaging::ConversationMessage" or name_of(node.get("reference"))[:4] == "zen:"
    )
    is_event = _kind(node) in ("Comment", "ChatStartedEvent") and bool(node.keys() & {"public", "value"})
    return (
        (is_logged and "content" in node)
        or (is_event and not names_its_role(node))
        or _kind(node) in WEBHOOKS
    )


def read(export: Export) -> Iterator[Message]:
    """Give each comment, and each message of the chats that audits hold."""
    parent: Row | None = None
    events = (event for found in find(export, _is_own, "comment") for event in each(found.value, "events"))
    hidden = {
        own.get("comment_id") for own in events if _kind(own) == "CommentPrivacyChange" and not own["public"]
    }
    # One page, or a response of its own, may list the users for all the others.
    listed = {
        name_of(pick(user, "id")): usual_role(name_of(pick(user, "role")))
        for record in export.records
        for user in each(record.value, "users")
    }
    for found in find(export, _is_own, "comment"):
        if not found.outer or found.outer[0] is not parent or "detail" in found.value:
            ticket, parent = _ticket(found), next(iter(found.outer), None)
        node = found.value
        message = partial(
            _message, export, listed, replace(ticket, id=usual_id(node) or ticket.id or found.group)
        )
        if _kind(node) in WEBHOOKS:
            event = pick(node, "event.comment") or pick(node, "event.message") | {
                "actor": pick(node, "event.actor")
            }
            yield message(found.place, {"created_at": node.get("time")} | event)
        elif _is_audit(node):
            shared = {"author_id": pick(node, "author_id", "updater_id"), "via": node.get("via")}
            shared["created_at"] = pick(node, "created_at", "timestamp")
            for event in (*each(node, "events"), *each(node, "child_events")):
                if _kind(event) in COMMENTS:
                    made_private = {"public": False} if event.get("id", "") in hidden else {}
                    yield message(found.place, shared | event | made_private)
            for item in _chat_items(node):
                said = {
                    "body": item.get("message"),
                    "created_at": item.get("timestamp"),
                    "id": item.get("message_id"),
                }
                yield replace(message(found.place, item | said), rank=0, source=item)
        else:
            yield message(found.place, node)


def _chat_items(audit: Row) -> Iterator[Row]:
    return (item for item in each(audit, "events.value.history") if item.get("type") == "ChatMessage")


def _ticket(found: Found) -> Ticket:
    parent = next(iter(found.outer), {})
    is_ticket = parent.keys() & {"requester_id", "requester", "subject"}
    own = parent if is_ticket else found.near("ticket", "detail")
    own = own if isinstance(own, dict) else parent
    link = TICKET_IN_LINK.search(name_of(found.around(*PAGING)))
    ticket_id = usual_id(parent) or name_of(own.get("id")) or (link[1] if link else "")
    requester = name_of(pick(own, "requester_id", "requester.id"))
    ticket = Ticket(ticket_id, fields_of(own, *LISTS, also=FIELDS), bool(requester), {AUTOMATION: SYSTEM})
    ticket.roles |= dict.fromkeys(map(name_of, each(own, "assignee_id")), SYSTEM)
    people = (
        user for key in ("requester", "submitter", "assignee", "collaborator") for user in each(own, key)
    )
    for user in (*each(found.around("users"), ""), *people):
        if isinstance(user, dict):
            ticket.names[name_of(user.get("id"))] = name_of(user.get("name"))
            if role := usual_role(name_of(user.get("role"))):
                ticket.roles[name_of(user.get("id"))] = role
    for copied in (*each(own, "email_cc_ids"), *each(own, "collaborator_ids")):
        ticket.roles.setdefault(name_of(copied), "")  # a colleague of either side
    if requester:
        ticket.roles[requester] = USER
    return ticket


def _message(
    export: Export, listed: dict[str, str | None], ticket: Ticket, place: str, comment: Row
) -> Message:
    author, stated = name_of(pick(comment, *AUTHOR)), name_of(pick(comment, *AUTHOR_ROLE))
    is_staff = truth(pick(comment, "author.is_staff"))
    role = ticket.roles.get(author) or ROLES.get(stated) or usual_role(stated) or listed.get(author)
    role = role or (None if is_staff is None else SYSTEM if is_staff else USER)
    left_out = _why_left_out(comment)
    if not role and not left_out and ticket.has_requester and author not in ticket.roles:
        export.warn(
            "took authors who are neither the requester nor in copy for agents. To be sure, add `users`."
        )
        role = SYSTEM
    return Message(
        conversation=ticket.id,
        place=place,
        text=pick(comment, *TEXT),
        role=role,
        speaker=ticket.names.get(author) or name_of(pick(comment, *AUTHOR_NAME)) or author or stated,
        aliases=(author,),
        time=comment.get("created_at"),
        fields=ticket.fields,
        left_out=left_out,
        source=comment,
        id=name_of(comment.get("id")),
        rank=rank_of(comment.get("id")),
    )


def _why_left_out(comment: Row) -> str:
    if truth(pick(comment, "public", "is_public", "metadata.public")) is False:
        return NOTE
    if _kind(comment) == "VoiceComment":
        return "record(s) of a call"
    if pick(comment, "via.channel") == "chat_transcript":
        return "comment(s) that copy a whole chat (toda reads chats from audits)"
    return "" if pick(comment, *TEXT) else ATTACHMENT


ZENDESK = Format("zendesk", "Zendesk's tickets", read, holding(_is_marked), by_time=True, may_repeat=True)
