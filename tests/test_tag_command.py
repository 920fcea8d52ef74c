import csv
import io
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import CLEAN, tags, toda
from toda_hf import ACTS, Tagger
from toda_hf.data.labels import OUTCOMES, SIGNALS


def test_rows_come_back_with_their_own_cells_and_the_taggers_tags(tag, tiny_model):
    assert tag(CLEAN).rows == Tagger(tiny_model).tag(csv.DictReader(io.StringIO(CLEAN)))


@pytest.mark.parametrize(
    "content",
    [
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        "sep=;\nDialogue ID;SPEAKER;Text\n007;System;Polish food, right?\n007;USER;yes\nNA;user;thanks bye",
        "Chats, March\n\n" + CLEAN.replace("\n", "\n,,\n\n"),
        'dialogue_id, speaker, text\n007, system, "Polish food, right?"\n'
        "007 , user, yes\nNA, user, thanks bye",
        "text\tspeaker\tdialogue_id\t\nPolish food, right?\tsystem\t7\t\nyes\tuser\t7\n"
        "thanks bye\tuser\t8\t\n",
        CLEAN.replace("NA,", "dialogue_id,speaker,text\nNA,"),
        CLEAN.replace("dialogue_id,speaker,text", '"conversation_id","actor","utterance"').replace(
            "system", "Agent"
        ),
    ],
)
def test_a_file_as_people_save_it_gives_the_same_tags(tag, content):
    assert tags(tag(content)) == tags(tag(CLEAN))


def test_json_lines_keep_their_types(tag):
    rows = [{"dialogue_id": 7, "speaker": "user", "text": "no \ud83d", "meta": {"a": [1.5, None]}}]
    rows.append({"dialogue_id": 7, "speaker": "user", "text": 12})
    found = tag("\n\n".join(map(json.dumps, rows)), name="log.JSONL").rows
    assert [{key: row[key] for key in given} for row, given in zip(found, rows, strict=True)] == rows
    assert all(list(row["scores"]) == list(ACTS) for row in found)


def test_a_row_without_text_is_kept_and_changes_no_tag(tag):
    run = tag(CLEAN.replace("007,user", "007,note,\n007,user"))
    assert run.rows[1] == {"dialogue_id": "007", "speaker": "note", "text": "", "acts": None, "scores": None}
    assert [row for row in tags(run) if row[0] is not None] == tags(tag(CLEAN))
    assert "first on line 3" in run.err


def test_system_rows_are_notices_where_the_agent_has_another_name(tag):
    run = tag(CLEAN.replace("007,system", "007,system,Chat started\n007,agent"))
    assert tags(run) == [(None, None), *tags(tag(CLEAN))]


def test_files_do_not_share_dialogues(tag, tmp_path):
    (tmp_path / "other.csv").write_text(CLEAN)
    assert tags(tag(CLEAN, tmp_path / "other.csv")) == 2 * tags(tag(CLEAN))


def test_a_file_without_ids_is_one_dialogue_and_says_so(tag):
    run = tag('speaker,text\nsystem,"Polish food, right?"\nuser,yes')
    assert tags(run) == tags(tag(CLEAN))[:2]
    assert "read as one dialogue" in run.err


@given(
    st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0")), min_size=1),
    st.sampled_from(",;\t|"),
)
def test_any_cell_survives_csv(tag, cells, separator):
    file = io.StringIO()
    rows = [["dialogue_id", "speaker", "text", "note"], *(["1", "user", cell, cell] for cell in cells)]
    csv.writer(file, delimiter=separator).writerows(rows)
    assert [(row["text"], row["note"]) for row in tag(file.getvalue()).rows] == [
        (cell, cell) for cell in cells
    ]


def test_csv_output_keeps_text_as_text(tag, tmp_path):
    texts = ["=CMD()", "@SUM(A1)", "+1+cmd|x", "-5", "thanks bye"]
    run = tag(
        "dialogue_id,speaker,text\n" + "".join(f"007,user,{t}\n" for t in texts), "-o", tmp_path / "a/out.csv"
    )
    with (tmp_path / "a/out.csv").open(newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows] == ["'=CMD()", "'@SUM(A1)", "'+1+cmd|x", "-5", "thanks bye"]
    assert "3 cell(s)" in run.err
    assert rows[-1]["dialogue_id"] == "007"
    assert rows[-1]["acts"].split("|") == [
        act for act, p in json.loads(rows[-1]["scores"]).items() if p >= 0.5
    ]


def test_a_terminal_gets_a_table_in_which_text_stays_text(tag, monkeypatch):
    class Terminal(io.StringIO):
        def isatty(self):
            return True

    monkeypatch.setattr(io, "StringIO", Terminal)
    shown = tag("dialogue_id,speaker,text\n1,user,[bold]hi\x1b[2J").out
    assert "[bold]hi\\x1b[2J" in shown
    assert "\x1b[2J" not in shown


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("log.csv", "", "is empty"),
        ("log.csv", "dialogue_id,speaker,text\n", "has no rows"),
        ("log.csv", "who,what\nuser,hi", "no header with a text column"),
        ("log.csv", CLEAN + "8,clerk,hi", "line 5: cannot tell the role of 'clerk'"),
        ("log.csv", CLEAN + "8,user,hi, there", "line 5: 4 cells"),
        ("log.csv", CLEAN + '8,user,"cut of', "line 5: a quoted cell does not close"),
        ("log.csv", CLEAN + "8,user," + "a" * 1_000_001, "line 5: a cell is over the limit"),
        ("log.csv", CLEAN.encode("utf-16"), "not UTF-8"),
        ("log.csv", CLEAN.encode("utf-16-le"), "not UTF-8"),
        ("log.csv", "speaker,text,text\nuser,a,b", "2 columns are named 'text'"),
        ("log.csv", "speaker,message,utterance\nuser,a,b", "both 'message' and 'utterance'"),
        ("log.csv", "speaker,text,acts\nuser,a,b", "already has a column 'acts'"),
        ("log.jsonl", '{"speaker": "user", "text": "hi"}\n{"speaker": "us', "line 2 is not JSON"),
        ("log.jsonl", '{"speaker": "user", "text": {"a": "hi"}}', "line 1: the text is an object"),
        ("log.jsonl", '{"speaker": "user", "text": "a", "text": "b"}', "'text' is there twice"),
        ("log.jsonl", '["hi"]', "should be one object"),
        ("log.jsonl", '{"a": ' + "[" * 200 + "]" * 200 + "}", "nests deeper"),
        ("log.jsonl", "[" * 100_000, "nests deeper"),
        ("log.jsonl", json.dumps({"text": "a" * 1_000_001}), "line 1: the text is over the limit"),
        ("log.json", '[{"text": "a"},\n {"text": "b"}', "line 2 is not JSON"),
        ("log.json", '[{"text": "a"},]', "remove the comma before the ]"),
        ("log.json", "```json\n[]", "at '```json'"),
        ("log.json", "[]", "has no rows"),
        ("log.json", "7", "should be one object"),
        ("log.json", '{"messages": [{"text": "a"}, 7]}', "message 2 should be one object"),
        ("log.json", '{"turns": [{"text": "a"}], "messages": [{"text": "b"}]}', "each hold messages"),
        ("log.txt", "It was a dark and stormy night.", "has no lines like"),
        ("log.txt", "\n\n", "is empty"),
        ("log.txt", b"\x89PNG\r\n\x1a\n\0", "not UTF-8"),
        ("log.xlsx", CLEAN, "not a whole .xlsx"),
        ("log.parquet", "PAR1" + CLEAN, "not a whole Parquet"),
        ("log.parquet", "", "is empty"),
        ("log.pdf", "", "not a file that toda reads"),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_bad_input_is_one_line_and_leaves_the_output_alone(tag, tmp_path, name, content, message):
    (tmp_path / "out.jsonl").write_text("earlier")
    error = tag(content, "-o", tmp_path / "out.jsonl", name=name).error
    assert name in error
    assert message in error
    assert (tmp_path / "out.jsonl").read_text() == "earlier"


@pytest.mark.parametrize(
    ("out", "message"),
    [
        ("log.csv", "is an input"),
        ("out.doc", "name a file that ends in"),
        ("log.csv/out.csv", "Cannot write in"),
    ],
)
def test_a_bad_output_is_refused(tag, tmp_path, out, message):
    assert message in tag(CLEAN, "-o", tmp_path / out).error
    assert [path.read_text() for path in tmp_path.iterdir()] == [CLEAN]


def test_a_wrong_flag_is_one_line():
    assert "--modle" in toda("tag", "log.csv", "--modle", "x").error


def test_acts_defines_every_label():
    headings = [
        line.split()[0] for line in toda("acts").out.splitlines() if line and not line.startswith(" ")
    ]
    assert headings == ["ACTS:", *ACTS, "SIGNALS:", *SIGNALS, "OUTCOMES:", *OUTCOMES]


def test_help_imports_nothing_heavy():
    code = "import sys, toda_hf.cli; toda_hf.cli.main(['--help']); sys.exit('torch' in sys.modules)"
    assert "evaluate" in subprocess.check_output([sys.executable, "-c", code], text=True)


@pytest.mark.parametrize(("name", "size"), [("log.json", 1_000_000_001), ("log.jsonl", 100_000_001)])
def test_an_enormous_document_is_refused(tag, tmp_path, name, size):
    with (tmp_path / name).open("wb") as file:
        file.truncate(size)
    assert "over the limit" in tag(None, name=name).error


def test_an_interruption_is_one_line_and_leaves_no_output(tag, tmp_path, monkeypatch):
    def interrupt(records, file):
        file.write("{")
        raise KeyboardInterrupt

    monkeypatch.setattr("toda_hf.logs.writing.files.write_json_lines", interrupt)
    assert tag(CLEAN, "-o", tmp_path / "out.jsonl").error == "Error: Interrupted."
    assert [path.name for path in tmp_path.iterdir()] == ["log.csv"]


@pytest.mark.parametrize("threshold", [0.001, 0.999])
def test_acts_are_those_that_reach_the_threshold(tag, threshold):
    run = tag(CLEAN, "--threshold", threshold)
    assert tags(run) != tags(tag(CLEAN))
    for acts, scores in tags(run):
        assert acts == [act for act, score in scores.items() if score >= threshold]
    assert "above 0 and at most 1" in tag(CLEAN, "--threshold", 50).error


def test_one_speaker_is_tagged_with_the_other_as_context(tag):
    assert tags(tag(CLEAN, "--speaker", "Customer")) == [(None, None), *tags(tag(CLEAN))[1:]]
    assert "should be user or system" in tag(CLEAN, "--speaker", "Kim").error


def test_a_prefix_keeps_earlier_acts(tag):
    (row,) = tag("speaker,text,acts\nuser,yes,mine", "--prefix", "new_").rows
    assert list(row) == ["speaker", "text", "acts", "new_acts", "new_scores"]
    assert row["acts"] == "mine"
