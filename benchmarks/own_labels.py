"""What a few hundred labelled turns give: `toda train --data` on a corpus's own labels, timed and scored.

    python benchmarks/own_labels.py --data toda --config m2m-original --turns 500

Whole training dialogues are drawn until they hold that many labelled user turns. They go through a CSV file
and the command, as a user's would, with the system's turns as unlabelled context.
"""

import json
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import torch
import typer

from toda_hf import Tagger
from toda_hf.console import reporting
from toda_hf.corpora.loading import load_config, read_rows
from toda_hf.data.labels import USER
from toda_hf.logs.writing.files import write_rows
from toda_hf.tasks.acts.evaluation import evaluate_dataset


def draw_rows(dialogues: list[list[dict[str, Any]]], wanted: int, seed: int) -> list[dict[str, Any]]:
    rows = []
    for dialogue in random.Random(seed).sample(dialogues, len(dialogues)):
        for turn in dialogue:
            labels = turn["labels"] if turn["speaker"] == USER else None
            rows.append({key: turn[key] for key in ("dialogue_id", "speaker", "text")} | {"labels": labels})
            wanted -= labels is not None
            if not wanted:
                return rows
    return rows


def main(
    data: str = "toda", config: str = "m2m-original", turns: int = 500, split: str = "test", seed: int = 0
) -> None:
    """Train on a few labelled turns of a corpus, and score on its whole test split."""
    with reporting(), tempfile.TemporaryDirectory() as folder:
        labelled, out = Path(folder, "labelled.csv"), Path(folder, "tagger")
        write_rows(draw_rows(read_rows(load_config(data, config)["train"]), turns, seed), labelled)
        command = [Path(sys.executable).with_name("toda"), "train", "--data", labelled, "--out", out]
        started = time.monotonic()
        subprocess.run([*map(str, command), f"--seed={seed}"], check=True, stdout=sys.stderr)
        seconds = round(time.monotonic() - started)
        (scores,) = evaluate_dataset(Tagger(out), data, config, split, system_acts=False).results
    run = {"config": config, "labelled_turns": turns, "split": split, "seed": seed, "seconds": seconds}
    hardware = f"{torch.cpu.get_capabilities().get('cpu_name')}, {torch.get_num_threads()} thread(s)"
    print(json.dumps(run | {"hardware": hardware} | scores, indent=2))


if __name__ == "__main__":
    typer.run(main)
