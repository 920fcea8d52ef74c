"""`toda train --data` on a table with a `state` column."""

import json

import pandas as pd
import pytest

from conftest import toda
from invented_states import SPLITS, booking, rows_of
from toda_hf import Tracker, fine_tune

OWN_NAMES = {"restaurant-area": "Where", "restaurant-food": "dish of the day", "restaurant-time": "when_"}


@pytest.mark.slow
def test_it_learns_whatever_slots_a_table_holds_and_counts_values_that_are_not_said(encoder, tmp_path):
    rows = rows_of(SPLITS["train"])
    for row in rows[::2]:
        pairs = [f"{OWN_NAMES[slot]}={value}" for slot, value in row["state"].items() if slot in OWN_NAMES]
        row["state"] = "; ".join(pairs)
    rows[8]["state"] += "; pet=llama"
    pd.DataFrame(rows).to_csv(tmp_path / "log.csv", index=False)
    keys = [
        "--base_model",
        encoder,
        "--max_steps",
        120,
        "--learning_rate",
        1e-2,
        "--head_learning_rate",
        1e-2,
    ]
    run = toda("train", "--data", tmp_path / "log.csv", "--out", tmp_path / "model", *keys, "--bf16", "false")
    assert run.status == 0, run.err
    assert "Could not find 1 of " in run.err
    assert "such as pet=llama" in run.err
    assert "joint goal accuracy" in run.out
    turns = [{"speaker": speaker, "text": text} for speaker, text, _ in booking()]
    state = Tracker(tmp_path / "model").track(turns)[4]["state"]
    assert state == {"Where": "quay", "dish of the day": "polish", "when_": "10:30"}


def test_a_t5_base_gives_a_mintl_and_a_tracker_goes_on_learning(t5, trippy, tmp_path):
    rows = rows_of(SPLITS["train"])
    fine_tune(rows, tmp_path / "new", base_model=str(t5), max_steps=1, holdout=0)
    assert json.loads((tmp_path / "new" / "config.json").read_text())["model_type"] == "toda-mintl"
    results = fine_tune(rows, tmp_path / "more", base_model=str(trippy), max_steps=1, max_tokens=0)
    assert results["eval_joint_goal_accuracy"] == 1


@pytest.fixture
def scored(trippy, tmp_path):
    def scored(cell):
        rows = rows_of([booking()])[:5]
        rows[0]["state"], rows[2]["state"], rows[4]["state"] = None, " ", cell
        (tmp_path / "log.json").write_text(json.dumps(rows))
        return toda("evaluate", "--model", trippy, "--data", tmp_path / "log.json", "--json")

    return scored


STATE = booking()[4][2]


@pytest.mark.parametrize(
    "cell",
    [
        json.dumps(STATE),
        repr(STATE),
        json.dumps(STATE).replace('"', "\u201d"),
        [{"slot": slot, "value": value} for slot, value in STATE.items()],
        {"restaurant": {slot.split("-")[1]: [value] for slot, value in STATE.items()}, "hotel": {"area": ""}},
        ", ".join(f"{slot} = {value}" for slot, value in STATE.items()),
        "\n".join(f"{slot.upper().replace('-', ' ')}: {value}" for slot, value in STATE.items()),
        "|".join(f"{slot}={value}" for slot, value in STATE.items()) + "|hotel-area=none",
    ],
)
def test_a_state_is_read_however_it_is_typed(scored, cell):
    [scores] = scored(cell).json["results"]
    assert (scores["turns"], scores["joint_goal_accuracy"]) == (1, 1)


@pytest.mark.parametrize(
    ("cell", "message"),
    [
        ("quay", "pair each slot with one value"),
        ('{"area": ["quay", "hills"]}', "pair each slot with one value"),
        ("area=quay food=polish", "pair each slot with one value"),
        ('{"area": "quay", "area": "hills"}', "'area' has two values"),
        ("[" * 9_000 + "]" * 9_000, "pair each slot with one value"),
        ("a=" + "b" * 20_000, "over the limit"),
    ],
    ids=lambda value: value[:30],
)
def test_a_state_that_cannot_be_read_is_refused(scored, cell, message):
    assert message in scored(cell).error
