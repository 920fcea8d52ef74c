"""`toda analyse`: the analyses of Maheshwari and Nangi's paper."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from toda_hf.logs.writing.files import check_output

logger = logging.getLogger(__name__)

app = typer.Typer(rich_markup_mode=None, help="Measure what augmentation and adaptive pre-training do.")

PICTURES = (".png", ".svg", ".pdf")
PictureOption = Annotated[Path, typer.Option("-o", "--out", help="The .png, .svg or .pdf to draw.")]
GridArgument = Annotated[
    list[str], typer.Argument(metavar="GRID.yaml [--key value]...", help="As they were given to `toda grid`.")
]
ResultsOption = Annotated[
    Path | None, typer.Option(help="The .jsonl file of results, in place of the grid's.")
]
SplitOption = Annotated[str, typer.Option(help="The split that was scored.")]
OnlyOption = Annotated[list[str] | None, typer.Option(help="Just these cells, as in corpus=multiwoz21.")]
WITH_KEYS = {"ignore_unknown_options": True}


@app.command()
def augmentation(
    folders: Annotated[list[Path], typer.Argument(metavar="DIR...", help="What `toda augment` wrote.")],
) -> None:
    """Print the size of each method's dialogues, and their BLEU against their sources (table 8)."""
    from toda_hf.research.analysis.augmentation import HEADER, statistics
    from toda_hf.terminal import print_table

    print_table(HEADER, [statistics(folders)], numbers=len(HEADER) - 1)


@app.command()
def vocabulary(
    books: Annotated[Path, typer.Option(help="Any UTF-8 text file, to stand for general English.")],
    config: Annotated[str, typer.Option(help="The target's config.")] = "multiwoz21-states",
    data: Annotated[str, typer.Option(help="The built dataset.")] = "toda",
    out: PictureOption = Path("vocabulary.png"),
) -> None:
    """Draw how far the commonest words of books, DialoGLUE and the target are the same (figure 1)."""
    check_output(out, [books], PICTURES)
    from toda_hf.research.analysis.vocabulary import draw_overlap

    draw_overlap(books, data, config, out)
    logger.info("Drew %s", out)


@app.command(context_settings=WITH_KEYS)
def levels(
    words: GridArgument,
    out: PictureOption = Path("levels.png"),
    only: OnlyOption = None,
    results: ResultsOption = None,
    split: SplitOption = "test",
) -> None:
    """Draw a grid's joint goal accuracy against the level of each augmentation (figure 2)."""
    check_output(out, [], PICTURES)
    from toda_hf.research.analysis.scores import draw_levels, finished_runs

    draw_levels(finished_runs(words, only or [], results, split), split, out)
    logger.info("Drew %s", out)


@app.command(context_settings=WITH_KEYS)
def domains(
    words: GridArgument,
    out: PictureOption = Path("domains.png"),
    only: OnlyOption = None,
    results: ResultsOption = None,
    split: SplitOption = "test",
) -> None:
    """Draw a grid's joint goal accuracy in each domain (figure 3)."""
    check_output(out, [], PICTURES)
    from toda_hf.research.analysis.scores import draw_domains, finished_runs

    draw_domains(finished_runs(words, only or [], results, split), split, out)
    logger.info("Drew %s", out)
