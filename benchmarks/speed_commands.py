"""The parts of `speed.py` that time whole commands."""

import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from itertools import count, islice, zip_longest
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import psutil
from speed_tagging import ROUNDS, Turns, seconds, sgd_turns

from toda_hf import group_dialogues
from toda_hf.logs.replay import Replay
from toda_hf.logs.writing.files import write_rows

TODA = str(Path(sys.executable).with_name("toda"))
SMALL, LARGE = 100_000, 1_000_000
NEW_TEXT_EVERY = 20


def start_up(data: str) -> dict[str, float]:
    with TemporaryDirectory() as folder:
        log = Path(folder, "log.csv")
        write_rows(sgd_turns(data, 20)[:10], log)
        commands = {
            "importing pipeline": [sys.executable, "-c", "from transformers import pipeline"],
            "toda tag on ten turns": [TODA, "tag", str(log), "--device", "cpu"],
            "toda --help": [TODA, "--help"],
        }
        run = partial(subprocess.run, check=True, capture_output=True)
        rounds = [[seconds(partial(run, words)) for words in commands.values()] for _ in range(ROUNDS)]
    times = dict(zip(commands, map(median, zip(*rounds, strict=True)), strict=True))
    shares = {
        f"against importing pipeline: {name}": times[name] / times["importing pipeline"]
        for name in list(times)[1:]
    }
    return {f"seconds: {name}": own for name, own in times.items()} | shares


def scaling(data: str) -> dict[str, float]:
    """Measure the time and memory of `toda tag` on a small and a large CSV, written as JSON Lines."""
    turns, measures = sgd_turns(data, 1000), {}
    with TemporaryDirectory() as folder:
        log, out = Path(folder, "log.csv"), Path(folder, "tagged.jsonl")
        for size in (SMALL, LARGE):
            write_rows(Replay(partial(_busy_log, turns, size)), log)
            measures[size] = seconds_and_megabytes([TODA, "tag", str(log), "--device", "cpu", "-o", str(out)])
    figures: dict[str, float] = {}
    for unit, small, large in zip(("seconds", "megabytes"), *measures.values(), strict=True):
        figures |= {f"{unit}: {SMALL:,} turns": small, f"{unit}: {LARGE:,} turns": large}
        figures[f"{LARGE:,} turns against {SMALL:,}: {unit}"] = large / small
    return figures


def _busy_log(turns: Turns, size: int) -> Iterator[dict[str, Any]]:
    """Yield the same dialogues over and over, interleaved. Some texts get a number, to miss the cache."""
    dialogues = [dialogue["turns"] for dialogue in group_dialogues(turns)]
    mixed = [turn for position in zip_longest(*dialogues) for turn in position if turn]
    copies = (turn | {"dialogue_id": f"{turn['dialogue_id']}-{n}"} for n in count() for turn in mixed)
    for row, turn in enumerate(islice(copies, size)):
        yield turn if row % NEW_TEXT_EVERY else turn | {"text": f"{turn['text']} {row}"}


def seconds_and_megabytes(words: list[str]) -> tuple[float, float]:
    started, peak = time.perf_counter(), 0
    with psutil.Popen(words, stderr=subprocess.DEVNULL) as process:
        while process.poll() is None:
            with suppress(psutil.NoSuchProcess):
                peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
    if process.returncode:
        raise subprocess.CalledProcessError(process.returncode, words)
    return time.perf_counter() - started, peak / 1e6
