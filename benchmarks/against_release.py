"""Time `toda tag` against an earlier commit, and check that it gives that commit's acts with its model.

    python benchmarks/against_release.py LOG --commit 37ac6fa

Each round runs the whole command once for every contender, so that a slow spell of the machine hits all.
"""

import io
import json
import os
import subprocess
import sys
import tarfile
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import typer

ROOT = Path(__file__).parents[1]
COMMAND = "import sys, toda_hf.cli; toda_hf.cli.main(sys.argv[1:])"


def tag(code: Path, log: Path, *flags: str) -> tuple[float, list[object]]:
    """Return how long the code in this folder takes to tag the log, and the acts of each row."""
    started = time.perf_counter()
    printed = subprocess.check_output(
        [sys.executable, "-c", COMMAND, "tag", log.resolve(), "--backend", "onnx", *flags],
        cwd=code,
        env=os.environ | {"PYTHONPATH": str(code)},
    )
    return time.perf_counter() - started, [json.loads(line)["acts"] for line in printed.splitlines()]


def main(log: Path, commit: str = "37ac6fa", rounds: int = 3) -> None:
    """Print today's speed as a share of the commit's, with its model and with today's, as JSON."""
    with TemporaryDirectory() as folder:
        archive = subprocess.check_output(["git", "archive", commit, "toda_hf"], cwd=ROOT)
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extractall(folder, filter="data")
        its_model = ("--model", str(Path(folder, "toda_hf", "default_model")))
        runs = [(tag(Path(folder), log), tag(ROOT, log, *its_model), tag(ROOT, log)) for _ in range(rounds)]
    then, same_model, now = (min(seconds for seconds, _ in own) for own in zip(*runs, strict=True))
    (_, expected), (_, acts), _ = runs[0]
    results = {
        "rows": len(expected),
        "rows_with_other_acts": sum(old != new for old, new in zip(expected, acts, strict=True)),
        "speed_with_its_model": then / same_model,
        "speed_with_todays_model": then / now,
    }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    typer.run(main)
