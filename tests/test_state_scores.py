"""Joint goal accuracy and its companions, as an `evaluate` module and through `toda evaluate`."""

import json

import evaluate
import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import toda
from invented_states import booking, rows_of
from toda_hf.metrics import DIALOGUE_STATE_ACCURACY

SCORES = ("joint_goal_accuracy", "slot_f1", "slot_accuracy")
STATES = st.lists(st.dictionaries(st.sampled_from(["a-x", "a-y", "b"]), st.text(max_size=8)), min_size=1)


@pytest.fixture(scope="module")
def score():
    metric = evaluate.load(DIALOGUE_STATE_ACCURACY)
    return lambda predicted, true, **keys: metric.compute(predictions=predicted, references=true, **keys)


@given(states=STATES)
def test_gold_against_gold_is_perfect(score, states):
    scores = score(states, states)
    assert {own[key] for own in (scores, *scores["per_domain"].values()) for key in SCORES} == {1}


def test_a_worked_example(score):
    true = [{"hotel-area": "north"}, {"hotel-area": "north", "taxi-to": "dontcare"}, {}]
    predicted = [{"hotel-area": "North"}, {"hotel-area": "north"}, {"hotel-area": "east"}]
    scores = score(predicted, true, slots=["hotel-stars"])
    assert [scores[key] for key in SCORES] == pytest.approx([1 / 3, 2 * 2 / 6, 7 / 9])
    assert scores["per_domain"]["hotel"]["joint_goal_accuracy"] == pytest.approx(2 / 3)
    assert scores["per_domain"]["taxi"] == dict.fromkeys(SCORES, 0) | {"turns": 1}
    assert scores["per_slot"]["hotel-area"] == pytest.approx(
        {"slot_f1": 0.8, "slot_accuracy": 2 / 3, "support": 2}
    )


@pytest.mark.parametrize(
    ("first", "second", "is_same"),
    [
        ("Café Uno", "cafe uno", True),
        ("the King's Head", "kings head", True),
        ("guest house", "guesthouse", True),
        ("09:30", "9 : 30", True),
        ("don't care", "dontcare", True),
        ("not mentioned", "", True),
        ("dontcare", "", False),
        ("10:30", "10", False),
        ("1 2", "12", False),
        ("1.5", "15", False),
        ("-5", "5", False),
        ("two", "2", False),
        ("cheaper", "cheap", False),
    ],
)
def test_values_are_normalised_alike_on_both_sides(score, first, second, is_same):
    scores = score(
        [{"slot": first}, {"slot": second}], [{"slot": second}, [{"slot": "slot", "value": first}]]
    )
    assert scores["joint_goal_accuracy"] == is_same


def test_evaluate_scores_a_config(trippy, state_dataset):
    words = ["evaluate", "--model", trippy, "--data", state_dataset, "--config", "multiwoz21-states"]
    for flags in ([], ["--offers"]):
        report = toda(*words, *flags, "--json").json
        assert report["given_offers"] == bool(flags)
        assert (report["results"][0]["turns"], report["results"][0]["joint_goal_accuracy"]) == (20, 1)
    assert "joint goal accuracy" in toda(*words).out
    assert "none of the slots" in toda(*words[:-1], "sim-m-states").error
    assert "ends in -states" in toda(*words[:-2]).error


def test_the_model_carries_its_own_state_and_the_first_wrong_turn_is_listed(trippy, tmp_path):
    rows = rows_of([booking(), booking()])
    for row in rows[2:10:2]:  # a tracker that was shown the true state would be wrong only once
        row["state"] = row["state"] | {"restaurant-food": "cornish"}
    (tmp_path / "log.json").write_text(json.dumps(rows))
    words = ["evaluate", "--model", trippy, "--data", tmp_path / "log.json", "--errors"]
    report = toda(*words, "--json").json
    assert report["results"][0]["joint_goal_accuracy"] == 0.6
    [error] = report["errors"]
    assert (error["turn"], error["user"]) == (2, rows[2]["text"])
    assert (error["true"], error["predicted"]) == (
        {"restaurant-food": "cornish"},
        {"restaurant-food": "polish"},
    )
    assert "restaurant-food=cornish" in toda(*words).out
