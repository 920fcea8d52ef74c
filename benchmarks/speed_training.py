"""The part of `speed.py` that trains BERT-base: toda's loop against the thesis's padded one."""

import sys
import time
from contextlib import redirect_stdout
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import torch
from speed_tagging import BERT_BASE, THESIS_BATCH, thesis_batch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, TrainerCallback

from toda_hf.tasks.acts.corpus_examples import corpus_examples
from toda_hf.tasks.acts.examples import Examples, WeightedTurn
from toda_hf.tasks.acts.recipe import TaggerRecipe
from toda_hf.tasks.acts.starting import starting_model
from toda_hf.tasks.acts.trainer import make_trainer
from toda_hf.tasks.registry import read_recipe
from toda_hf.training.trainer import make_arguments

RECIPE = Path(__file__).parents[1] / "recipes" / "thesis" / "bert.yaml"
STEPS = 7


class _Stopwatch(TrainerCallback):
    def __init__(self) -> None:
        self.times: list[float] = []

    def on_step_end(self, *_: Any, **__: Any) -> None:
        self.times.append(time.perf_counter())

    @property
    def turns_a_second(self) -> float:
        """The speed of training, without the first step, which sets up the optimizer."""
        return THESIS_BATCH * (len(self.times) - 1) / (self.times[-1] - self.times[0])


def training(data: str) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        flags = ["--data", data, "--config", "sgd-universal", "--output_dir", folder, "--use_cpu", "true"]
        recipe = read_recipe(RECIPE, [*flags, "--num_train_epochs", "1", "--save_strategy", "no"])
        examples = corpus_examples(recipe)
        turns = [turn for dialogue in examples.train for turn in dialogue if turn.weights]
        turns = turns[:: len(turns) // (STEPS * THESIS_BATCH)][: STEPS * THESIS_BATCH]
        examples.train = [[turn] for turn in turns]
        ours, theirs = _toda(recipe, examples), _thesis(turns, examples.labels)
    return {
        "turns a second: training, the thesis's loop": theirs,
        "turns a second: training": ours,
        "times the thesis's loop: training": ours / theirs,
    }


def _toda(recipe: TaggerRecipe, examples: Examples) -> float:
    stopwatch = _Stopwatch()
    arguments = make_arguments(recipe.training_arguments | {"disable_tqdm": True})
    trainer = make_trainer(recipe, arguments, examples, starting_model(recipe, examples))
    trainer.add_callback(stopwatch)
    with redirect_stdout(sys.stderr):
        trainer.train()
    return stopwatch.turns_a_second


def _thesis(turns: list[WeightedTurn], labels: list[str]) -> float:
    stopwatch, tokenizer = _Stopwatch(), AutoTokenizer.from_pretrained(BERT_BASE)
    model = AutoModelForSequenceClassification.from_pretrained(BERT_BASE, num_labels=len(labels)).train()
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-5)
    for start in range(0, len(turns), THESIS_BATCH):
        batch = turns[start : start + THESIS_BATCH]
        targets = torch.tensor([[float(label in (turn.labels or ())) for label in labels] for turn in batch])
        model(**thesis_batch(tokenizer, [turn.text for turn in batch]), labels=targets).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        stopwatch.on_step_end()
    return stopwatch.turns_a_second
