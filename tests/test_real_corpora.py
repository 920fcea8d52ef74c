"""Tests on the publishers' data, under the folder that TODA_RAW_DIR names."""

import os
import subprocess
import sys
from functools import cache
from pathlib import Path

import pytest
from datasets import load_dataset

from conftest import ROOT, toda
from toda_hf import ACTS, Tagger, group_dialogues
from toda_hf.metrics.counts import score_labels

pytestmark = pytest.mark.slow

RAW = os.environ.get("TODA_RAW_DIR")
REQUIRED = os.environ.get("TODA_REQUIRE_CORPORA", "").split()


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    @cache
    def build(corpus):
        if not RAW or not any(Path(RAW).glob(f"{corpus}*")):
            absent = pytest.fail if corpus in REQUIRED else pytest.skip
            absent(f"TODA_RAW_DIR names no folder with a copy of {corpus}")
        out = tmp_path_factory.mktemp(corpus)
        run = toda("build", "--raw", RAW, "--out", out, "--corpus", corpus, "--no-download")
        assert run.status == 0, run.err
        return str(out)

    return build


@pytest.mark.parametrize(
    ("corpus", "user_acts"),
    [
        (
            "dstc",
            "ack affirm bye deny inform repeat reqalts request restart thank_you "
            "user-confirm user-hi user-negate",
        ),
        ("m2m", "affirm bye inform repeat reqalts thank_you user-hi user-negate"),
        ("frames", "affirm bye inform reqalts request thank_you user-confirm user-hi user-negate"),
        ("sgd", "ack affirm bye inform reqalts request thank_you user-negate"),
        ("e2e", "affirm deny inform request thank_you user-confirm user-hi"),
        ("multiwoz", "bye inform request thank_you user-hi"),
    ],
)
def test_a_corpus_builds_with_its_acts_and_disjoint_splits(built, corpus, user_acts):
    splits = [split.to_pandas() for split in load_dataset(built(corpus)).values()]
    ids = [id_ for split in splits for id_ in split.dialogue_id.unique()]
    assert len(splits) == 3
    assert len(ids) == len(set(ids))
    found = {id_ for split in splits for id_ in split[split.speaker == "user"].labels.explode().dropna()}
    assert [ACTS[index] for index in sorted(found)] == user_acts.split()


@pytest.mark.parametrize(("corpus", "checks"), [("m2m", 2), ("frames", 5), ("e2e", 6)])
def test_a_whole_corpus_agrees_with_the_thesis(built, corpus, checks):
    audit = [sys.executable, ROOT / "dataset_scripts" / "audit.py", "--data", built(corpus)]
    assert subprocess.check_output(audit, text=True).count("agrees") == checks


@pytest.mark.parametrize(
    ("corpus", "floor"),
    [("sgd", 0.95), ("m2m", 0.95), ("dstc", 0.97), ("multiwoz", 0.93), ("frames", 0.7), ("e2e", 0.8)],
)
def test_the_bundled_model_on_a_sample_of_validation_dialogues(built, corpus, floor):
    dialogues = group_dialogues(load_dataset(built(corpus), split="validation").to_list())
    turns = [turn for dialogue in dialogues[:: len(dialogues) // 250 or 1] for turn in dialogue["turns"]]
    scored = [
        turn for turn in Tagger().tag(turns) if turn["speaker"] == "user" and turn["labels"] is not None
    ]
    references = [[ACTS[index] for index in turn["labels"]] for turn in scored]
    annotated = sorted(set().union(*references))
    assert score_labels([turn["acts"] or [] for turn in scored], references, annotated)["micro_f1"] > floor


@pytest.mark.parametrize(
    ("corpus", "config", "slots", "test_turns"),
    [
        ("m2m", "sim-m", 5, 1_364),
        ("m2m", "sim-r", 9, 3_436),
        ("multiwoz", "multiwoz20", 30, 7_372),
        ("multiwoz", "multiwoz21", 30, 7_372),
    ],
)
def test_a_config_of_states_has_its_published_slots_and_keeps_dontcare(
    built, corpus, config, slots, test_turns
):
    splits = load_dataset(built(corpus), f"{config}-states")
    pairs = [pair for state in splits["train"].to_dict()["state"] for pair in state or ()]
    assert len({pair["slot"] for pair in pairs}) == slots
    assert any(pair["value"] == "dontcare" for pair in pairs)
    assert sum(state is not None for state in splits["test"].to_dict()["state"]) == test_turns
