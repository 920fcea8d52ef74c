"""The command `toda grid`, which runs a table of experiments."""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from toda_hf.outputs import check_own, check_writable, staged_file


def grid(
    words: Annotated[
        list[str],
        typer.Argument(metavar="GRID.yaml [--key value]...", help="A grid, and keys to set in every run."),
    ],
    only: Annotated[
        list[str] | None, typer.Option(help="Run just the cells with these values, as in corpus=m2m,seed=0.")
    ] = None,
    data: Annotated[str, typer.Option(help="The built dataset.")] = "toda",
    split: Annotated[str, typer.Option(help="The split to score. Tune on validation.")] = "test",
    results: Annotated[
        Path | None, typer.Option(help="The .jsonl file of results, in place of the grid's.")
    ] = None,
    work: Annotated[Path, typer.Option(help="The folder for models.")] = Path("runs"),
    keep: Annotated[bool, typer.Option("--keep", help="Keep each cell's model.")] = False,
) -> None:
    """Train and score each unfinished cell of a grid, and print the means beside the published figures."""
    from toda_hf.research.grids.plan import read_grid, results_file, select
    from toda_hf.research.grids.results import read_results
    from toda_hf.research.grids.running import run_cells
    from toda_hf.research.grids.summary import SUMMARY_MARK, summarise
    from toda_hf.training.keys import parse_flags

    path = Path(words[0])
    cells, named = read_grid(path, parse_flags(words[1:]))
    results = results_file(path, results or named, work)
    summary = results.with_suffix(".md" if split == "test" else f".{split}.md")
    check_writable(results.parent)
    check_own(summary.resolve(), SUMMARY_MARK.encode(), "Move it, or name another file with --results.")
    with redirect_stdout(sys.stderr):  # Trainer prints its progress
        run_cells(select(cells, only or []), data, split, work, results, keep)
    table = summarise(cells, read_results(results, split, data), split)
    with staged_file(summary) as stage:
        stage.write_text(table, encoding="utf-8")
    print(table, end="")
