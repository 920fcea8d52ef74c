"""Times toda against the thesis's set-up and against transformers, on SGD's test turns, and prints ratios.

    python benchmarks/speed.py --data toda

It wants a machine with nothing else to do, and downloads BERT-base and MiniLM. `--only` picks parts;
a run of all of them is recorded in `benchmarks/results/speed.json`.
"""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Annotated

import torch
import typer
from speed_commands import scaling, start_up
from speed_tagging import live, quality, tagging
from speed_training import training

from toda_hf.console import reporting
from toda_hf.data.errors import TodaError

RESULTS = Path(__file__).with_name("results") / "speed.json"
PARTS: dict[str, Callable[[str], dict[str, float]]] = {
    part.__name__: part for part in (tagging, live, start_up, training, quality, scaling)
}


def main(
    data: str = "toda", only: Annotated[list[str] | None, typer.Option(help=", ".join(PARTS))] = None
) -> None:
    """Print each figure as it is measured."""
    with reporting():
        if unknown := set(only or ()) - set(PARTS):
            raise TodaError(f"There is no part {min(unknown)!r}. Choose from {', '.join(PARTS)}.")
        hardware = f"{torch.cpu.get_capabilities().get('cpu_name')}, {torch.get_num_threads()} thread(s)"
        print(hardware)
        figures = {}
        for part in only or PARTS:
            for name, value in PARTS[part](data).items():
                figures[name] = round(value, 3)
                print(f"{value:10.2f}  {name}", flush=True)
        if not only:
            RESULTS.write_text(
                json.dumps({"hardware": hardware} | figures, indent=2) + "\n", encoding="utf-8"
            )


if __name__ == "__main__":
    typer.run(main)
