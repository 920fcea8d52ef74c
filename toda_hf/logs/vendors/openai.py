"""OpenAI's requests with their responses, and the items of its Responses and Conversations APIs."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.calls.conversations import conversations_in
from toda_hf.logs.calls.payloads import is_item, message_of
from toda_hf.logs.calls.traces import CALL, Span, seconds_of
from toda_hf.logs.named.cells import fields_of, scalars_of
from toda_hf.logs.named.envelopes import Found, decoded, find, holding, usual_id
from toda_hf.logs.vendors import SYSTEM, USER, Export, Format, Message, ToolResult, each, pick

REQUESTS = ("request.body", "request", "request_body", "requestBody", "body", "kwargs")
RESPONSES = ("response.body", "response", "response_body", "responseBody", "completion", "output", "result")
SENT = ("messages", "input", "input_items.data", "input_items", "contents")
ANSWERS = ("choices.message", "output", "candidates.content")
TOOLS = "function custom_tool web_search file_search code_interpreter computer image_generation mcp shell"
ITEMS = {"reasoning", *(f"{tool}_{part}" for tool in TOOLS.split() for part in ("call", "call_output"))}
TIMES = ("timestamp", "time", "start_time", "startTime", "created_at", "created")
OF_ONE_CALL = ("id", "object", "input", "output", "output_text", "status", "previous_response_id", *TIMES)


def _request(node: Row) -> Row | None:
    found = (*(decoded(pick(node, path)) for path in REQUESTS), node)
    return next((own for own in found if isinstance(own, dict) and pick(own, *SENT)), None)


def _response(node: Row) -> Row | None:
    """Return a call's response, which has choices or items. Anthropic's is itself a message."""
    for own in (*(decoded(pick(node, path)) for path in RESPONSES), node):
        answers = (answer for path in ANSWERS for answer in each(own, path) if isinstance(answer, dict))
        if isinstance(own, dict) and (own.get("object") == "response" or any(map(is_item, (own, *answers)))):
            return own
    return None


def _is_own(node: Row) -> bool:
    request = _request(node)
    return _response(node) is not None or (request is not None and (request is not node or "model" in node))


def _is_marked(node: Row) -> bool:
    """Return whether an object is recognisably OpenAI's. Plain chat messages are left to read as a table."""
    if is_item(node):
        return name_of(node.get("type")) in ITEMS and bool(node.keys() & {"call_id", "summary", "status"})
    if node.get("object") == "list":
        return any(isinstance(own, dict) and is_item(own) and "id" in own for own in each(node, "data"))
    sent = pick(_request(node), *SENT)
    is_asking = isinstance(sent, list) and bool(sent) and pick(sent[-1], "role") == "user"
    return _response(node) is not None or (is_asking and "response" in node)


def read(export: Export) -> Iterator[Message]:
    """Give the lists of items, and then the conversations that the calls make up."""
    items = (found for found in find(export, _is_own, "message") if is_item(found.value))
    for (_, is_page), own in groupby(items, lambda found: (found.group, found.around("object") == "list")):
        messages = map(_item, own)
        is_whole = is_page or isinstance(export.records, list)  # and not streamed
        yield from _oldest_first(export, list(messages), is_page) if is_whole else messages
    yield from conversations_in(export, _calls(export))


def _item(found: Found) -> Message:
    item, parent = found.value, next(iter(found.outer), {})
    lists = [key for key, own in parent.items() if isinstance(own, list) and any(map(_is_object, own[:1]))]
    return replace(
        message_of(item, found.place),
        conversation=usual_id(item) or usual_id(parent) or name_of(parent.get("id")) or found.group,
        time=pick(item, *TIMES),
        fields={} if parent.get("object") == "list" else fields_of(parent, *lists),
        source=item,
    )


def _is_object(node: object) -> bool:
    return isinstance(node, dict)


def _oldest_first(export: Export, page: list[Message], is_page: bool) -> Sequence[Message]:
    """Put items in order. A page of the API is newest first unless `order=asc` was asked for."""
    times = [time for own in page if (time := seconds_of(own.time))]
    if is_page and times and times[0] != times[-1]:
        return page if times[0] < times[-1] else page[::-1]
    firsts: dict[str, object] = {}
    for own in (own for own in page if len(own.tools) == 1 and own.tools[0].id):
        if (first := firsts.setdefault(own.tools[0].id, own.tools[0])) is not own.tools[0]:
            return page[::-1] if isinstance(first, ToolResult) else page
    sides = [own.role for own in page if own.role]
    if len(sides) < 2 or not is_page:
        return page
    if (sides[0], sides[-1]) == (USER, SYSTEM):
        export.warn("took a list that opens with the user and ends with the assistant to be oldest first.")
        return page
    export.warn("took a list to be newest first, as the API gives it. If it is not, add --format table.")
    return page[::-1]


def _calls(export: Export) -> Iterator[Span]:
    unanswered = ""
    for found in find(export, _is_own, "call"):
        if is_item(call := found.value):
            continue
        request, response = _request(call) or {}, _response(call) or {}
        parts = (call, request, response)
        named = name_of(pick(call, "custom_id", "request_id"))
        # A response may stand on the line after its request.
        trace = named or (not request and unanswered) or found.place or "1"
        unanswered = "" if response else trace
        sessions = (
            usual_id(own) for part in parts for own in (part, part.get("metadata")) if isinstance(own, dict)
        )
        fields = scalars_of(call, *OF_ONE_CALL, *REQUESTS, *RESPONSES)
        yield Span(
            found.place,
            trace,
            CALL,
            pick(request, *SENT),
            response or call.get("response"),
            start=seconds_of(pick(call, *TIMES) or pick(response, *TIMES)),
            session=next(filter(None, sessions), ""),
            id=name_of(response.get("id")),
            previous=name_of(request.get("previous_response_id") or response.get("previous_response_id")),
            fields=fields | {key: own[key] for own in parts for key in ("model", "metadata") if own.get(key)},
        )


OPENAI = Format("openai", "OpenAI's calls and items", read, holding(_is_marked), gives_way=True)
