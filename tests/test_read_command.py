"""`toda read` gives turns and tool events with their times and fields, in rows that it reads back."""

import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import ROOT, python, said, toda


def events(run):
    tools = (row for row in run.rows if row["speaker"] == "tool")
    return [(row["tool"], row["arguments"], row["text"], row["failed"]) for row in tools]


def call(name, id_):
    return {"id": id_, "type": "function", "function": {"name": name, "arguments": '{"n": 1}'}}


ASK, DONE = {"role": "user", "content": "A van, please."}, {"role": "assistant", "content": "Booked."}
TOOL_LOGS = {
    "openai.json": [
        ASK,
        {"role": "assistant", "content": None, "tool_calls": [call("find", "a"), call("book", "b")]},
        {"role": "tool", "tool_call_id": "b", "content": "Error: no van"},
        {"role": "tool", "tool_call_id": "a", "content": "found"},
        DONE,
    ],
    "anthropic.json": [
        ASK,
        {
            "role": "assistant",
            "content": [
                {"type": "tool_use", "id": own, "name": own, "input": {"n": 1}} for own in ("find", "book")
            ],
        },
        {
            "role": "user",
            "content": [
                {
                    "type": "tool_result",
                    "tool_use_id": "find",
                    "content": [{"type": "text", "text": "found"}],
                },
                {"type": "tool_result", "tool_use_id": "book", "content": "Error: no van", "is_error": True},
            ],
        },
        DONE,
    ],
    "sharegpt.json": [
        {"from": "human", "value": ASK["content"]},
        {"from": "function_call", "value": '{"name": "find", "arguments": {"n": 1}}'},
        {"from": "observation", "value": "found"},
        {"from": "function_call", "value": '{"name": "book", "arguments": {"n": 1}}'},
        {"from": "observation", "value": "Error: no van"},
        {"from": "gpt", "value": "Booked."},
    ],
    "table.csv": 'role,text,Tool Name,args,success\nuser,"A van, please.",,,\n'
    'tool,found,find,"{""n"": 1}",TRUE\n'
    'tool,Error: no van,book,"{""n"": 1}",FALSE\nbot,Booked.,,,',
}


@pytest.mark.parametrize("name", TOOL_LOGS)
def test_each_call_is_joined_with_its_result(read, name):
    run = read(TOOL_LOGS[name], name=name)
    assert [row["speaker"] for row in run.rows] == ["user", "tool", "tool", "system"]
    assert [row["turn_id"] for row in run.rows] == [0, 1, 2, 3]
    assert events(run) == [("find", '{"n": 1}', "found", False), ("book", '{"n": 1}', "Error: no van", True)]
    assert "passed over" not in run.err


@pytest.mark.parametrize(
    ("result", "failed"),
    [
        ('{"error": "timeout"}', True),
        ('{"error": null, "status": "failed"}', False),  # what failed is the thing that was looked up
        ("KeyError: 'id'", True),
        ("Errors are rare.", False),
    ],
)
def test_an_unmarked_result_fails_if_it_says_so(read, result, failed):
    assert events(read([ASK, {"role": "tool", "content": result}], name="a.json")) == [
        ("", "", result, failed)
    ]


def test_a_benchmark_run_has_its_reward_and_none_of_the_simulators_marks(read):
    messages = [
        {"role": "user", "content": None, "tool_calls": [{"id": "u", "name": "reboot", "arguments": {}}]},
        {"role": "tool", "id": "u", "content": "on", "requestor": "user"},
        {"role": "assistant", "content": "One moment.", "tool_calls": [{"id": "a", "name": "pay"}]},
        {"role": "tool", "id": "a", "content": "no funds", "requestor": "assistant", "error": True},
        {"role": "user", "content": "Thanks. ###STOP###"},
    ]
    run = {"id": "r", "task_id": "7", "reward_info": {"reward": 0.0, "checks": [{}]}, "messages": messages}
    result = read({"simulations": [run]}, name="a.json")
    assert said(result) == [("system", "One moment."), ("tool", "no funds"), ("user", "Thanks.")]
    assert events(result)[0][-1] is True
    assert list(result.rows[0].items())[5:] == [("task_id", "7"), ("reward", 0.0)]


def test_fields_are_the_columns_that_hold_for_a_whole_conversation(read):
    rows = [
        {"chat_id": chat, "role": role, "text": "hi", "team": "A", "words": at, "rating": 5 if at else None}
        for at, role in enumerate(["user", "bot"])
        for chat in range(6)
    ]
    rows[6]["team"] = "B"
    first, _, third, *_ = read(rows, name="a.json").rows
    assert list(first.items())[5:] == [("team", "B"), ("rating", 5)]
    assert third["team"] == "A"


def test_a_nested_conversations_fields_are_those_beside_its_messages(read):
    record = {"id": "a", "role": "x", "metadata": {"team": "A"}, "tools": [{}], "messages": [ASK | {"n": 1}]}
    assert list(read([record], name="a.json").rows[0].items())[5:] == [
        ("conversation.role", "x"),
        ("metadata.team", "A"),
    ]


@pytest.mark.parametrize(
    ("header", "cells", "times"),
    [
        ("ts", ["1741078800000", "1741078805"], ["2025-03-04T09:00:00+00:00", "2025-03-04T09:00:05+00:00"]),
        ("sent_at", ["04/03/25 09:00", "13/03/25 09:00"], ["2025-03-04T09:00:00", "2025-03-13T09:00:00"]),
        ("date,time", ["4.3.2025,9:00", "14.3.2025,9:01"], ["2025-03-04T09:00:00", "2025-03-14T09:01:00"]),
        ("time", ["45720.375", "45720.5"], ["2025-03-04T09:00:00", "2025-03-04T12:00:00"]),
        ("time", ["23:59", "00:01"], ["23:59:00", "1970-01-02T00:01:00"]),
        ("time", ["00:05", "75:10"], ["00:00:05", "01:15:10"]),
        ("created,time", ["2025-03-04 08:00,9:00", "2025-03-04 08:00,9:01"], ["09:00:00", "09:01:00"]),
        ("created_at", ["2025-03-04 08:00"] * 2, [None, None]),
        ("turn", ["1", "2"], [None, None]),
    ],
)
def test_times_are_read_however_they_are_spelt(read, header, cells, times):
    run = read(f"role,text,{header}\nuser,a,{cells[0]}\nbot,b,{cells[1]}")
    assert [row["time"] for row in run.rows] == times


def test_a_date_that_reads_both_ways_is_pointed_out(read):
    content = "role,text,time\nuser,a,04/03/2025 09:00"
    assert "--dates month-first" in read(content).err
    told = read(content, "--dates", "month-first")
    assert told.rows[0]["time"] == "2025-04-03T09:00:00"
    assert "--dates" not in told.err


@pytest.mark.parametrize("ending", ["csv", "jsonl", "xlsx", "parquet"])
@pytest.mark.parametrize("name", ["help_desk.csv", "agent_runs.jsonl"])
def test_the_output_is_read_back_the_same(tmp_path, name, ending):
    out = tmp_path / f"out.{ending}"
    assert toda("read", ROOT / "examples" / name, "-o", out).status == 0

    def as_text(run):
        return [{key: str(cell).removesuffix(".0") for key, cell in row.items()} for row in run.rows]

    assert as_text(toda("read", out)) == as_text(toda("read", ROOT / "examples" / name))


@given(
    st.lists(st.tuples(st.sampled_from(["user", "bot", "tool"]), st.text('ab=@- ,"\n').map("{}x".format))),
    st.dictionaries(st.sampled_from(["text", "role", "private", "time", "name", "team"]), st.just("true")),
)
def test_any_conversation_survives_a_trip_through_csv(read, tmp_path, turns, fields):
    messages = [{"role": role, "content": text} for role, text in [("user", "hi"), *turns]]
    first = read([fields | {"messages": messages}], name="a.json")
    read(None, "-o", tmp_path / "b.csv", name="a.json")
    assert read(None, name="b.csv").rows == first.rows


def test_conversations_of_two_files_stay_apart(read, tmp_path):
    (tmp_path / "logs").mkdir()
    for name in "ab":
        (tmp_path / "logs" / f"{name}.json").write_text(json.dumps([[ASK, DONE]]))
    assert len({row["dialogue_id"] for row in read(None, name="logs").rows}) == 2


def test_it_names_the_format_and_loads_no_model():
    script = """
        import json, sys
        from toda_hf.cli import main
        main(["read", sys.argv[1]])
        print(json.dumps(sorted({"torch", "onnxruntime", "transformers"} & set(sys.modules))))
    """
    assert python(script, ROOT / "examples" / "help_desk.csv") == []
    assert "read as a table (text from 'text'" in toda("read", ROOT / "examples" / "help_desk.csv").err
