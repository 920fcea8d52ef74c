"""Logs of calls to a language model give each turn and each use of a tool once."""

import json

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from exported import ASK, DONE, HOW, TALK, THREE, at, lines, talks, tools, unix
from toda_hf.data.messages import read_messages

PROMPT = {"role": "system", "content": "You hire out boats."}


def chat(talk):
    return [{"role": "user" if side == "user" else "assistant", "content": text} for side, text in talk]


def pair(sent, answer, **more):
    answer = answer if isinstance(answer, dict) else {"role": "assistant", "content": answer}
    return {
        "request": {"model": "m", "messages": sent},
        "response": {"choices": [{"message": answer}]},
    } | more


def item(side, text):
    role, kind = ("user", "input_text") if side == "user" else ("assistant", "output_text")
    return {"type": "message", "id": text, "role": role, "content": [{"type": kind, "text": text}]}


def parts(talk):
    return [
        {"role": own["role"], "parts": [{"type": "text", "content": own["content"]}]} for own in chat(talk)
    ]


def wrapped(value):
    if isinstance(value, dict):
        return {
            "kvlistValue": {"values": [{"key": key, "value": wrapped(own)} for key, own in value.items()]}
        }
    return (
        {"arrayValue": {"values": list(map(wrapped, value))}}
        if isinstance(value, list)
        else {"stringValue": value}
    )


def span(trace, second, attributes, **more):
    listed = wrapped({f"gen_ai.{key}": own for key, own in attributes.items()})["kvlistValue"]["values"]
    times = {
        "startTimeUnixNano": f"{unix(second)}000000000",
        "endTimeUnixNano": f"{unix(second + 1)}000000000",
    }
    return {"traceId": str(trace), "spanId": str(second), "attributes": listed} | times | more


def otlp(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def trace(n, asked, answer, **more):
    return {
        "id": f"t{n}",
        "timestamp": at(10 * n),
        "sessionId": "s",
        "public": False,
        "input": asked,
        "output": answer,
    } | more


def observation(second, kind, sent, answer, **more):
    own = {"id": f"o{second}", "traceId": f"t{second // 10}", "type": kind, "startTime": at(second)}
    return own | {"input": sent, "output": answer} | more


ITEMS, CHAT = [item(*turn) for turn in TALK], chat(TALK)
CALL = {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "function": {"name": "book"}}]}
RESULT = {"role": "tool", "tool_call_id": "c", "content": "ok"}
USE = [
    {"type": "function_call", "call_id": "c", "name": "book"},
    {"type": "function_call_output", "call_id": "c", "output": "ok"},
]
PAIRS = [
    pair([PROMPT, *CHAT[:1]], HOW),
    pair([PROMPT, *CHAT[:3]], CALL),
    pair([PROMPT, *CHAT[:3], CALL, RESULT], DONE),
]
GENERATIONS = [
    observation(1, "GENERATION", CHAT[:1], CHAT[1]),
    observation(11, "GENERATION", {"messages": CHAT[:3]}, CALL),
    observation(12, "TOOL", {}, "ok", name="run book"),
    observation(13, "GENERATION", json.dumps([*CHAT[:3], CALL, RESULT]), DONE),
]
TOOL_SPAN = {
    "operation.name": "execute_tool",
    "tool.name": "book",
    "tool.call.id": "c",
    "tool.call.result": "ok",
}
WITH_A_TOOL = {
    "pairs.jsonl": lines(PAIRS),
    "pairs-newest-first.jsonl": lines([own | {"timestamp": at(n)} for n, own in enumerate(PAIRS)][::-1]),
    "pairs-on-two-lines.jsonl": lines(own[key] for own in PAIRS for key in ("request", "response")),
    "merged.json": [own["request"] | own["response"] for own in PAIRS],
    "batch.jsonl": lines(
        [{"custom_id": str(n), "body": own["request"]} for n, own in enumerate(PAIRS)]
        + [{"custom_id": str(n), "response": {"body": PAIRS[n]["response"]}} for n in (2, 0, 1)]
    ),
    "responses.jsonl": lines(
        {"id": f"r{n + 1}", "previous_response_id": f"r{n}" if n else None, "input": sent, "output": [answer]}
        for n, (sent, answer) in enumerate([(ASK, ITEMS[1]), (THREE, USE[0]), (USE[1:], ITEMS[3])])
    ),
    "items.json": [*ITEMS[:3], *USE, ITEMS[3]],
    "items-newest-first.json": {"object": "list", "data": [*ITEMS[:3], *USE, ITEMS[3]][::-1]},
    "langfuse-generations.json": {"data": GENERATIONS[::-1]},
    "langfuse-download.json": {
        "trace": trace(1, THREE, DONE, observations=GENERATIONS[1:]),
        "observations": GENERATIONS[1:],
    },
    "langfuse-session.json": {
        "traces": [
            trace(1, {"query": THREE}, {"answer": DONE}, observations=GENERATIONS[1:]),
            trace(0, ASK, HOW),
        ]
    },
    "otel.json": otlp(
        span(
            2,
            13,
            {"input.messages": json.dumps([*CHAT[:3], CALL, RESULT]), "output.messages": parts(TALK[3:])},
        ),
        span(2, 12, TOOL_SPAN),
        span(1, 1, {"input.messages": parts(TALK[:1]), "output.messages": json.dumps(parts(TALK[1:2]))}),
    ),
}


@pytest.mark.parametrize("name", WITH_A_TOOL)
def test_history_and_tools_count_once(read, name):
    run = read(WITH_A_TOOL[name], name=name)
    assert talks(run) == [TALK]
    assert tools(run) == [("book", "ok", False)]
    assert run.rows[3]["speaker"] == "tool"


def numbered(side, messages):
    return {f"gen_ai.{side}.{n}.{key}": own[key] for n, own in enumerate(messages) for key in own}


def events(count):
    said = [(f"gen_ai.{own['role']}.message", {"content": own["content"]}) for own in CHAT[:count]]
    return [*said, ("gen_ai.choice", {"index": "0", "message": {"content": CHAT[count]["content"]}})]


TRACES = pd.DataFrame(
    [trace(1, json.dumps(THREE), json.dumps(DONE)), trace(0, json.dumps(ASK), json.dumps(HOW))]
)
WITHOUT_TOOLS = {
    "langfuse.csv": TRACES.to_csv(index=False),
    "langgraph.json": [
        trace(
            n, {"messages": [{"type": "human", "content": TALK[2 * n][1]}]}, {"messages": CHAT[: 2 * n + 2]}
        )
        for n in (0, 1)
    ],
    "otel-numbered.jsonl": lines(
        {"context": {"trace_id": str(n)}, "start_time": at(n)}
        | {"attributes": numbered("prompt", CHAT[:n]) | numbered("completion", [CHAT[n]])}
        for n in (1, 3)
    ),
    "otel-events.json": otlp(
        *(
            span(
                n,
                n,
                {"system": "openai"},
                events=[{"name": name, "attributes": own} for name, own in events(n)],
            )
            for n in (1, 3)
        )
    ),
    "otel-logs.json": {
        "resourceLogs": [
            {"traceId": str(n), "spanId": str(n), "eventName": name, "body": wrapped(body)}
            for n in (1, 3)
            for name, body in events(n)
        ]
    },
    "anthropic.jsonl": lines({"request": {"messages": CHAT[:n]}, "response": ITEMS[n]} for n in (1, 3)),
    "streamed.json": {
        "request": {"messages": CHAT[:3]},
        "response": [{"choices": [{"delta": {"content": own}}]} for own in (DONE[:4], DONE[4:], None)],
    },
    "refusal.jsonl": lines(
        [{"messages": [*CHAT[:3], {"role": "assistant", "content": None, "refusal": DONE}]}]
    ),
    "refused-call.json": pair(CHAT[:3], {"role": "assistant", "content": None, "refusal": DONE}),
    "page.json": {"object": "list", "data": ITEMS[::-1]},
    "page-oldest-first.json": {"object": "list", "data": ITEMS},
}


@pytest.mark.parametrize("name", WITHOUT_TOOLS)
def test_other_shapes_of_log(read, name):
    assert talks(read(WITHOUT_TOOLS[name], name=name)) == [TALK]


def test_a_live_refusal_is_a_turn():
    (dialogue,) = read_messages(
        [CHAT[0], {"role": "assistant", "content": None, "refusal": "No."}], ("user", "system")
    )
    assert [turn.text for turn in dialogue.turns] == [ASK, "No."]


def test_a_guess_at_a_pages_order_is_said_and_can_be_undone(read):
    page = {"object": "list", "data": ITEMS[:3]}
    assert "--format table" in read(page, name="log.json").err
    assert talks(read(page, "--format", "table", name="log.json")) == [TALK[:3]]


def test_a_second_try_replaces_the_first(read):
    run = read(lines([PAIRS[0], pair(CHAT[:3], "No."), pair(CHAT[:3], DONE)]), name="log.jsonl")
    assert talks(run) == [TALK]
    assert "1 message(s) that were edited or regenerated away" in run.err


def test_users_who_open_alike_stay_apart(read):
    greeted = [("system", "Hello!"), *TALK]
    calls = [pair(chat(greeted[:n]), greeted[n][1]) for n in (2, 2, 4, 4)]
    assert talks(read(lines(calls), name="log.jsonl")) == [greeted, greeted]


def test_a_call_for_a_title_is_not_talk(read):
    title = pair(
        [{"role": "system", "content": "Give a title."}, {"role": "user", "content": "Boats"}], "Hire"
    )
    run = read(lines(own | {"session_id": "s"} for own in (PAIRS[0], title, *PAIRS[1:])), name="log.jsonl")
    assert talks(run) == [TALK]
    assert "1 call(s) to a model whose answer the user did not see" in run.err


def test_a_trace_hides_its_inner_calls_and_gives_its_scores(read):
    inner = [
        observation(1, "GENERATION", chat([("user", f"Classify: {ASK}")]), "hire"),
        observation(2, "TOOL", {}, None, name="stock", level="ERROR", statusMessage="Down"),
        observation(3, "GENERATION", chat([("user", f"Context: none. Question: {ASK}")]), HOW, endTime=at(5)),
    ]
    run = read(
        trace(0, ASK, HOW, observations=inner, scores=[{"name": "thumbs", "value": 1}]), name="log.json"
    )
    assert talks(run) == [TALK[:2]]
    assert tools(run) == [("stock", "Down", True)]
    assert run.rows[0]["score.thumbs"] == 1
    assert [row["time"][17:19] for row in run.rows] == ["00", "02", "05"]


def test_a_user_may_say_the_same_again_in_the_next_trace(read):
    traces = [trace(1, THREE, DONE, observations=GENERATIONS[1:]), trace(2, THREE, "Noted.")]
    assert talks(read(traces, name="log.json")) == [[*TALK, ("user", THREE), ("system", "Noted.")]]


@pytest.mark.parametrize("sent", [{"basket": 4}, json.dumps(CHAT)[:50]])
def test_a_trace_that_cannot_be_read_is_counted(read, sent):
    run = read([trace(0, ASK, HOW), trace(1, sent, {"total": 9})], name="log.json")
    assert talks(run) == [TALK[:2]]
    assert "passed over 1 input(s) or output(s) with no message" in run.err


def test_spans_without_content_are_refused_with_the_setting(read):
    assert (
        "CAPTURE_MESSAGE_CONTENT" in read(otlp(span(1, 1, {"operation.name": "chat"})), name="log.json").error
    )


def test_tagging_a_table_of_traces_gives_its_rows_back(tag):
    assert [row["id"] for row in tag(WITHOUT_TOOLS["langfuse.csv"]).rows if row.get("id")] == ["t0", "t1"]


def test_a_desks_calls_are_not_taken_for_tool_calls(read):
    rows = [{"type": "phone_call", "call_id": "1", "speaker": side, "text": text} for side, text in TALK]
    assert talks(read(rows, name="log.json")) == [TALK]


@given(
    st.lists(
        st.tuples(st.sampled_from(["yes", "no"]), st.sampled_from(["Sure?", "Fine."])), min_size=1, max_size=6
    ),
    st.sampled_from([1, 3, 5, 99]),
    st.booleans(),
)
def test_any_talk_survives_any_window_of_history(read, exchanges, window, has_session):
    talk = [turn for asked, answer in exchanges for turn in (("user", asked), ("system", answer))]
    session = {"session_id": "s"} if has_session or window == 1 else {}
    calls = [pair(chat(talk[:n][-window:]), talk[n][1], **session) for n in range(1, len(talk), 2)]
    assert talks(read(lines(calls), name="log.jsonl")) == [talk]
