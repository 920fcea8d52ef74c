"""The names that columns and speakers usually have, and the comparison of names."""

import re
from collections.abc import Iterable
from functools import lru_cache
from unicodedata import normalize

from .labels import SYSTEM, USER

# Speaker columns that hold true or false, and who speaks where it is true.
SURE_FLAGS = {"isbot": SYSTEM, "isagent": SYSTEM, "isuser": USER, "iscustomer": USER, "inbound": USER}
VAGUE_FLAGS = {
    **dict.fromkeys(("incoming", "isincoming", "isinbound", "fromcustomer", "isfromcustomer"), USER),
    **dict.fromkeys(("outgoing", "outbound", "isoutgoing", "isoutbound", "fromagent", "isfromagent"), SYSTEM),
}
FLAG_COLUMNS = SURE_FLAGS | VAGUE_FLAGS
# For each part: its usual names, and then vaguer ones that count only when none of those is there.
COLUMNS = {
    "text": (
        "text message body utterance content msg message_text message_body message_content body_text "
        "plain_body html_body chat_text chat_message utterance_text text_content comment_body",
        "value comment sentence transcript parts query",
    ),
    "speaker": (
        "speaker role actor author_type author_role sender_type sender_role speaker_type speaker_role "
        "actor_type user_type participant_type participant_role from_type author sender from participant "
        f"party who sent_by {' '.join(SURE_FLAGS)}",
        "speaker_name author_name sender_name speaker_id author_id direction side name user username "
        f"{' '.join(VAGUE_FLAGS)}",
    ),
    "id": (
        "dialogue_id",
        "dialog_id conversation_id conv_id convo_id chat_id session_id thread_id ticket_id case_id call_id "
        "interaction_id transcript_id conversation_sid conversation dialogue dialog session thread ticket",
    ),
    "time": (
        "timestamp time created_at created sent_at date_time datetime ts message_time sent date_created "
        "turn_time",
        "date turn_id turn turn_index turn_number",
    ),
    "labels": ("labels", "label das intent intents dialogue_acts dialog_acts gold_labels gold_acts"),
    "state": ("state dialogue_state dialog_state belief_state gold_state", "states slots"),
}

NOTICE = "notice"  # the role of a row that is not part of the talk
ROLES = {
    USER: "user customer visitor human client end_user caller guest contact lead requester consumer shopper "
    "prompter usr inbound incoming",
    SYSTEM: "system agent bot assistant admin operator chatbot support staff rep representative advisor "
    "teammate ai gpt chatgpt model virtual_agent virtual_assistant live_agent human_agent support_agent "
    "customer_service customer_support wizard sys outbound outgoing",
    NOTICE: "developer tool function function_call tool_call tool_response tool_result observation ipython "
    "note internal internal_note private_note notice event trigger",
}


@lru_cache(maxsize=4096)
def plain(name: str) -> str:
    """Return a name without its case, spaces and punctuation: `Dialogue ID` is `dialogue_id`."""
    return re.sub(r"[\W_]", "", normalize("NFKC", str(name))).casefold()


def plain_set(names: str) -> frozenset[str]:
    """Return the plain forms of names that are separated by spaces."""
    return frozenset(map(plain, names.split()))


CHAT_MODEL_KEYS = {("role", "content"), ("from", "value")}  # of OpenAI and of ShareGPT
NO, YES = plain_set("false no n 0 f"), plain_set("true yes y 1 t")
NOTES = plain_set("note internal private internal_note private_note whisper")
# The columns through which help desks mark what the customer never saw, and the values that do.
NOTE_MARKS = {
    **dict.fromkeys(plain_set("public is_public"), NO),
    **dict.fromkeys(plain_set("private is_private internal is_internal is_note internal_note"), YES),
    **dict.fromkeys(plain_set("type part_type message_type comment_type kind visibility"), NOTES),
}
_TIERS = {part: [plain_set(names) for names in tiers] for part, tiers in COLUMNS.items()}
_ROLES = {name: role for role, names in ROLES.items() for name in plain_set(names)}


def usual_columns(part: str, columns: Iterable[str]) -> list[str]:
    """Return the columns whose names say that they could play a part, such as `text` or `id`."""
    columns = list(columns)
    found = ([column for column in columns if plain(column) in tier] for tier in _TIERS[part])
    return next(filter(None, found), [])


def usual_role(speaker: str) -> str | None:
    """Return the role that a speaker's name gives away, as `Sam (agent)` and `Agent 2` do, or None."""
    if plain(speaker) in _ROLES:
        return _ROLES[plain(speaker)]
    if len(speaker) > 100:
        return None
    bracketed = re.fullmatch(r"[^()]*\(([^()]*)\)", speaker)
    if bracketed and plain(bracketed[1]) in _ROLES:
        return _ROLES[plain(bracketed[1])]
    numbered = re.fullmatch(r"([^(\d]+)(?:\d+|\([^()]*\))", speaker)
    return _ROLES.get(plain(numbered[1])) if numbered else None
