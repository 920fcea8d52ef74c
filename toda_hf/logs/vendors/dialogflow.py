"""Dialogflow ES and CX: responses, webhook requests, conversation history, and Cloud and BigQuery logs."""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.named.cells import ATTACHMENT, rank_of, scalars_of
from toda_hf.logs.named.envelopes import decoded, find, holding, usual_id
from toda_hf.logs.named.ssml import spoken
from toda_hf.logs.vendors import SYSTEM, USER, Export, Format, Message, ToolCall, ToolResult, each, pick

MARKS = {
    *("queryResult", "query_result", "requestUtterances", "request_utterances", "responseUtterances"),
    *("response_utterances", "detectIntentResponseId", "detect_intent_response_id"),
}
PAYLOADS = ("request", "response")  # which BigQuery keeps as JSON text
SESSION = ("session", "sessionId", "conversationName", "request.session", "sessionInfo.session")
SESSION_IN_PATH = re.compile(r"/(?:sessions|conversations)/([^/]+)")
RESPONSE = ("responseId", "response.responseId", "detectIntentResponseId")
TIME = ("createTime", "requestTime", "timestamp")
WORDS = ("queryText", "text", "transcript", "resolvedQuery", "dtmf.digits", "dtmfDigits")
REPLIES = ("responseMessages", "fulfillmentMessages", "messages", "fulfillment.messages")
REPLY_TEXTS = (
    *("text.text", "speech", "outputAudioText.text", "outputAudioText.ssml", "quickReplies.title"),
    *("simpleResponses.simpleResponses.textToSpeech", "telephonySynthesizeSpeech.text"),
)
# ES gives the name of an event in place of the user's words.
EVENT_NAME = re.compile(r"([A-Z]+_)*WELCOME|actions_intent_[A-Z_]+")
TEXT_LOG = ("Dialogflow Request :", "Dialogflow Response :")


def _is_exchange(node: Row) -> bool:
    if (
        MARKS & node.keys()
        or pick(node, "result.resolvedQuery")
        or pick(node, "request.queryInput") is not None
    ):
        return True
    is_paired = node.keys() >= {*PAYLOADS} and pick(node, "response.queryResult", "response.query_result")
    is_row = node.keys() >= {"conversation_name", *PAYLOADS}
    return is_paired or is_row or name_of(node.get("textPayload")).startswith(TEXT_LOG)


def read(export: Export) -> Iterator[Message]:
    """Give the user's words and then the bot's, which Dialogflow keeps together."""
    for found in find(export, _is_exchange, "exchange"):
        if "textPayload" in found.value:
            raise export.refusal(
                found.place, "Dialogflow ES logs this as text, not JSON. Log the responses instead."
            )
        exchange = _camel_case(
            {key: decoded(own) if key in PAYLOADS else own for key, own in found.value.items()}
        )
        result = pick(exchange, "queryResult", "response.queryResult", "result") or exchange
        parent = next(iter(found.outer), {})
        session = _session(exchange, result) or found.around("labels.session_id") or usual_id(parent)
        if not (session := session or _in_path(parent.get("name"))):
            export.warn("some exchanges name no session, so they are read as one conversation.")
        time = pick(exchange, *TIME) or found.around("timestamp")
        if "interactions" in parent and not time:
            export.warn("its interactions have no createTime, so they are read in the order of the file.")
        cells = scalars_of(found.value, "text", "transcript", "name")
        cells["intent"] = pick(
            result, "intent.displayName", "match.intent.displayName", "metadata.intentName"
        )
        message = partial(
            Message,
            name_of(session) or found.group,
            found.place,
            time=time,
            fields=scalars_of(parent) if "interactions" in parent else {},
            rank=rank_of(exchange.get("turnPosition")),
        )
        words = pick(result, *WORDS) or pick(exchange, "request.queryInput.text.text", "requestUtterances")
        is_event = pick(exchange, "request.queryInput.event") or EVENT_NAME.fullmatch(name_of(words))
        # Each webhook that one turn calls is sent the user's words, and the replies so far.
        turn = name_of(pick(exchange, *RESPONSE))
        yield message(words, USER, left_out="event(s)" if is_event else "", source=cells, id=turn)
        if tools := tuple(_tools(exchange, result)):
            yield message(tools=tools, id=turn and f"{turn} {tools}")
        texts = _replies(result) or [pick(exchange, "responseUtterances")]
        has_cards = any(reply.keys() & {"payload", "card", "image"} for reply in _reply_objects(result))
        for number, text in enumerate(texts):
            left_out = ATTACHMENT if has_cards and not text else ""
            yield message(spoken(text), SYSTEM, left_out=left_out, id=turn and f"{turn} {number}")


def _camel_case(node: Any) -> Any:
    """Spell keys as the REST API does. Python's client writes them with underscores."""
    if isinstance(node, dict):
        return {re.sub("_([a-z])", lambda own: own[1].upper(), key): _camel_case(node[key]) for key in node}
    return [_camel_case(item) for item in node] if isinstance(node, list) else node


def _in_path(path: object) -> str:
    match = SESSION_IN_PATH.search(name_of(path))
    return match[1] if match else ""


def _session(exchange: Row, result: Row) -> str:
    named = name_of(pick(exchange, *SESSION) or pick(result, "diagnosticInfo.Session Id"))
    return (
        _in_path(named)
        or named
        or _in_path(next(each(result, "outputContexts.name"), ""))
        or usual_id(exchange)
    )


def _reply_objects(result: Row) -> list[Row]:
    """Return the replies for one platform: the default, or else the first that has any."""
    platforms: dict[object, list[Row]] = {}
    for reply in each(pick(result, *REPLIES), ""):
        platform = pick(reply, "platform", "channel") or None
        platforms.setdefault(None if platform == "PLATFORM_UNSPECIFIED" else platform, []).append(reply)
    worded = [own for _, own in sorted(platforms.items(), key=lambda own: bool(own[0])) if _texts(own)]
    return next(iter(worded or platforms.values()), [])


def _texts(replies: list[Row]) -> list[str]:
    """Return the replies' texts. Speech that only voices a written reply counts once."""
    texts = [text for reply in replies for path in REPLY_TEXTS for text in each(reply, path) if text]
    voiced = {*each(replies, "outputAudioText.text"), *each(replies, "outputAudioText.ssml")}
    return (
        list(filter(None, each(replies, "text.text")))
        if voiced and any(each(replies, "text.text"))
        else texts
    )


def _replies(result: Row) -> list[str]:
    whole = pick(result, "fulfillmentText", "fulfillment.speech")
    return _texts(_reply_objects(result)) or ([whole] if whole else [])


def _tools(exchange: Row, result: Row) -> Iterator[ToolCall | ToolResult]:
    for use in each(result, "generativeInfo.actionTracingInfo.actions.toolUse"):
        yield ToolCall(
            name_of(pick(use, "action", "displayName", "tool")), use.get("inputActionParameters", "")
        )
        yield ToolResult(use.get("outputActionParameters", ""))
    statuses = (
        *each(pick(exchange, "webhookStatus", "response.webhookStatus"), ""),
        *each(result, "webhookStatuses"),
    )
    for status in statuses:
        yield ToolCall("webhook")
        yield ToolResult(status.get("message", ""), failed=bool(status.get("code")))


DIALOGFLOW = Format(
    "dialogflow",
    "Dialogflow's exchanges",
    read,
    holding(_is_exchange),
    in_tables=True,
    by_time=True,
    may_repeat=True,
)
