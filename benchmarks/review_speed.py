"""Time `toda review` against `toda tag` on one log, and see what its memory grows with.

    python benchmarks/review_speed.py --data toda

The logs are SGD's training turns as CSV, so their text repeats no more than that corpus's does. It
also reviews a tenth of them, and all of them joined into as few conversations as that tenth has.
"""

import json
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from speed_commands import TODA, seconds_and_megabytes

from toda_hf.console import reporting
from toda_hf.corpora.loading import load_split
from toda_hf.logs.writing.files import write_rows
from toda_hf.ready_models import BUNDLED

JOINED = 10


def main(data: str = "toda", turns: int = 100_000, model: str = BUNDLED, backend: str = "auto") -> None:
    """Print the seconds and the peak megabytes of each command, and the ratios, as JSON."""
    with reporting(), TemporaryDirectory() as folder:
        split = load_split(data, "sgd-universal", "train")
        rows = split.select_columns(["dialogue_id", "speaker", "text"]).select(range(turns)).to_list()
        numbers = {name: at for at, name in enumerate(dict.fromkeys(row["dialogue_id"] for row in rows))}
        joined = [row | {"dialogue_id": numbers[row["dialogue_id"]] // JOINED} for row in rows]
        runs = {
            "tag": ("tag", rows),
            "review": ("review", rows),
            "review_of_a_tenth": ("review", rows[: turns // JOINED]),
            "review_of_joined": ("review", joined),
        }
        log, out, measured = Path(folder, "log.csv"), Path(folder, "out.jsonl"), {}
        options = ["--model", model, "--backend", backend, "--device", "cpu", "-o", str(out)]
        for name, (command, own) in runs.items():
            write_rows(own, log)
            seconds, megabytes = seconds_and_megabytes([TODA, command, str(log), *options])
            measured[name] = {
                "turns": len(own),
                "conversations": len({row["dialogue_id"] for row in own}),
                "seconds": round(seconds, 1),
                "megabytes": round(megabytes),
            }
        ratios = {
            unit: round(measured["review"][unit] / measured["tag"][unit], 2)
            for unit in ("seconds", "megabytes")
        }
        print(json.dumps(measured | {"review_against_tag": ratios}, indent=2))


if __name__ == "__main__":
    typer.run(main)
