"""Langfuse's traces and observations, from its API, its downloads or its exports to storage."""

from collections.abc import Iterator

from toda_hf.data.dialogue import Row
from toda_hf.data.names import plain, plain_set
from toda_hf.data.text import name_of
from toda_hf.logs.calls.conversations import conversations_in
from toda_hf.logs.calls.traces import CALL, EXCHANGE, OTHER, TOOL, Span, seconds_of
from toda_hf.logs.named.cells import files_like
from toda_hf.logs.named.envelopes import decoded, find, holding
from toda_hf.logs.vendors import Export, Folder, Format, Message, each, pick

# `public` says whether a trace is shared by a link. It does not mark a note.
TRACE_MARKS = plain_set("public bookmarked html_path project_id observations release")
KINDS = {"GENERATION": CALL, "TOOL": TOOL, "AGENT": EXCHANGE}
OUTERMOST = ("SPAN", "CHAIN")  # the types that stand for the whole trace, where they have no parent
FIELDS = ("user_id", "tags", "environment", "release", "version", "trace_name")
STORED_FILE = r"(traces|observations|observations_v2)/[^/]+\.jsonl?"


def _cells(node: Row) -> Row:
    """Return an object by plain names. The API writes `sessionId`, and the exports `session_id`."""
    return {plain(key): value for key, value in node.items()}


def _is_observation(node: Row) -> bool:
    return _cells(node).keys() >= {"id", "traceid", "type", "starttime"}


def _is_own(node: Row) -> bool:
    names = _cells(node).keys()
    is_trace = names >= {"id", "timestamp"} and "traceid" not in names
    return _is_observation(node) or (is_trace and bool(names & {"input", "sessionid", *TRACE_MARKS}))


def _is_marked(node: Row) -> bool:
    if not (node.keys() >= {"input", "output"} and _is_own(node)):
        return False
    return _is_observation(node) or "sessionId" in node or bool(_cells(node).keys() & TRACE_MARKS)


def logs_in(folder: Folder) -> list[str]:
    """Return the files of an export to storage, which keeps traces apart from their observations."""
    return files_like(folder, STORED_FILE, _is_marked)


def read(export: Export) -> Iterator[Message]:
    """Give each session's messages. A trace is one exchange, and its observations are the work behind it."""
    return conversations_in(export, _spans(export))


def _spans(export: Export) -> Iterator[Span]:
    for found in find(export, _is_own, "record"):
        is_row = not found.outer and not any(isinstance(own, dict | list) for own in found.value.values())
        span = (_observation if _is_observation(found.value) else _trace)(_cells(found.value), found.place)
        yield span._replace(row=found.value) if is_row else span
        # A download has the observations twice: in the trace, and beside it.
        inside = () if found.around("observations") else each(found.value, "observations")
        for number, inner in enumerate(inside, start=1):
            if isinstance(inner, dict):  # a list of traces has only their ids
                own = _observation(_cells(inner), found.at(f"observation {number}"))
                yield own._replace(trace=span.trace)


def _trace(trace: Row, place: str) -> Span:
    scores = (
        own for own in each(decoded(trace.get("scores")), "") if isinstance(own, dict) and "name" in own
    )
    fields = {"trace_name": trace.get("name"), "metadata": decoded(trace.get("metadata"))}
    fields |= {f"score.{own['name']}": pick(own, "stringValue", "value") for own in scores}
    return Span(
        place,
        name_of(trace["id"]),
        EXCHANGE,
        trace.get("input"),
        trace.get("output"),
        start=seconds_of(trace["timestamp"]),
        session=name_of(trace.get("sessionid")),
        id=f"trace {trace['id']}",
        fields=_fields(trace) | fields,
    )


def _observation(observation: Row, place: str) -> Span:
    kind = name_of(observation.get("type")).upper()
    is_outermost = kind in OUTERMOST and not observation.get("parentobservationid")
    failed = observation.get("level") == "ERROR"
    output = pick(observation, "output", *["statusmessage"] * (failed and kind == "TOOL"))
    return Span(
        place,
        name_of(observation.get("traceid")),
        EXCHANGE if is_outermost else KINDS.get(kind, OTHER),
        observation.get("input"),
        output,
        start=seconds_of(observation.get("starttime")),
        end=seconds_of(observation.get("endtime")),
        session=name_of(observation.get("sessionid")),
        id=name_of(observation.get("id")),
        name=name_of(observation.get("name")),
        failed=failed,
        fields=_fields(observation) | {"model": pick(observation, "model", "providedmodelname")},
    )


def _fields(cells: Row) -> Row:
    return {name: decoded(pick(cells, plain(name))) for name in FIELDS}


LANGFUSE = Format("langfuse", "Langfuse's traces", read, holding(_is_marked), logs_in=logs_in, in_tables=True)
