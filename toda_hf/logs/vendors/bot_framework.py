"""The activities of Bot Framework and Copilot Studio, from transcripts, Direct Line or Dataverse."""

import re
from collections import defaultdict
from collections.abc import Iterator

from toda_hf.data.dialogue import Row
from toda_hf.data.names import plain, usual_role
from toda_hf.data.text import name_of
from toda_hf.logs.named.cells import ATTACHMENT, DELETED, scalars_of
from toda_hf.logs.named.envelopes import Found, find, holding, usual_id
from toda_hf.logs.named.ssml import spoken
from toda_hf.logs.vendors import SYSTEM, USER, Export, Format, Message, each, pick

ROLES = {"skill": SYSTEM, "0": SYSTEM, "1": USER}  # beside the usual names. Copilot Studio numbers them.
OTHER_SIDE = {USER: SYSTEM, SYSTEM: USER}
EDITS = ("messageUpdate", "messageDelete")
MENTION = re.compile(r"<at>[^<>]*</at>")  # how Teams addresses the bot
# What Copilot Studio's traces say of the conversation, by their `valueType`.
TRACED = {
    "SessionInfo": {"session_outcome": "outcome", "session_outcome_reason": "outcomeReason"},
    "ConversationInfo": {"is_design_mode": "isDesignMode"},
}


def _is_activity(node: Row) -> bool:
    has_route = isinstance(node.get("from"), dict) or "channelId" in node or "valueType" in node
    return has_route and isinstance(node.get("type"), str) and "activities" not in node


def _is_marked(node: Row) -> bool:
    if any(isinstance(own, dict) and "from" in own and _is_activity(own) for own in each(node, "activities")):
        return True
    is_routed = "channelId" in node or pick(node, "recipient.id") or pick(node, "conversation.id")
    return bool(is_routed) and isinstance(node.get("from"), dict) and _is_activity(node)


def read(export: Export) -> Iterator[Message]:
    """Give each activity. Only those of the type `message` are speech."""
    bots: set[str] = set()
    named: dict[str, set[str]] = defaultdict(set)  # up to two of the conversations that each transcript names
    for found in find(export, _is_activity, "activity"):
        sides = ("from", "recipient")
        bots |= {
            _account(found.value, side) for side in sides if _stated_role(found.value, side) == SYSTEM
        } - {""}
        if (own := usual_id(found.value)) and len(named[found.group]) < 2:
            named[found.group].add(own)
    for found in find(export, _is_activity, "activity"):
        activity, kind = found.value, found.value["type"]
        text = (
            spoken(pick(activity, "text", "speak"))
            if kind in ("message", *EDITS) or "text" in activity
            else ""
        )
        left_out = _why_left_out(activity, bool(text))
        conversation = usual_id(activity)
        if not conversation and len(named[found.group]) > 1 and text and not left_out:
            reason = "this message names no conversation, and the file has several. Keep one in each file."
            raise export.refusal(found.place, reason)
        traced = TRACED.get(name_of(pick(activity, "valueType", "name")), {})
        fields = {name: pick(activity, f"value.{key}") for name, key in traced.items()}
        yield Message(
            conversation=conversation or min(named[found.group], default="") or _transcript_id(found),
            place=found.place,
            text=MENTION.sub("", text) if isinstance(text, str) else text,
            role=_role(activity, bots),
            speaker=name_of(pick(activity, "from.name", "from.id")),
            aliases=(_account(activity, "from"), name_of(pick(activity, "from.role"))),
            time=pick(activity, "timestampMs", "timestamp"),
            fields=_transcript_fields(found) | fields,
            left_out=left_out,
            source=activity,
            id=name_of(activity.get("id")) if kind in ("message", *EDITS) else "",
            is_edit=kind in EDITS,
        )


def _account(activity: Row, side: str) -> str:
    return name_of(pick(activity, f"{side}.id"))


def _stated_role(activity: Row, side: str) -> str | None:
    stated = name_of(pick(activity, f"{side}.role"))
    return ROLES.get(stated.lower()) or usual_role(stated)


def _role(activity: Row, bots: set[str]) -> str | None:
    """Return the sender's side. Channels often give only the bot's role, and not in every activity."""
    sender, recipient = (
        _stated_role(activity, side) or (SYSTEM if _account(activity, side) in bots else None)
        for side in ("from", "recipient")
    )
    return sender or OTHER_SIDE.get(recipient or "")


def _transcript_fields(found: Found) -> Row:
    """Return the other values of the transcript, and of its row if it came from Dataverse."""
    outer = reversed(found.outer[:2])
    return {
        key: own for node in outer for key, own in scalars_of(node, "content", "Content", "watermark").items()
    }


def _transcript_id(found: Found) -> str:
    """Return a transcript's id. Dataverse splits a long one over rows that share their name and start."""
    cells = {plain(key): name_of(own) for key, own in _transcript_fields(found).items()}
    if cells.keys() & {"conversationtranscriptid", "conversationstarttime"}:
        start = cells.get("conversationstarttime", "")
        return (
            f"{cells['name']} {start}".strip()
            if cells.get("name")
            else cells.get("conversationtranscriptid") or found.group
        )
    return usual_id(_transcript_fields(found)) or cells.get("id") or found.group


def _why_left_out(activity: Row, has_text: bool) -> str:
    if activity["type"] == "messageDelete":
        return DELETED
    if activity["type"] not in ("message", *EDITS):
        return "status text(s), such as a typing indicator's" if has_text else ""
    if pick(activity, "channelData.postBack", "channelData.postback"):
        return "button payload(s)"
    return "" if has_text else ATTACHMENT


BOT_FRAMEWORK = Format(
    "bot-framework",
    "Bot Framework's activities",
    read,
    holding(_is_marked),
    in_tables=True,
    by_time=True,
    may_repeat=True,
)
