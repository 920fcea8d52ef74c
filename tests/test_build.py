import shutil
import subprocess
import sys

import pytest
from datasets import get_dataset_config_names, load_dataset

from conftest import ROOT, toda
from invented_corpora import write, write_corpus
from invented_turns import TURNS
from toda_hf import ACTS, TodaError, group_dialogues


def build(folder, *flags):
    return toda("build", "--raw", folder / "raw", "--out", folder / "toda", "--no-download", *flags)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_default_config_has_all_six_corpora(dataset):
    splits = load_dataset(str(dataset))
    assert list(splits) == ["train", "validation", "test"]
    assert splits["test"].features["labels"].feature.names == list(ACTS)
    assert set(splits["test"]["corpus"]) == set(TURNS)
    keys = [(turn["dialogue_id"], turn["turn_id"]) for split in splits.values() for turn in split]
    assert len(keys) == len(set(keys))


def test_streaming_gives_the_same_rows(dataset):
    streamed = load_dataset(str(dataset), "sgd-original", split="test", streaming=True)
    assert list(streamed) == list(load_dataset(str(dataset), "sgd-original", split="test"))


@pytest.mark.parametrize(
    ("corpus", "sizes"),
    [("dstc", [3, 1, 1]), ("frames", [9, 1, 2]), ("e2e", [11, 1, 3]), ("multiwoz", [1, 1, 1])],
)
def test_splits_follow_the_thesis(dataset, corpus, sizes):
    splits = load_dataset(str(dataset), f"{corpus}-universal")
    assert [len(group_dialogues(split)) for split in splits.values()] == sizes


def test_the_card_has_terms_counts_and_flags_partial_copies(dataset):
    card = (dataset / "README.md").read_text()
    assert "| SGD | 1 (16) | 1 (16) | 1 (16) | **partial**: 3 of 22,825 published dialogues |" in card
    assert "CC BY-SA 4.0" in card
    assert "| `restart` | 5 | - |" in card
    assert "MultiWOZ 2.1" in card


def test_wrapping_folders_and_litter_do_not_matter(tmp_path):
    plain = write_corpus(tmp_path / "plain", "sgd")
    wrapped = shutil.copytree(plain, tmp_path / "raw" / "sgd" / "repository-main")
    write(wrapped / "sgd_x" / "train" / "dialogues_001.json", "not SGD")
    write(wrapped.parent / "__MACOSX" / "train" / "dialogues_001.json", "litter")
    assert build(tmp_path, "--corpus", "SGD").status == 0
    assert len(load_dataset(str(tmp_path / "toda"), split="train")) == len(TURNS["sgd"])


def test_multiwoz_23_is_preferred_and_borrows_the_split_lists(tmp_path):
    newer = write_corpus(tmp_path / "newer", "multiwoz", TURNS["multiwoz"][:2])
    write_corpus(tmp_path / "raw", "multiwoz")
    write(tmp_path / "raw" / "multiwoz23" / "data.json", (newer / "data.json").read_text())
    assert "MultiWOZ 2.3" in build(tmp_path, "--corpus", "multiwoz").out
    assert load_dataset(str(tmp_path / "toda")).num_rows == {"train": 2, "validation": 2, "test": 2}


def test_a_missing_corpus_is_skipped_unless_it_was_named(tmp_path):
    write_corpus(tmp_path / "raw", "m2m")
    run = build(tmp_path)
    assert run.status == 0
    assert "Warning: Skipping Frames" in run.err
    assert [name for name in get_dataset_config_names(str(tmp_path / "toda")) if name != "support-slots"] == [
        "universal",
        "m2m-universal",
        "m2m-original",
        "sim-m-states",
        "sim-r-states",
        "m2m-slots",
        "support",
    ]
    assert str(tmp_path / "raw" / "frames") in build(tmp_path, "--corpus", "m2m", "frames").error
    assert "Did you mean 'frames'?" in build(tmp_path, "--corpus", "frame").error


@pytest.mark.parametrize(
    ("corpus", "file"),
    [
        ("dstc", "dstc2/data/day1/call-dstc2_dev/label.json"),
        ("m2m", "sim-R/test.json"),
        ("frames", "frames.json"),
        ("sgd", "dev/dialogues_001.json"),
        ("e2e", "taxi_all.tsv"),
        ("multiwoz", "data.json"),
    ],
)
def test_a_truncated_file_is_named_and_the_previous_build_stays(tmp_path, corpus, file):
    path = write_corpus(tmp_path / "raw", corpus) / file
    assert build(tmp_path, "--corpus", corpus).status == 0
    before = contents(tmp_path / "toda")
    path.write_bytes(path.read_bytes()[:-25])
    error = build(tmp_path, "--corpus", corpus).error
    assert str(path.parent) in error
    assert "Get https://" in error
    assert contents(tmp_path / "toda") == before


def test_a_rebuild_is_not_served_from_the_cache(tmp_path):
    for size in (4, 2):
        write_corpus(tmp_path / "raw", "sgd", TURNS["sgd"][:size])
        build(tmp_path, "--corpus", "sgd")
        assert len(load_dataset(str(tmp_path / "toda"), split="train")) == size


def test_another_folder_is_not_overwritten(tmp_path):
    write_corpus(tmp_path / "raw", "sgd")
    write(tmp_path / "toda" / "README.md", "My notes")
    assert "would be overwritten" in build(tmp_path).error
    assert (tmp_path / "toda" / "README.md").read_text() == "My notes"


def test_group_dialogues_mends_order_and_warns_of_gaps():
    turns = [{"dialogue_id": id_, "turn_id": n} for id_, n in [("a", 1), ("b", 0), ("a", 0)]]
    assert group_dialogues(turns) == [
        {"dialogue_id": "a", "turns": [turns[2], turns[0]]},
        {"dialogue_id": "b", "turns": [turns[1]]},
    ]
    with pytest.warns(UserWarning, match="first in 'b'"):
        group_dialogues([*turns, {"dialogue_id": "b", "turn_id": 2}])
    with pytest.raises(TodaError, match="no 'dialogue_id'"):
        group_dialogues([{"text": "hi"}])


def test_the_audit_fails_on_a_whole_copy_that_differs(tmp_path):
    turns = TURNS["frames"][:1]
    folder = write_corpus(tmp_path / "raw", "frames", turns)
    turn = {"author": "user", "text": "A trip.", "labels": {"acts": [{"name": "inform", "args": []}]}}
    write(folder / "frames.json", [{"id": f"d{n}", "user_id": "U0", "turns": [turn]} for n in range(1369)])
    build(tmp_path, "--corpus", "frames")
    audit = [sys.executable, ROOT / "dataset_scripts" / "audit.py", "--data", tmp_path / "toda"]
    run = subprocess.run(audit, capture_output=True, text=True)
    assert run.returncode == 1
    assert ["frames", "turns", "DIFFERS", "1,369", "19,986"] in [
        line.split() for line in run.stdout.splitlines()
    ]
