"""The command `toda build`, which adds corpora to the dataset."""

from pathlib import Path
from typing import Annotated

import typer

from toda_hf.data.errors import TodaError


def build(
    more: Annotated[list[str] | None, typer.Argument(hidden=True, metavar="[NAME]...")] = None,
    raw: Annotated[Path, typer.Option(help="The publishers' files, in a folder for each corpus.")] = Path(
        "raw"
    ),
    out: Annotated[Path, typer.Option(help="The dataset's folder.")] = Path("toda"),
    corpus: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME...",
            help="Only these: dstc m2m frames sgd e2e multiwoz swda maptask dialoglue support slots, just "
            "the states of multiwoz20 multiwoz21 sim-m sim-r, or one config such as sgd-slots.",
        ),
    ] = None,
    download: Annotated[bool, typer.Option(help="Download what --raw lacks.")] = True,
) -> None:
    """Build the dataset for `load_dataset`, or add corpora to it."""
    # An option takes one value, so the rest of `--corpus sgd m2m` arrives as arguments.
    if more and not corpus:
        raise TodaError(f"Unexpected {more[0]!r}. Name corpora after --corpus, and their folder after --raw.")

    from toda_hf.corpora.build import build_dataset
    from toda_hf.terminal import print_table

    names = [
        name.lower() for word in (corpus or []) + (more or []) for name in word.replace(",", " ").split()
    ]
    rows = [
        (
            part.title,
            "partial" if part.is_partial else "whole",
            f"{part.dialogues.total():,}",
            f"{part.turns.total():,}",
        )
        for part in build_dataset(raw, out, names, download)
    ]
    print_table(["corpus", "copy", "dialogues", "turns"], [rows], title=f"Built {out}", numbers=2)
