"""The command `toda track`, which adds the dialogue state to a log."""

from typing import Annotated

import typer

from toda_hf.cli.options import (
    DeviceOption,
    LogsArgument,
    NestedOption,
    PrefixOption,
    RevisionOption,
    TableOption,
    VerbatimOption,
    reads_logs,
)
from toda_hf.logs.layout import USUAL, Layout


@reads_logs
def track(
    files: LogsArgument,
    model: Annotated[str, typer.Option(help="The folder or the Hub id of a tracker that `toda train` made.")],
    out: TableOption = None,
    revision: RevisionOption = None,
    device: DeviceOption = None,
    nested: NestedOption = False,
    prefix: PrefixOption = "",
    verbatim: VerbatimOption = False,
    layout: Layout = USUAL,
) -> None:
    """Add the dialogue state to a log: what the user wants, after each of their turns.

    Without -o, it prints a table on a terminal, and JSON Lines into a pipe.
    """
    from toda_hf.tasks.output import Output
    from toda_hf.tasks.states.tracker import Tracker

    output = Output(out, nested, prefix, verbatim)
    logs = output.read_logs(files, layout, Tracker.columns)
    output.write(logs, Tracker(model, revision=revision, device=device))
