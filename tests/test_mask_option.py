"""`--mask` leaves nothing personal in any output, and changes no answer."""

import csv
import io
import json
import re

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from conftest import toda
from keyword_tagger import KeywordTagger

pytest.importorskip("en_core_web_sm", reason="spaCy's English model is not installed")

PERSONAL = re.compile(r"vorlath|quenby|ysmay|thrupp|example\.com|7946|4111|8841207|192\.0", re.IGNORECASE)
SCORE = re.compile(r"(?<![\d.])0\.\d+")  # which may have any digits
COLUMNS = ("ticket", "poster", "said", "private", "team", "contact", "ip")
MESSAGES = [
    ("Ysmay Thrupp", "Hello, how can I help?", False),
    ("Vorlath Quenby", "I need quenby's kettle, order 8841207. It never came.", False),
    ("Ysmay Thrupp", "Rang vorlath on 020 7946 0018.", True),
    ("Ysmay Thrupp", "Sorry, a refund to 4111 1111 1111 1111 is not allowed, Vorlath.", False),
]
FLAGS = ("--text-column", "said", "--speaker-column", "poster", "--user", "Vorlath Quenby")


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "Chats with Quenby.csv"
    with path.open("w", newline="") as file:
        rows = [
            (f"vq{n}@example.com", *own, "billing", "v.q@example.com", "192.0.2.17")
            for n in range(6)
            for own in MESSAGES
        ]
        csv.writer(file).writerows([COLUMNS, *rows])
    return path


@pytest.fixture
def run_of_agent(tmp_path):
    call = {"name": "find_user", "arguments": json.dumps({"last_name": "Quenby", "order_id": 8841207})}
    messages = [
        {"role": "system", "content": "The customer is at 192.0.2.17."},
        {"role": "user", "content": "I need the kettle that quenby ordered. It never came."},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "c", "function": call}]},
        {
            "role": "tool",
            "tool_call_id": "c",
            "content": "Error: no card 4111111111111111 for vq@example.com",
        },
        {"role": "assistant", "content": "Sorry, that is not allowed."},
    ]
    path = tmp_path / "runs.jsonl"
    path.write_text(json.dumps({"id": "run-8841207", "owner": "Ysmay Thrupp", "messages": messages}))
    return path


@pytest.fixture
def keywords(monkeypatch):
    monkeypatch.setattr("toda_hf.tasks.acts.tagger.Tagger", lambda *_, **__: KeywordTagger())


def output(*words):
    run = toda(*words)
    assert run.status == 0, run.err
    return run.out


def rows(*words):
    return [json.loads(line) for line in output(*words).splitlines()]


def test_read_masks_ids_fields_and_turns(table):
    first, second, *_ = found = rows("read", table, *FLAGS, "--mask")
    assert not PERSONAL.search(json.dumps(found))
    assert (first["dialogue_id"], first["team"], first["ip"]) == ("[EMAIL_1]", "billing", "[IP_1]")
    assert re.fullmatch(r"I need \[NAME_\d\]'s kettle, order \[ID_1\]. It never came.", second["text"])


def test_read_masks_a_tools_arguments_and_result(run_of_agent):
    question, call, _ = found = rows("read", run_of_agent, "--mask")
    assert not PERSONAL.search(json.dumps(found))
    assert json.loads(call["arguments"])["last_name"] in question["text"]
    assert (call["tool"], call["failed"]) == ("find_user", True)


def test_tag_masks_every_cell_and_gives_the_same_tags(table):
    plain, masked = rows("tag", table, *FLAGS), rows("tag", table, *FLAGS, "--mask")
    assert PERSONAL.search(json.dumps(plain))
    assert not PERSONAL.search(json.dumps([[row[column] for column in COLUMNS] for row in masked]))
    for before, after in zip(plain, masked, strict=True):
        assert list(before) == list(after)
        assert all(before[column] == after[column] for column in before.keys() - set(COLUMNS))


def test_tag_masks_a_nested_log_in_its_own_shape(run_of_agent):
    (record,) = rows("tag", run_of_agent, "--nested", "--mask")
    (plain,) = rows("tag", run_of_agent, "--nested")
    assert [own.pop("scores") for own in record["messages"]] == [own["scores"] for own in plain["messages"]]
    assert not re.search(r"(?i)quenby|thrupp|example|8841207|41111111|192\.0", json.dumps(record))


def test_tag_masks_a_column_of_numbers_in_parquet(tmp_path):
    columns = {"chat_id": [8841207, 7], "speaker": ["user", "agent"], "text": ["Hi", "Hi"], "rating": [4, 5]}
    pq.write_table(pa.table(columns), tmp_path / "in.parquet")
    output("tag", tmp_path / "in.parquet", "--mask", "-o", tmp_path / "out.parquet")
    written = pq.read_table(tmp_path / "out.parquet").to_pydict()
    assert (written["chat_id"], written["rating"]) == (["[ID_1]", "7"], [4, 5])


@pytest.mark.parametrize("command", ["read", "tag", "review"])
@pytest.mark.parametrize("on_terminal", [False, True])
def test_the_names_of_several_files_are_masked(command, on_terminal, table, request, monkeypatch):
    if command == "review":
        request.getfixturevalue("keywords")
    table.with_name("Thrupp.csv").write_bytes(table.read_bytes())
    monkeypatch.chdir(table.parent)
    monkeypatch.setenv("COLUMNS", "300")
    monkeypatch.setattr(
        "conftest.io.StringIO", type("Out", (io.StringIO,), {"isatty": lambda _: on_terminal})
    )
    shown = output(command, ".", *FLAGS, "--mask")
    assert "[EMAIL_1]" in shown
    assert not PERSONAL.search(SCORE.sub("", shown))


@pytest.mark.usefixtures("keywords")
def test_review_names_no_reason_after_a_person_and_judges_the_same(table):
    plain, masked = rows("review", table, *FLAGS), rows("review", table, *FLAGS, "--mask")
    assert PERSONAL.search(plain[0]["reason"])
    assert not PERSONAL.search(json.dumps(masked))
    assert "kettle" in masked[0]["reason"]
    for column in ("outcome", "evidence", "trouble"):
        assert [row[column] for row in masked] == [row[column] for row in plain]


@pytest.mark.usefixtures("keywords")
def test_commands_give_a_log_the_same_placeholders(table):
    read, reviewed = rows("read", table, *FLAGS, "--mask"), rows("review", table, *FLAGS, "--mask")
    assert [row["dialogue_id"] for row in read[::3]] == [row["dialogue_id"] for row in reviewed]
    assert read[2]["text"] == reviewed[0]["evidence_text"]


@pytest.mark.usefixtures("keywords")
def test_nothing_personal_is_anywhere_in_a_report(table, run_of_agent, tmp_path):
    def found(*words):
        output("report", *words, "-o", tmp_path / "page.html")
        page = (tmp_path / "page.html").read_text(encoding="utf-8")
        assert "kettle" in page
        return {own.lower() for own in PERSONAL.findall(SCORE.sub("", page))}

    assert found(table, *FLAGS, "--by", "contact") >= {"quenby", "example.com", "8841207", "192.0"}
    assert found(table, *FLAGS, "--by", "contact", "--mask") == set()
    assert found(run_of_agent) >= {"quenby", "thrupp", "4111"}
    assert found(run_of_agent, "--mask") == set()
