import json
import random
import shutil
import subprocess
import sys

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from safetensors.torch import load_file
from transformers import Trainer

from conftest import ROOT, toda
from toda_hf import ContextTagger, Tagger
from toda_hf.data.dialogue import Turn
from toda_hf.models.encoding import encode_dialogues
from toda_hf.runtime.checkpoint import load_model
from toda_hf.tasks.acts.chat_noise import ChatNoise
from toda_hf.tasks.acts.corpus_examples import corpus_examples
from toda_hf.tasks.acts.thresholds import tune_thresholds
from toda_hf.tasks.registry import read_recipe

NOISY = {"chat_noise": 1, "rare_acts": ["deny", "repeat"], "lone_turn_weight": 0.2}


def same_weights(first, second):
    first, second = (load_file(folder / "model.safetensors") for folder in (first, second))
    return all(torch.equal(first[name], second[name]) for name in first)


def test_training_learns_and_reports_validation_scores(tiny_model):
    assert json.loads((tiny_model / "results.json").read_text())["eval_micro_f1"] > 0.9


def test_the_seed_decides_the_weights(train):
    first = train(seed=1, **NOISY)
    assert same_weights(first, train(seed=1, **NOISY))
    assert not same_weights(first, train(seed=2, **NOISY))


@pytest.mark.slow
def test_accelerate_launch_is_the_same_code(train, make_recipe):
    recipe = make_recipe(**NOISY)
    launch = [sys.executable, "-m", "accelerate.commands.launch", "--cpu", "-m", "toda_hf.train", recipe]
    printed = subprocess.check_output([*launch, "--seed", "5"], stderr=subprocess.DEVNULL)
    assert "eval_micro_f1" in json.loads(printed)
    assert same_weights(recipe.parent / "run", train(seed=5, **NOISY))


def test_an_interrupted_run_resumes_to_the_same_weights(train, make_recipe, monkeypatch):
    keys = {"max_steps": 12, "save_steps": 5, **NOISY}  # the checkpoint falls inside the second epoch
    recipe = make_recipe(**keys)
    step = Trainer.training_step

    def interrupted(trainer, *arguments):
        if trainer.state.global_step == 7:
            raise KeyboardInterrupt
        return step(trainer, *arguments)

    with monkeypatch.context() as patch:
        patch.setattr(Trainer, "training_step", interrupted)
        assert "Interrupted" in toda("train", recipe).error
    assert "unfinished run with another seed" in toda("train", recipe, "--seed", "9").error
    assert "checkpoint-5" in toda("train", recipe).err
    assert same_weights(recipe.parent / "run", train(**keys))
    assert "already holds a model" in toda("train", recipe).error


def test_the_saved_recipe_reruns_the_run(train, tmp_path):
    first = train(**NOISY)
    assert toda("train", first / "recipe.yaml", f"--output_dir={tmp_path}").status == 0
    assert same_weights(first, tmp_path)


def test_original_labels_can_be_learnt(train):
    assert "REQUEST_ALTS" in Tagger(train(config="m2m-original")).labels


def test_word_embeddings_stay_frozen(train, encoder):
    trained, base = (load_file(folder / "model.safetensors") for folder in (train(), encoder))
    changed = [
        name for name in base if "pooler" not in name and not base[name].equal(trained[f"encoder.{name}"])
    ]
    assert changed
    assert "embeddings.word_embeddings.weight" not in changed


@pytest.mark.parametrize(
    ("keys", "flags", "message"),
    [
        ({"learning_rat": 1}, [], "learning_rat: no such key. Did you mean 'learning_rate'?"),
        ({}, ["--chat-nose", "1"], "Did you mean 'chat_noise'?"),
        ({"max_steps": "many"}, [], "max_steps: Input should be a valid integer"),
        ({}, ["--chat_noise", "2"], "--chat_noise: Input should be less than or equal to 1"),
        ({}, ["extra.yaml"], "Unexpected 'extra.yaml'"),
        ({"config": "sgd-universl"}, [], "sgd-universl"),
        ({"data": "nowhere"}, [], "Run `toda build --out nowhere`"),
        ({"rare_acts": ["denny"]}, [], "Did you mean 'deny'?"),
        ({"ignore_acts": {"multiwos": []}}, [], "Did you mean 'multiwoz'?"),
        ({"base_model": "./nowhere"}, [], "base_model: Cannot load"),
    ],
)
def test_a_mistake_in_a_recipe_is_named(make_recipe, keys, flags, message):
    recipe = make_recipe(**keys)
    assert message in toda("train", recipe, *flags).error
    assert not (recipe.parent / "run").exists()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nseed: 2", "line 2: seed is set twice"),
        ("- a", "not a recipe"),
        ("seed: 1", "lacks the key 'config'"),
    ],
)
def test_a_malformed_recipe_is_refused(tmp_path, text, message):
    (tmp_path / "recipe.yaml").write_text(text)
    assert message in toda("train", tmp_path / "recipe.yaml").error


@pytest.mark.slow
def test_both_stages_of_the_default_recipe_run(dataset, encoder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(dataset, "toda")
    assert toda("build", "--corpus", "support", "--no-download").status == 0
    flags = ["--max_steps", 2, "--max_eval_dialogues", 5]
    first = toda("train", ROOT / "recipes" / "default-first-stage.yaml", "--base_model", encoder, *flags)
    assert first.json["train_loss"] > 0
    configs = read_recipe(recipe := ROOT / "recipes" / "default.yaml").config
    del configs["support-mapped"]  # its text is its publishers'
    flags += ["--config", json.dumps(configs), "--topic_encoder", encoder]
    assert "eval_signal_micro_f1" in toda("train", recipe, *flags).json


@pytest.fixture(scope="module")
def examples(make_recipe):
    return corpus_examples(read_recipe(make_recipe(ignore_acts={"multiwoz": ["user-hi"]}))).train


def test_the_loss_covers_only_what_a_corpus_annotates(examples):
    turns = {turn.text: turn for dialogue in examples for turn in dialogue}
    assert "user-hi" in turns["hello some polish food"].weights
    assert "user-hi" not in turns["Find me a ferry."].weights
    assert "user-hi" not in turns["Good day , I am visiting ."].weights
    assert not turns["There are 6 of us ."].weights


@given(st.integers())
def test_chat_noise_keeps_turns_whole_and_labels_with_their_speaker(examples, seed):
    rng = random.Random(seed)
    noise = ChatNoise(1, examples, ["deny", "restart"], ["lantern", "parsnip"])
    for dialogue in examples:
        before = list(dialogue)
        for turn in noise(dialogue, rng):
            foreign = "sys-" if turn.speaker == "user" else "user-"
            assert turn.text.strip()
            assert not set(turn.text) & set("*|")
            assert not any(label.startswith(foreign) for label in (*(turn.labels or ()), *turn.weights))
        assert dialogue == before


@pytest.mark.parametrize("head", ["filter", "add", "replace"])
def test_tuned_thresholds_find_labels_that_score_too_low(tiny_model, head):
    model = load_model(str(tiny_model), ContextTagger).with_head(head, ["bye", "affirm", "deny"])
    batch = encode_dialogues([[Turn("user", "yes")]], model.tokenizer, ["system", "user"], 16)
    before = model.logits_of(batch)
    logits = np.array([[-2.1, 5, -9], [-2.1, 5, -9], [-8, -5, -9], [-2.1, -5, -9]])
    labels = np.array([[1, 1, 0], [1, 1, 0], [0, 0, 0], [-100, 0, 0]])
    tune_thresholds(model, logits, labels)
    assert (model.logits_of(batch) - before)[0, 0] == pytest.approx([2.75, 0, 0], abs=1e-5)


def test_thresholds_are_tuned_only_on_dialogues_that_training_did_not_see(train, make_recipe):
    assert not same_weights(train(), train(tune_thresholds=True))
    refused = toda("train", make_recipe(tune_thresholds=True, train_on_validation=True))
    assert "needs validation dialogues" in refused.error


def test_numbers_in_nested_training_arguments_are_numbers(train):
    run = train(lr_scheduler_type="warmup_stable_decay", lr_scheduler_kwargs={"num_decay_steps": 2})
    assert (run / "model.safetensors").is_file()
