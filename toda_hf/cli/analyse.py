"""The command `toda analyse`, which repeats the analyses of Maheshwari and Nangi's paper."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from toda_hf.cli.options import check_default_output
from toda_hf.logs.writing.files import check_output
from toda_hf.research.analysis import PICTURE_MARK

logger = logging.getLogger(__name__)

app = typer.Typer(rich_markup_mode=None, help="Measure what augmentation and adaptive pre-training do.")

PICTURES = (".png", ".svg", ".pdf")
PictureOption = Annotated[Path, typer.Option("-o", "--out", help="The .png, .svg or .pdf to draw.")]
GridArgument = Annotated[
    list[str],
    typer.Argument(
        metavar="GRID.yaml [--key value]...", help="The grid and keys that `toda grid` was given."
    ),
]
ResultsOption = Annotated[
    Path | None, typer.Option(help="The .jsonl file of results, in place of the grid's.")
]
SplitOption = Annotated[str, typer.Option(help="The split that was scored.")]
OnlyOption = Annotated[list[str] | None, typer.Option(help="Just these cells, as in corpus=multiwoz21.")]
DataOption = Annotated[
    str | None, typer.Option(help="The dataset that was scored, if the results have several.")
]
WITH_KEYS = {"ignore_unknown_options": True}


@app.command()
def augmentation(
    folders: Annotated[
        list[Path], typer.Argument(metavar="DIR...", help="Datasets that `toda augment` wrote.")
    ],
) -> None:
    """Print the size of each method's dialogues, and their BLEU against their sources (table 8)."""
    from toda_hf.research.analysis.augmentation import HEADER, statistics
    from toda_hf.terminal import print_table

    print_table(HEADER, [statistics(folders)], numbers=len(HEADER) - 1)


@app.command()
def vocabulary(
    context: typer.Context,
    books: Annotated[Path, typer.Option(help="Any UTF-8 text file, to stand for general English.")],
    config: Annotated[
        str, typer.Option(help="The config that the model is meant for.")
    ] = "multiwoz21-states",
    data: Annotated[str, typer.Option(help="The built dataset.")] = "toda",
    out: PictureOption = Path("vocabulary.png"),
) -> None:
    """Draw how far the commonest words of books, DialoGLUE and the target are the same (figure 1)."""
    _check_picture(context, out, books)
    from toda_hf.research.analysis.vocabulary import draw_overlap

    draw_overlap(books, data, config, out)
    logger.info("Drew %s", out)


@app.command(context_settings=WITH_KEYS)
def levels(
    context: typer.Context,
    words: GridArgument,
    out: PictureOption = Path("levels.png"),
    only: OnlyOption = None,
    results: ResultsOption = None,
    split: SplitOption = "test",
    data: DataOption = None,
) -> None:
    """Draw a grid's joint goal accuracy against the level of each augmentation (figure 2)."""
    _check_picture(context, out)
    from toda_hf.research.analysis.scores import draw_levels, finished_runs

    draw_levels(finished_runs(words, only or [], results, split, data), split, out)
    logger.info("Drew %s", out)


@app.command(context_settings=WITH_KEYS)
def domains(
    context: typer.Context,
    words: GridArgument,
    out: PictureOption = Path("domains.png"),
    only: OnlyOption = None,
    results: ResultsOption = None,
    split: SplitOption = "test",
    data: DataOption = None,
) -> None:
    """Draw a grid's joint goal accuracy in each domain (figure 3)."""
    _check_picture(context, out)
    from toda_hf.research.analysis.scores import draw_domains, finished_runs

    draw_domains(finished_runs(words, only or [], results, split, data), split, out)
    logger.info("Drew %s", out)


def _check_picture(context: typer.Context, out: Path, *inputs: Path) -> None:
    check_output(out, inputs, PICTURES)
    check_default_output(context, out, PICTURE_MARK.encode())
