"""The command `toda check`, which holds conversations to rules."""

import logging
import sys
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, cast

import typer

from toda_hf.cli.options import (
    BackendOption,
    DeviceOption,
    LogsArgument,
    ModelOption,
    RevisionOption,
    TableOption,
    ThresholdOption,
    VerbatimOption,
    reads_logs,
)
from toda_hf.console import explained
from toda_hf.data.errors import TodaError
from toda_hf.logs.layout import USUAL, Layout
from toda_hf.logs.reading import list_files, read_logs
from toda_hf.logs.writing.files import check_output, print_json_lines, write_rows

logger = logging.getLogger(__name__)

BREACHED, MISTAKEN = 1, 2


def _mistakes_apart(command: Callable[..., None]) -> Callable[..., None]:
    """End the command with a status of its own for a mistake, so that a build can tell that from a breach."""

    @wraps(command)
    def run(**arguments: object) -> None:
        try:
            command(**arguments)
        except (TodaError, OSError) as error:
            logger.error("%s", explained(error))
            raise typer.Exit(MISTAKEN) from None

    return run


@_mistakes_apart
@reads_logs
def check(
    files: LogsArgument,
    rules: Annotated[Path, typer.Option(metavar="FILE", help="The rules, in YAML.")],
    out: TableOption = None,
    junit: Annotated[Path | None, typer.Option(metavar="FILE", help="Also write JUnit XML.")] = None,
    model: ModelOption = None,
    revision: RevisionOption = None,
    threshold: ThresholdOption = None,
    backend: BackendOption = "auto",
    device: DeviceOption = None,
    verbatim: VerbatimOption = False,
    layout: Layout = USUAL,
) -> None:
    """Hold conversations to rules, and list each breach with its turn.

    The exit status is 0 if every rule is kept, 1 if one is not, and 2 for a mistake in the input.
    """
    from toda_hf.review import Reviewer
    from toda_hf.review.rules import check_logs, read_rules, write_junit
    from toda_hf.review.rules.tables import show_breaches
    from toda_hf.runtime.runners import TaggerOptions
    from toda_hf.tasks.acts.tagger import Tagger

    inputs = [*list_files(files), rules]
    if out is not None:
        check_output(out, inputs)
    if junit is not None:
        check_output(junit, inputs, [".xml"])
    own_rules, logs = read_rules(rules), read_logs(files, layout)
    options = TaggerOptions(revision=revision, threshold=threshold, backend=backend, device=device)
    reviewer = Reviewer(model, **options) if any(rule.needs_review for rule in own_rules) else None
    tagger = cast(Tagger, reviewer.tagger) if reviewer else Tagger(model, **options)
    verdicts = check_logs(logs, own_rules, tagger, reviewer)

    rows = [breach.as_row() for verdict in verdicts if verdict.failed for breach in verdict.breaches]
    if junit is not None:
        write_junit(verdicts, rules.stem, junit)
    if out is not None:
        write_rows(rows, out, verbatim)
    elif sys.stdout.isatty():
        show_breaches(verdicts, with_sources=len(logs) > 1)
    else:
        print_json_lines(rows)
    for verdict in verdicts:
        word = "FAILED" if verdict.failed else "passed" if verdict.checked else "skipped"
        logger.info("%s: %s: %s", word, verdict.rule.name, verdict.summary)
    if rows:
        raise typer.Exit(BREACHED)
