"""Amazon Connect's chat transcripts, and those of Contact Lens and Transcribe's Call Analytics."""

from collections.abc import Iterator
from datetime import timedelta

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.named.cells import ATTACHMENT, scalars_of
from toda_hf.logs.named.envelopes import Found, decoded, find, holding
from toda_hf.logs.vendors import SYSTEM, USER, Export, Format, Message, each, pick

# A bot, and a flow's prompts, speak as SYSTEM.
ROLES = {"CUSTOMER": USER} | dict.fromkeys(("AGENT", "SYSTEM", "CUSTOM_BOT", "SUPERVISOR"), SYSTEM)
CONTACT = ("ContactId", "CustomerMetadata.ContactId", "InitialContactId", "JobName")
INTERACTIVE = "application/vnd.amazonaws.connect.message.interactive"
EVENT = "application/vnd.amazonaws.connect.event"
FIELDS = {
    "customer_sentiment": "ConversationCharacteristics.Sentiment.OverallSentiment.CUSTOMER",
    "categories": "Categories.MatchedCategories",
}


def _is_item(node: Row) -> bool:
    has_speaker = "ParticipantRole" in node or "ParticipantId" in node
    return (has_speaker and bool(node.keys() & {"Content", "Type"})) or {
        "AbsoluteTime",
        "Type",
    } <= node.keys()


def _is_marked(node: Row) -> bool:
    return any(isinstance(item, dict) and _is_item(item) for item in each(node, "Transcript")) or (
        _is_item(node) and bool(node.keys() & {"AbsoluteTime", "BeginOffsetMillis"})
    )


def read(export: Export) -> Iterator[Message]:
    """Give each item of a transcript. Events, such as someone joining, have no text."""
    for found in find(export, _is_item, "item"):
        item, offset = found.value, found.value.get("BeginOffsetMillis")
        contact, role, text = next(iter(found.outer), {}), _role(found), _text(item)
        fields = {name: own for name, path in FIELDS.items() if (own := pick(contact, path)) is not None}
        is_media = item.get("Type") == "ATTACHMENT" or name_of(item.get("ContentType")).startswith(
            INTERACTIVE
        )
        clock = pick(item, "AbsoluteTime", "Time.AbsoluteTime")
        yield Message(
            conversation=name_of(found.around(*CONTACT) or pick(item, "InitialContactId", *CONTACT))
            or found.group,
            place=found.place,
            text=text,
            role=ROLES.get(role),
            speaker=role or name_of(item.get("ParticipantId")),
            aliases=(name_of(item.get("DisplayName")), name_of(item.get("ParticipantId"))),
            time=clock or (None if offset is None else timedelta(milliseconds=float(offset))),
            fields=scalars_of(contact, "NextToken") | fields,
            left_out=ATTACHMENT if is_media and not text else "",
            source=item,
            id=name_of(item.get("Id")),
        )


def _role(found: Found) -> str:
    """Return an item's role, which Contact Lens may give only in its list of participants."""
    participant = found.value.get("ParticipantId")
    listed = (
        own for own in each(found.around("Participants"), "") if own.get("ParticipantId") == participant
    )
    role = found.value.get("ParticipantRole") or pick(next(listed, None), "ParticipantRole")
    return name_of(role or (participant if participant in ROLES else "")).upper()


def _text(item: Row) -> object:
    kind, content = name_of(item.get("ContentType")), item.get("Content")
    if item.get("Type", "MESSAGE") != "MESSAGE" or kind.startswith(EVENT):
        return ""
    if kind.startswith(INTERACTIVE) or kind == "application/json":
        card = decoded(content)
        return card if isinstance(card, str) else pick(card, "data.content.title", "action", "listTitle")
    return content


CONNECT = Format(
    "amazon-connect", "Amazon Connect's transcripts", read, holding(_is_marked), by_time=True, may_repeat=True
)
