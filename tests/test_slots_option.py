"""`--slots`, in each command that takes it."""

import io
import json
import shutil
import sys
from pathlib import Path

import pandas as pd
import pytest
from playwright.sync_api import expect

from conftest import ROOT, python, toda
from report_pages import make_report
from slot_examples import COLUMNS, SLOTS, TOOL, TURNS
from toda_hf import Tracker

pytest_plugins = ["slot_fixtures", "report_fixtures"]
pytestmark = pytest.mark.usefixtures("as_ready_tracker")

INLINE = json.dumps(SLOTS)
BIKES = ROOT / "examples" / "bike_hire.csv"


@pytest.fixture
def log(tmp_path):
    pd.DataFrame(TURNS).assign(dialogue_id="1").to_csv(tmp_path / "log.csv", index=False)
    return tmp_path / "log.csv"


def cells(rows):
    return [{column: row[column] for column in COLUMNS} for row in rows]


def test_track_gives_what_python_does(log):
    expected = cells(Tracker(slots=SLOTS).track(TURNS))
    assert [list(expected[0][column]) for column in COLUMNS] == [list(SLOTS)] * 3
    assert cells(toda("track", log, "--slots", INLINE).rows) == expected
    in_torch = toda("track", log, "--slots", INLINE, "--model", "tracker", "--backend", "torch").rows
    assert [row["state"] for row in in_torch] == [row["state"] for row in expected]


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "json"])
def test_every_format_has_the_three_columns(log, ending):
    assert toda("track", log, "--slots", INLINE, "--prefix", "new_", "-o", f"out.{ending}").status == 0
    if ending == "json":
        rows = json.loads(Path("out.json").read_text())
    else:
        read = {"csv": pd.read_csv, "xlsx": pd.read_excel, "parquet": pd.read_parquet}[ending]
        rows = read(f"out.{ending}").to_dict("records")
    found = {column: rows[-1][f"new_{column}"] for column in COLUMNS}
    found = {column: json.loads(own) if isinstance(own, str) else own for column, own in found.items()}
    assert [found] == cells(Tracker(slots=SLOTS).track(TURNS)[-1:])


def test_a_terminal_shows_each_value_with_its_confidence(log, terminal):
    first = Tracker(slots=SLOTS).track(TURNS)[0]
    shown = f"area={first['state']['area']} ({first['state_scores']['area']:.2f})"
    assert shown in toda("track", log, "--slots", INLINE).out


def test_a_value_names_its_turn_as_toda_read_numbers_it_on_every_route():
    runs = ROOT / "examples" / "agent_runs.jsonl"
    read, rows = toda("read", runs).rows, toda("track", runs, "--slots", INLINE).rows
    turns = [row for row in read if row["speaker"] == "user"]
    tracked = [row for row in rows if row["state"] is not None]
    changes = [
        (after["state_turns"][slot], turn["turn_id"])
        for before, after, turn in zip(tracked, tracked[1:], turns[1:], strict=False)
        for slot, value in after["state"].items()
        if value != before["state"].get(slot)
    ]
    assert max(changes)[0] > 10
    assert all(named == true for named, true in changes)

    tracker, live, whole = Tracker(slots=SLOTS), [], []
    for line in runs.read_text(encoding="utf-8").splitlines():
        session, messages = tracker.session(), json.loads(line)["messages"]
        live += map(session.add, messages)
        whole += tracker.track(messages)
    assert cells(live) == cells(whole) == cells(rows)


def test_track_imports_no_torch(log):
    script = "import sys; from toda_hf.cli import main\ntry: main(sys.argv[1:])\n"
    script += "finally: print(int(bool({'torch', 'transformers'} & sys.modules.keys())))"
    assert python(script, "track", log, "--slots", TOOL, "--device", "cpu") == 0


def test_a_list_among_a_tools_parameters_is_left_out_with_one_warning(log):
    fields = {"day": {"type": "string"}, "extras": {"type": "array"}}
    Path("tool.json").write_text(json.dumps({"name": "hire", "input_schema": {"properties": fields}}))
    run = toda("track", log, "--slots", "tool.json")
    assert list(run.rows[0]["state"]) == ["day"]
    assert run.err.count("Warning: tool.json: left out 'extras' (a list).") == 1


def test_a_mistake_gets_one_line_and_loses_nothing(log, tiny_model):
    shutil.copy(TOOL, "tool.json")
    pd.DataFrame(TURNS).assign(state_turns=1).to_csv("taken.csv", index=False)
    for words, message in [
        (["track", log], "Say what to track"),
        (["track", log, "--model", "tracker"], "--slots"),
        (["track", log, "--slots", "missing.json"], "Cannot read the slots in missing.json"),
        (["track", log, "--slots", "tool.json", "-o", "tool.json"], "is an input"),
        (["track", "taken.csv", "--slots", TOOL], "already has a column 'state_turns'"),
        (["evaluate", "--data", BIKES, "--slots", TOOL, "--model", tiny_model], "is for a tracker"),
        (["evaluate", "--data", BIKES, "--slots", INLINE], "knows none of the slots"),
    ]:
        assert message in toda(*words).error
    assert Path("tool.json").read_bytes() == TOOL.read_bytes()


def test_evaluate_scores_the_described_slots(log):
    scores = toda("evaluate", "--data", BIKES, "--slots", TOOL, "--json").json["results"][0]
    assert set(scores["per_slot"]) == {"bike", "station", "day", "time"}
    toda("track", log, "--slots", INLINE, "-o", "guessed.csv")
    run = toda("evaluate", "--data", "guessed.csv", "--slots", INLINE, "--json")
    assert run.json["results"][0]["joint_goal_accuracy"] == 1
    assert "its state is a tracker's guess" in run.err


def test_a_tracker_trained_with_slots_keeps_them(log):
    run = toda("train", "--data", BIKES, "--slots", TOOL, "--out", "own", "--max_steps", 1, "--holdout", 0)
    assert run.status == 0, run.err
    assert list(toda("track", log, "--model", "own").rows[0]["state"]) == ["bike", "station", "day", "time"]


def test_chat_gives_the_state_when_typed_and_in_json(tiny_model, monkeypatch):
    expected = Tracker(slots=SLOTS).track(TURNS)
    monkeypatch.setattr(sys, "stdin", io.StringIO("".join(f"{json.dumps(turn)}\n" for turn in TURNS)))
    rows = toda("chat", "--json", "--model", tiny_model, "--slots", INLINE).rows
    assert cells(rows) == cells(expected)
    assert all("acts" in row for row in rows)

    typed = "".join(f"{turn['speaker']}: {turn['text']}\n" for turn in TURNS)
    monkeypatch.setattr(sys, "stdin", io.StringIO(f"{typed}\n{typed}"))
    lines = toda("chat", "--model", tiny_model, "--slots", INLINE).out.splitlines()
    assert lines[:5] == lines[5:]
    assert ["| state: " in line for line in lines[:5]] == [True, False, True, False, True]
    assert f"state: food={expected[-1]['state']['food']} (" in lines[-1]


def test_the_report_shows_each_values_confidence_and_leads_to_its_turn(visit, log, tmp_path):
    slots = {"<b>food</b>": "the kind of food", "area": ["quay"]}
    tracked = Tracker(slots=slots).track(TURNS)
    page = visit(make_report(log, tmp_path, "--slots", json.dumps(slots)), "conversations?open=1")
    (food, _), (score, _) = tracked[0]["state"].values(), tracked[0]["state_scores"].values()
    expect(page.locator(".entry").first.locator(".changed")).to_have_text(
        [f"<b>food</b>: {food} ({score:.0%})", "area: quay (95%+)"]
    )
    page.get_by_role("button", name="Go to the turn that set area").last.click()
    expect(page.locator(".entry").first).to_be_focused()
