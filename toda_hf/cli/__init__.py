"""The `toda` command. Each module imports what is heavy inside its command, so that `--help` is quick."""

import atexit
import gc
import logging
from collections.abc import Sequence
from typing import Annotated

import typer

from toda_hf import __version__
from toda_hf.cli import (
    acts,
    analyse,
    augment,
    build,
    chat,
    check,
    compare,
    evaluate,
    export,
    grid,
    push,
    read,
    report,
    review,
    serve,
    tag,
    track,
    train,
)
from toda_hf.console import reporting

logger = logging.getLogger(__name__)

app = typer.Typer(add_completion=False, rich_markup_mode=None, pretty_exceptions_enable=False)
app.command()(read.read)
app.command()(tag.tag)
app.command()(review.review)
app.command()(track.track)
app.command()(compare.compare)
app.command()(check.check)
app.command()(report.report)
app.command()(chat.chat)
app.command()(serve.serve)
app.command()(acts.acts)
app.command()(build.build)
app.command(context_settings={"ignore_unknown_options": True})(train.train)
app.command()(evaluate.evaluate)
app.command(context_settings={"ignore_unknown_options": True})(grid.grid)
app.command()(augment.augment)
app.add_typer(analyse.app, name="analyse")
app.command()(push.push)
app.command()(export.export)

INTERRUPTED = 130
OBJECTS_BETWEEN_COLLECTIONS = 100_000


@app.callback(invoke_without_command=True)
def _options(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
) -> None:
    """Dialogue acts and states for task-oriented conversations."""
    if version or context.invoked_subcommand is None:
        typer.echo(f"toda {__version__}" if version else context.get_help())
        raise typer.Exit


def main(words: Sequence[str] | None = None) -> None:
    if words is None:  # the process is toda's own
        # Imports and rows make many objects and few cycles. Looking for those would take a fifth of a
        # short command, half of it at the exit.
        gc.set_threshold(OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    with reporting():
        try:
            status = app(args=words, prog_name="toda", standalone_mode=False)
        except typer.TyperException as error:
            logger.error("%s See `toda --help`.", error.format_message())
            status = 2
        if status == INTERRUPTED:
            logger.error("Interrupted.")
    if status:
        raise SystemExit(status)
