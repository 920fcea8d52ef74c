"""The command `toda train`, which trains from a recipe or from a labelled log."""

import json
import sys
from contextlib import redirect_stdout
from dataclasses import asdict
from typing import Annotated

import typer

from toda_hf.cli.options import reads_logs
from toda_hf.cli.trackers import SlotsOption
from toda_hf.data.errors import TodaError
from toda_hf.logs.layout import USUAL, Layout
from toda_hf.train import main


@reads_logs
def train(
    words: Annotated[
        list[str] | None,
        typer.Argument(
            metavar="[RECIPE.yaml] [--key value]...", help="A recipe, and keys to set in its place."
        ),
    ] = None,
    data: Annotated[
        str | None, typer.Option(help="A log with labels or states, or a recipe's dataset.")
    ] = None,
    out: Annotated[str | None, typer.Option("-o", "--out", help="The folder to save the model in.")] = None,
    slots: SlotsOption = None,
    outcome_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Learn this label or rating of each conversation.")
    ] = None,
    group_column: Annotated[
        str | None, typer.Option(metavar="NAME", help="Split its folds by this column, such as the task.")
    ] = None,
    layout: Layout = USUAL,
) -> None:
    """Train a model for your own labels, slots or outcomes, or any model by a recipe.

    `toda train --data labelled.csv --out my-tagger` needs no recipe, and --slots makes it start from the
    ready tracker. With a recipe, a run that was cut off resumes, and
    `accelerate launch -m toda_hf.train` runs the same code.
    """
    columns = {"outcome_column": outcome_column, "group_column": group_column}
    words = [*(words or []), *(f"--{key}={name}" for key, name in columns.items() if name is not None)]
    if described := {key: value for key, value in asdict(layout).items() if value != getattr(USUAL, key)}:
        words = [*words, f"--layout={json.dumps(described, ensure_ascii=False)}"]
    if words and not words[0].startswith("-"):
        given = {"data": data, "output_dir": out, "slots": slots}
        main([*words, *(f"--{key}={value}" for key, value in given.items() if value is not None)])
    elif data is None or out is None:
        raise TodaError(
            "Name a recipe, or your labelled file and a folder: --data labelled.csv --out my-tagger."
        )
    else:
        _train_on_own_data(data, out, slots, words)


def _train_on_own_data(data: str, out: str, slots: str | None, flags: list[str]) -> None:
    from toda_hf.tasks.own_data import train_on_own_data
    from toda_hf.training.keys import parse_flags

    keys = parse_flags(flags) | ({} if slots is None else {"slots": slots})
    with redirect_stdout(sys.stderr):  # Trainer prints its progress
        task, results = train_on_own_data(data, out, keys)
    task.show_held_out(results)
