"""The dataset's configs of states, and its DialoGLUE text."""

import json

import pytest
from datasets import load_dataset

from invented_states import NAMES, SPLITS, UNSEEN, rows_of


def as_mapping(pairs):
    return None if pairs is None else {pair["slot"]: pair["value"] for pair in pairs}


@pytest.mark.parametrize("version", ["multiwoz20", "multiwoz21"])
def test_multiwoz_has_the_state_after_each_user_turn_and_what_the_system_offered(state_dataset, version):
    splits = load_dataset(str(state_dataset), f"{version}-states")
    for split, name in (("train", "train"), ("validation", "dev"), ("test", "test")):
        assert list(map(as_mapping, splits[split]["state"])) == [
            row["state"] for row in rows_of(SPLITS[name])
        ]
    offers = [as_mapping(row["values"]) for row in splits["test"] if row["speaker"] == "system"]
    assert offers == [turn[2] for turns in SPLITS["test"] for turn in turns[1::2]]


@pytest.mark.parametrize("corpus", ["sim-m", "sim-r"])
def test_m2m_keeps_its_own_names_for_slots(state_dataset, corpus):
    first = load_dataset(str(state_dataset), f"{corpus}-states", split="train")[0]
    assert as_mapping(first["state"]) == {"restaurant_area": SPLITS["train"][0][0][2]["restaurant-area"]}


def test_known_values_are_those_of_the_training_split(state_dataset):
    known = json.loads(next(state_dataset.rglob("multiwoz21*/known_values.json")).read_text())
    assert sorted(known["restaurant-name"]) == sorted(NAMES)
    assert "dontcare" not in known["restaurant-food"]
    assert "hospital-department" not in known


def test_dialoglue_has_seven_corpora_and_no_test_text(state_dataset):
    splits = load_dataset(str(state_dataset), "dialoglue-text")
    assert "test" not in splits
    rows = splits["train"].to_list()
    assert len({row["corpus"] for row in rows}) == 7
    assert all("train" in row["dialogue_id"] for row in rows if row["corpus"] == "multiwoz21")
    texts = {row["text"] for row in rows}
    assert {"Find me a bus.", "My card, please", "Is it far?", "wake me"} <= texts
    assert texts.isdisjoint(["held back", UNSEEN.lower()])
