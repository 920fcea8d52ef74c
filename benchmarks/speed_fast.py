"""Times the ready tagger `fast` against the default, the thesis's set-up and importing `pipeline`.

    python benchmarks/speed_fast.py --data toda

It wants a machine with nothing else to do, and downloads BERT-base. A run without `--turns` and `--model` is
recorded in `benchmarks/results/speed-fast.json`.
"""

import json
import subprocess
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import torch
import typer
from speed_commands import TODA, seconds_and_megabytes
from speed_tagging import ROUNDS, Turns, _thesis_tagger, seconds

from toda_hf import Tagger
from toda_hf.console import reporting
from toda_hf.corpora.loading import load_config
from toda_hf.data.errors import TodaError
from toda_hf.logs.writing.files import write_rows
from toda_hf.ready_models import BUNDLED, FAST

RESULTS = Path(__file__).with_name("results") / "speed-fast.json"
TURNS, SAMPLE_TURNS, THESIS_TURNS = 100_000, 4000, 32


def distinct_turns(data: str, count: int) -> Turns:
    """Return SGD's first turns in order, without those whose text has come up before."""
    turns: dict[str, dict[str, str]] = {}
    for split in load_config(data, "sgd-universal").values():
        for turn in split.select_columns(["dialogue_id", "speaker", "text"]).to_list():
            turns.setdefault(turn["text"], turn)
            if len(turns) == count:
                return list(turns.values())
    raise TodaError(f"SGD has only {len(turns):,} distinct turns. Ask for fewer.")


def tag_command(log: Path, model: str) -> list[str]:
    flags = ["--model", model, "--backend", "onnx", "--device", "cpu"]
    return [TODA, "tag", str(log), "-o", str(log.with_name("tagged.csv")), *flags]


def short_jobs(turns: Turns, model: str, folder: Path) -> dict[str, float]:
    """Time start-up, and tagging within one process, in rounds that give each job one go."""
    write_rows(turns[:10], folder / "ten.csv")
    sample = turns[:SAMPLE_TURNS]
    few = [turn["text"] for turn in sample[:THESIS_TURNS]]  # which are padded to one length anyway
    run = partial(subprocess.run, check=True, capture_output=True)
    jobs: dict[str, Callable[[], object]] = {
        "thesis": partial(_thesis_tagger(), few),
        "tagging": partial(Tagger(model, backend="onnx", cache_size=0).tag, sample),
        "pipeline": partial(run, [sys.executable, "-c", "from transformers import pipeline"]),
        "start": partial(run, tag_command(folder / "ten.csv", model)),
    }
    rounds = [{name: seconds(job) for name, job in jobs.items()} for _ in range(ROUNDS)]
    times = {name: median(own[name] for own in rounds) for name in jobs}
    return {
        "turns a second: the thesis's set-up": len(few) / times["thesis"],
        "turns a second: Tagger.tag, cache off": len(sample) / times["tagging"],
        "seconds: importing pipeline": times["pipeline"],
        "seconds: toda tag on ten turns": times["start"],
        "against importing pipeline: toda tag on ten turns": times["start"] / times["pipeline"],
    }


def measure(turns: Turns, model: str, folder: Path) -> dict[str, float]:
    """Return all the figures. The whole command reads CSV and writes CSV, once with each model."""
    figures = short_jobs(turns, model, folder)
    write_rows(turns, folder / "log.csv")
    for name, own in (("fast", model), ("default", BUNDLED)):
        time, memory = seconds_and_megabytes(tag_command(folder / "log.csv", own))
        figures |= {f"seconds: toda tag, {name}": time, f"megabytes: toda tag, {name}": memory}
    fast, thesis = figures["seconds: toda tag, fast"], figures["turns a second: the thesis's set-up"]
    return figures | {
        "times the default: toda tag": figures["seconds: toda tag, default"] / fast,
        "times the thesis's set-up: toda tag": len(turns) / fast / thesis,
        "times the thesis's set-up: Tagger.tag": figures["turns a second: Tagger.tag, cache off"] / thesis,
    }


def main(data: str = "toda", turns: int = TURNS, model: str = FAST) -> None:
    """Print the figures of one run."""
    with reporting(), TemporaryDirectory() as folder:
        hardware = f"{torch.cpu.get_capabilities().get('cpu_name')}, {torch.get_num_threads()} thread(s)"
        figures = measure(distinct_turns(data, turns), model, Path(folder))
        record = {"hardware": hardware, "turns": turns} | {
            name: round(own, 3) for name, own in figures.items()
        }
        print(text := json.dumps(record, indent=2))
        if (turns, model) == (TURNS, FAST):
            RESULTS.write_text(text + "\n", encoding="utf-8")


if __name__ == "__main__":
    typer.run(main)
