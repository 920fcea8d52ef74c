"""The command `toda compare`, which compares logs or the parts of one."""

import logging
import sys
from pathlib import Path
from typing import Annotated

import typer

from toda_hf.cli.options import (
    BackendOption,
    DeviceOption,
    LogsArgument,
    ModelOption,
    RevisionOption,
    TableOption,
    VerbatimOption,
    reads_logs,
)
from toda_hf.data.errors import TodaError
from toda_hf.logs.layout import USUAL, Layout
from toda_hf.logs.reading import list_files, read_logs
from toda_hf.logs.writing.files import check_output, print_json_lines, write_rows

logger = logging.getLogger(__name__)


@reads_logs
def compare(
    files: LogsArgument,
    by: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Split by a column, or by day, week, month or reason."),
    ] = None,
    pair: Annotated[
        str | None,
        typer.Option(metavar="COLUMN", help="Set runs of one task against each other, by this column."),
    ] = None,
    measure: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN", help="Compare this column too. Repeat it for several."),
    ] = None,
    reasons: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Your own reasons for contact, as for `toda review`.")
    ] = None,
    out: TableOption = None,
    model: ModelOption = None,
    revision: RevisionOption = None,
    backend: BackendOption = "auto",
    device: DeviceOption = None,
    verbatim: VerbatimOption = False,
    layout: Layout = USUAL,
) -> None:
    """Compare logs, or the parts of one, and mark the differences that are beyond chance.

    Without -o, it prints tables on a terminal, and JSON Lines into a pipe.
    """
    if by is None and len(files) < 2:
        raise TodaError("Name two logs to compare, or split one with --by, as in `--by team` or `--by week`.")
    if by is None and len({path.resolve() for path in files}) < len(files):
        raise TodaError("A log is named twice. Name different ones.")
    if out is not None:
        check_output(out, [*list_files(files), *filter(None, [reasons])])
    parts = [read_logs(files, layout)] if by else [read_logs([path], layout) for path in files]

    from toda_hf.review import Reviewer
    from toda_hf.review.compare.logs import compare_logs
    from toda_hf.review.compare.tables import show_comparison

    reviewer = Reviewer(model, reasons=reasons, revision=revision, backend=backend, device=device)
    groups, figures = compare_logs(
        dict(zip(_names(files), parts, strict=False)), reviewer, by, pair, measure or ()
    )
    rows = [figure.as_row() for figure in figures]
    if out is not None:
        write_rows(rows, out, verbatim)
        logger.info("Wrote %s figures to %s", f"{len(rows):,}", out)
    elif sys.stdout.isatty():
        show_comparison(figures, groups, "tasks" if pair else "conversations")
    else:
        print_json_lines(rows)


def _names(files: list[Path]) -> list[str]:
    """Return the files' own names, or their whole paths if those are needed to tell them apart."""
    names = [path.name for path in files]
    return names if all(names) and len(set(names)) == len(names) else list(map(str, files))
