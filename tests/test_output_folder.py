"""A training run writes only where it replaces nobody's work, and only one run writes there at a time."""

import shutil

import pytest
from transformers import Trainer

from conftest import toda
from toda_hf import Tagger, TodaError
from toda_hf.outputs import sole_writer

MINE = "seed: 1  # somebody's own work"


@pytest.fixture
def during_training(monkeypatch):
    """Has the next run call a function just before its first step."""

    def arrange(function):
        train = Trainer.train

        def interrupted(trainer, **options):
            monkeypatch.setattr(Trainer, "train", train)
            function()
            return train(trainer, **options)

        monkeypatch.setattr(Trainer, "train", interrupted)

    return arrange


def interrupt():
    raise KeyboardInterrupt


@pytest.mark.parametrize(
    "name",
    [
        "checkpoint-1/notes.txt",
        "model.safetensors",
        "tokenizer.json",
        "recipe.yaml",
        "results.json",
        "pooling.py",
    ],
)
@pytest.mark.parametrize("way", [".", "new/.."])
def test_a_folder_with_other_work_is_refused(make_recipe, tmp_path, name, way):
    (tmp_path / name).parent.mkdir(exist_ok=True)
    (tmp_path / name).write_text(MINE)
    first = name.split("/")[0]
    assert f"would replace its {first}" in toda("train", make_recipe(), "--out", tmp_path / way).error
    assert [path.name for path in tmp_path.iterdir()] == [first]
    assert (tmp_path / name).read_text() == MINE


def test_the_labelled_data_is_never_replaced_by_results(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rows = '[{"speaker": "user", "text": "yes", "labels": ["affirm"]}]'
    (tmp_path / "results.json").write_text(rows)
    assert "results.json" in toda("train", "--data", "results.json", "--out", ".").error
    assert (tmp_path / "results.json").read_text() == rows


def test_a_copy_of_another_runs_recipe_is_not_taken_for_an_unfinished_run(tiny_model, tmp_path):
    copy = shutil.copy(tiny_model / "recipe.yaml", tmp_path)
    assert "would replace its recipe.yaml" in toda("train", copy, "--out", tmp_path).error


def test_files_with_other_names_stay_beside_the_model(make_recipe, tmp_path):
    (tmp_path / "train.log").write_text(MINE)
    assert toda("train", make_recipe(), "--out", tmp_path).status == 0
    assert (tmp_path / "train.log").read_text() == MINE
    assert not list(tmp_path.glob(".*"))


def test_a_run_that_stopped_before_its_first_checkpoint_can_start_afresh(make_recipe, during_training):
    recipe = make_recipe()
    during_training(interrupt)
    assert "Interrupted" in toda("train", recipe).error
    kept = recipe.parent / "run" / "checkpoint-1-best"  # Trainer would prune it
    kept.mkdir()
    assert kept.name in toda("train", recipe).error
    kept.rmdir()
    assert toda("train", recipe, "--seed", 9).status == 0


def test_a_second_run_in_the_same_folder_is_refused(make_recipe, during_training):
    # Two real runs in one process would share accelerate's state, so the lock stands in for each in turn.
    recipe = make_recipe()
    with sole_writer(recipe.parent / "run"):
        assert "Another run is writing" in toda("train", recipe).error

    def start_another():
        with pytest.raises(TodaError, match="Another run is writing"), sole_writer(recipe.parent / "run"):
            pass

    during_training(start_another)
    assert toda("train", recipe).status == 0


def test_a_file_that_appears_during_training_is_kept_and_so_is_the_model(
    make_recipe, during_training, tmp_path
):
    during_training(lambda: (tmp_path / "README.md").write_text(MINE))
    error = toda("train", make_recipe(), "--out", tmp_path).error
    (aside,) = tmp_path.glob("trained-*")
    assert f"the model is saved in {aside}" in error
    assert (tmp_path / "README.md").read_text() == MINE
    assert "affirm" in Tagger(aside).labels
