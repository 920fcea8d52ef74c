"""The command `toda track`, which adds the dialogue state to a log."""

from toda_hf.cli.options import (
    BackendOption,
    DeviceOption,
    LogsArgument,
    NestedOption,
    PrefixOption,
    RevisionOption,
    TableOption,
    VerbatimOption,
    reads_logs,
)
from toda_hf.cli.trackers import SlotsOption, TrackerOption, slot_files
from toda_hf.data.errors import TodaError
from toda_hf.logs.layout import USUAL, Layout


@reads_logs
def track(
    files: LogsArgument,
    slots: SlotsOption = None,
    model: TrackerOption = None,
    out: TableOption = None,
    revision: RevisionOption = None,
    backend: BackendOption = "auto",
    device: DeviceOption = None,
    nested: NestedOption = False,
    prefix: PrefixOption = "",
    verbatim: VerbatimOption = False,
    layout: Layout = USUAL,
) -> None:
    """Add the dialogue state to a log: what the user wants, after each of their turns.

    Describe what to look for with --slots, which needs no training, or name your own tracker with --model.
    Without -o, it prints a table on a terminal, and JSON Lines into a pipe.
    """
    if model is None and slots is None:
        raise TodaError(
            """Say what to track, as in --slots tool.json or --slots '{"day": "The day of the visit"}'. """
            "Or name a tracker that you trained with --model."
        )
    from toda_hf.tasks.output import Output
    from toda_hf.tasks.states.tracker import Tracker

    output = Output(out, nested, prefix, verbatim)
    logs = output.read_logs(files, layout, Tracker.columns, slot_files(slots))
    output.write(logs, Tracker(model, slots=slots, backend=backend, revision=revision, device=device))
