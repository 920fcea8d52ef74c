"""`toda track`."""

from typing import Annotated

import typer

from toda_hf.cli.annotating import Annotation, Output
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
from toda_hf.logs.writing.annotated import STATE_COLUMNS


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
    output = Output(out, STATE_COLUMNS, nested, prefix, verbatim)
    logs = output.read_logs(files, layout)

    import pyarrow as pa

    from toda_hf.tasks.states.tracker import Tracker
    from toda_hf.terminal import spell_state

    tracker = Tracker(model, revision=revision, device=device)
    annotation = Annotation(
        tracker.track,
        tracker.speakers,
        shown=lambda turn: "" if turn["state"] is None else spell_state(turn["state"]),
        arrow_types={"state": pa.struct(dict.fromkeys(tracker.slots, pa.string()))},
    )
    output.write(logs, annotation)
