"""The parts of `speed.py` that tag within one process."""

import json
import sys
import time
from collections.abc import Callable
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer, pipeline

from toda_hf import ACTS, Tagger
from toda_hf.corpora.loading import load_config, read_rows
from toda_hf.tasks.acts.evaluation import evaluate_dataset
from toda_hf.tasks.registry import make_recipe, train

Turns = list[dict[str, Any]]

BERT_BASE, MINILM = "google-bert/bert-base-uncased", "sentence-transformers/all-MiniLM-L6-v2"
THESIS_TOKENS, THESIS_BATCH = 80, 16
ROUNDS = 3  # each times every contender once, so that a slow spell of the machine hits all


def sgd_turns(data: str, count: int) -> Turns:
    """Return about this many turns, as whole dialogues from all over SGD's test split."""
    dialogues = read_rows(load_config(data, "sgd-universal")["test"])
    step = max(sum(map(len, dialogues)) // count, 1)
    keys = ("dialogue_id", "speaker", "text")
    return [{key: turn[key] for key in keys} for turns in dialogues[::step] for turn in turns]


def seconds(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def tagging(data: str) -> dict[str, float]:
    turns = sgd_turns(data, 4000)
    texts = [turn["text"] for turn in turns]
    few, some = texts[:: len(texts) // 48][:48], texts[::5]
    thesis = _thesis_tagger()
    plain: Any = pipeline("text-classification", MINILM, device="cpu")
    fast, exact = (Tagger(backend=backend, cache_size=0) for backend in ("onnx", "onnx-fp32"))
    cached = [Tagger(backend="onnx") for _ in range(ROUNDS)]  # each starts with an empty cache
    udat = _udat(data)
    contenders: dict[str, tuple[int, Callable[[], object]]] = {
        "the thesis's set-up": (len(few), lambda: thesis(few)),
        "pipeline": (len(some), lambda: plain(some, batch_size=32)),
        "cache off": (len(turns), lambda: fast.tag(turns)),
        "cache on": (len(turns), lambda: cached.pop().tag(turns)),
        "cache off, fp32": (len(turns), lambda: exact.tag(turns)),
        "U-DAT": (len(turns), lambda: udat.tag(turns)),
    }
    rounds = [{name: n / seconds(work) for name, (n, work) in contenders.items()} for _ in range(ROUNDS)]
    rates = {name: median(own[name] for own in rounds) for name in contenders}
    figures = {f"turns a second: {name}": rate for name, rate in rates.items()}
    for name in list(rates)[2:]:
        figures[f"times the thesis's set-up: {name}"] = rates[name] / rates["the thesis's set-up"]
    figures["times pipeline: cache off"] = rates["cache off"] / rates["pipeline"]

    tokens = sum(map(len, plain.tokenizer(texts)["input_ids"])) / len(texts)
    weights = sum(weight.numel() for weight in plain.model.bert.encoder.parameters() if weight.dim() == 2)
    peak = _matrix_throughput()
    for name in ("cache off", "cache off, fp32"):
        figures[f"share of fp32 matrix throughput: {name}"] = rates[name] * tokens * weights / peak
    return figures


def _thesis_tagger() -> Callable[[list[str]], None]:
    tokenizer = AutoTokenizer.from_pretrained(BERT_BASE)
    model = AutoModelForSequenceClassification.from_pretrained(BERT_BASE, num_labels=len(ACTS))

    @torch.no_grad()
    def tag(texts: list[str]) -> None:
        for start in range(0, len(texts), THESIS_BATCH):
            model(**thesis_batch(tokenizer, texts[start : start + THESIS_BATCH]))

    return tag


def thesis_batch(tokenizer: Any, texts: list[str]) -> Any:
    return tokenizer(
        texts, padding="max_length", truncation=True, max_length=THESIS_TOKENS, return_tensors="pt"
    )


def _udat(data: str) -> Tagger:
    """Return a U-DAT trained for one step, since its speed does not depend on its weights."""
    keys = {"model": "udat", "data": data, "config": {"sgd-universal": 0.1}, "max_steps": 1}
    with TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        train(make_recipe(keys | {"output_dir": folder, "max_eval_dialogues": 1, "disable_tqdm": True}))
        return Tagger(folder, device="cpu")


def _matrix_throughput(side: int = 2048) -> float:
    """Return the multiplications a second in the fastest of ten matrix products."""
    matrix = torch.rand(side, side)
    return side**3 / min(seconds(lambda: matrix @ matrix) for _ in range(10))


def live(data: str) -> dict[str, float]:
    """Time the 2nd and the 200th turn of a live session, which are given the same text."""
    turns = sgd_turns(data, 400)[:200]
    turns[-1] = turns[1]
    tagger = Tagger(backend="onnx", cache_size=0)

    def times() -> list[float]:
        session = tagger.session()
        return [seconds(partial(session.add, turn["speaker"], turn["text"])) for turn in turns]

    sessions = [times() for _ in range(9)]
    early, late = (median(own[at] for own in sessions) for at in (1, -1))
    return {
        "milliseconds: the 2nd live turn": 1000 * early,
        "the 200th live turn against the 2nd": late / early,
    }


def quality(data: str) -> dict[str, float]:
    """Return how far the 8-bit micro F1 is from the recorded one of torch in fp32, on whole test splits."""
    exact = json.loads((Path(__file__).with_name("results") / "bundled.json").read_text(encoding="utf-8"))
    fast = evaluate_dataset(Tagger(backend="onnx"), data, "universal", "test", system_acts=False).results
    scores = {(result["corpus"], result["speaker"]): result["micro_f1"] for result in fast}
    return {
        f"micro F1 lost: {result['corpus']}, {result['speaker']}": 100 * (result["micro_f1"] - scores[key])
        for result in exact["results"]
        if (key := (result["corpus"], result["speaker"])) in scores
    }
