"""The command `toda review`, which gives a row for each conversation."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from toda_hf.cli.options import (
    BackendOption,
    DeviceOption,
    LogsArgument,
    MaskOption,
    RevisionOption,
    TableOption,
    VerbatimOption,
    reads_logs,
)
from toda_hf.logs.layout import USUAL, Layout
from toda_hf.logs.masking import masker_of
from toda_hf.logs.reading import list_files, read_logs
from toda_hf.logs.replay import Replay
from toda_hf.logs.writing.files import check_output, print_json_lines, write_rows

logger = logging.getLogger(__name__)


@reads_logs
def review(
    files: LogsArgument,
    out: TableOption = None,
    reasons: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your own reasons for contact, each with a description."),
    ] = None,
    model: Annotated[
        str | None, typer.Option(help="A tagger, or a model of your own outcome. [default: the bundled one]")
    ] = None,
    revision: RevisionOption = None,
    backend: BackendOption = "auto",
    device: DeviceOption = None,
    mask: MaskOption = False,
    verbatim: VerbatimOption = False,
    layout: Layout = USUAL,
) -> None:
    """Say of each conversation why the customer came, how it ended, and whether to read it.

    Without -o, it prints tables on a terminal, and JSON Lines into a pipe.
    """
    if out is not None:
        check_output(out, [*list_files(files), *filter(None, [reasons])])
    logs = read_logs(files, layout)
    masker = masker_of(logs) if mask else None

    from toda_hf.review import Reviewer
    from toda_hf.review.tables import show_reasons, show_reviews

    reviewer = Reviewer(model, reasons=reasons, revision=revision, backend=backend, device=device)
    reviews, found = reviewer.review_logs(logs, masker)
    rows = Replay(lambda: (own.as_row() for own in reviews))
    if out is not None:
        write_rows(rows, out, verbatim)
        logger.info("Wrote the reviews of %s conversation(s) to %s", f"{len(reviews):,}", out)
    elif not sys.stdout.isatty():
        print_json_lines(rows)
    elif reviews:
        show_reviews(reviews)
    if reviews and sys.stdout.isatty():
        show_reasons(found, reviews)
