"""The command `toda tag`, which adds acts and signals to a log."""

from typing import Annotated

import typer

from toda_hf.cli.options import (
    BackendOption,
    DeviceOption,
    LogsArgument,
    MaskOption,
    ModelOption,
    NestedOption,
    PrefixOption,
    RevisionOption,
    TableOption,
    ThresholdOption,
    VerbatimOption,
    reads_logs,
)
from toda_hf.data.errors import TodaError
from toda_hf.data.names import usual_role
from toda_hf.logs.layout import USUAL, Layout
from toda_hf.logs.masking import masker_of
from toda_hf.logs.reading import STANDARD_INPUT


@reads_logs
def tag(
    files: LogsArgument,
    out: TableOption = None,
    model: ModelOption = None,
    revision: RevisionOption = None,
    threshold: ThresholdOption = None,
    backend: BackendOption = "auto",
    device: DeviceOption = None,
    speaker: Annotated[str | None, typer.Option(help="Tag only this side: user or agent.")] = None,
    nested: NestedOption = False,
    prefix: PrefixOption = "",
    mask: MaskOption = False,
    verbatim: VerbatimOption = False,
    launched: Annotated[bool, typer.Option("--launched", hidden=True)] = False,
    layout: Layout = USUAL,
) -> None:
    """Add each turn's dialogue acts to a log.

    Without -o, it prints a table on a terminal, and JSON Lines into a pipe.
    """
    processes = None
    if launched:
        from toda_hf.runtime.processes import Processes

        if STANDARD_INPUT in files:
            raise TodaError("Several processes cannot share standard input. Name a file.")
        processes = Processes(device)
    from toda_hf.tasks.acts.tagger import Tagger
    from toda_hf.tasks.output import Output

    output = Output(out, nested, prefix, verbatim)
    logs = output.read_logs(files, layout, Tagger.columns)
    output.masker = masker_of(logs) if mask else None
    device = processes.device if processes else device
    tagger = Tagger(model, revision=revision, threshold=threshold, backend=backend, device=device)
    output.write(logs, tagger, _wanted(speaker, tagger.speakers), processes)


def _wanted(name: str | None, speakers: list[str]) -> str | None:
    if name is None:
        return None
    for speaker in speakers:
        if speaker.casefold() in (name.casefold(), usual_role(name)):
            return speaker
    raise TodaError(f"--speaker should be {' or '.join(reversed(speakers))}, not {name!r}.")
