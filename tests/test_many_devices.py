"""Two CPU processes against one. A rendezvous on the loopback address stands in for a cluster."""

import json
import os
import socket
import subprocess
import sys
import time

import psutil
import pytest
from accelerate.commands.config.config_args import load_config_from_file
from safetensors.torch import load_file
from torch.testing import assert_close

from conftest import ROOT
from invented_states import SPLITS
from toda_hf.tasks.acts.corpus_examples import corpus_examples
from toda_hf.tasks.registry import read_recipe

pytestmark = pytest.mark.slow

# Without dropout and with plain SGD, only the order of additions differs between the runs.
KEYS = {"max_steps": -1, "num_train_epochs": 2, "encoder_dropout": 0, "optim": "sgd", "chat_noise": 1}
KEYS |= {"learning_rate": 0.1, "head_learning_rate": 0.5, "per_device_eval_batch_size": 4}
HALF_BATCH = 4
CONFIGS = ROOT / "recipes" / "accelerate"


def launch(recipe, *flags):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    # The shipped config for several GPUs, whose processes the recipe's use_cpu keeps on the CPU.
    config = ["--config_file", CONFIGS / "one-machine.yaml", "--main_process_port", port]
    words = [sys.executable, "-m", "accelerate.commands.launch", *config, "-m", "toda_hf.train", recipe]
    words += ["--use_cpu", "true", "--per_device_train_batch_size", HALF_BATCH, *flags]
    with (recipe.parent / "log.txt").open("w") as log:
        return subprocess.Popen(
            list(map(str, words)),
            stdout=subprocess.PIPE,
            stderr=log,
            env=os.environ | {"OMP_NUM_THREADS": "1", "GLOO_SOCKET_IFNAME": socket.if_indextoname(1)},
        )


def finish(recipe, *flags):
    process = launch(recipe, *flags)
    printed, _ = process.communicate(timeout=300)
    assert process.returncode == 0, (recipe.parent / "log.txt").read_text()
    assert "train_loss" in json.loads(printed)  # from one process only
    return recipe.parent / "run"


def assert_same_run(first, second):
    assert_close(*(load_file(run / "model.safetensors") for run in (first, second)), atol=1e-4, rtol=0)
    first, second = (json.loads((run / "results.json").read_text()) for run in (first, second))
    counts = "eval_per_slot" if "eval_per_slot" in first else "eval_per_class"
    assert first[counts] == second[counts]


@pytest.mark.parametrize("family", ["context", "bert", "udat"])
def test_two_processes_train_and_score_as_one_does(train, make_recipe, family):
    keys = KEYS | {"model": family} | ({"classifier_dropout": 0} if family == "bert" else {})
    recipe = make_recipe(**keys)
    examples = corpus_examples(read_recipe(recipe))
    assert len(examples.train) % (2 * HALF_BATCH)
    assert len(examples.validation) % (2 * KEYS["per_device_eval_batch_size"])
    run = finish(recipe)
    assert_same_run(run, train(**keys, per_device_train_batch_size=2 * HALF_BATCH))
    assert len(list(run.glob("checkpoint-*"))) == len(list(run.rglob("README.md"))) == 1


@pytest.mark.parametrize("family", ["trippy", "mintl"])
def test_two_processes_train_a_tracker_as_one_does(train, make_recipe, tracker_keys, family):
    keys = tracker_keys[family] | {"max_steps": -1, "optim": "sgd", "classifier_dropout": 0}
    keys |= {"value_noise": 0.5, "max_eval_dialogues": 1}
    assert 5 * len(SPLITS["train"]) % (2 * HALF_BATCH)
    assert_same_run(finish(make_recipe(**keys)), train(**keys, per_device_train_batch_size=2 * HALF_BATCH))


def test_a_killed_run_resumes_to_the_same_result(train, make_recipe):
    keys = KEYS | {"max_steps": 60, "save_steps": 11, "head_learning_rate": 0.1, "learning_rate": 0.01}
    recipe = make_recipe(**keys)
    process = launch(recipe)
    while not list(recipe.parent.glob("run/checkpoint-*/trainer_state.json")):
        assert process.poll() is None, (recipe.parent / "log.txt").read_text()
        time.sleep(0.02)
    for worker in psutil.Process(process.pid).children(recursive=True):
        worker.kill()
    process.communicate()
    assert not (recipe.parent / "run" / "config.json").exists()
    run = finish(recipe)
    assert "Resuming from" in (recipe.parent / "log.txt").read_text()
    assert_same_run(run, train(**keys, per_device_train_batch_size=2 * HALF_BATCH))


def test_accelerate_reads_the_config_for_several_machines():
    config = load_config_from_file(str(CONFIGS / "several-machines.yaml"))
    assert (config.num_machines, config.num_processes) == (2, 4)
