"""`toda report`."""

import logging
from pathlib import Path
from typing import Annotated

import typer

from toda_hf.cli.options import (
    BackendOption,
    DeviceOption,
    LogsArgument,
    ModelOption,
    RevisionOption,
    ThresholdOption,
    check_default_output,
    reads_logs,
)
from toda_hf.logs.detection.cells import respell_labels
from toda_hf.logs.dialogues import LABELS, gather_dialogues
from toda_hf.logs.layout import USUAL, Layout
from toda_hf.logs.reading import list_files, read_logs
from toda_hf.logs.writing.files import check_output

logger = logging.getLogger(__name__)


@reads_logs
def report(
    context: typer.Context,
    files: LogsArgument,
    out: Annotated[Path, typer.Option("-o", "--out", help="The page to write.")] = Path("report.html"),
    model: ModelOption = None,
    tracker: Annotated[
        str | None,
        typer.Option(help="A tracker's folder or Hub id, to show the state beside each transcript."),
    ] = None,
    revision: RevisionOption = None,
    threshold: ThresholdOption = None,
    backend: BackendOption = "auto",
    device: DeviceOption = None,
    layout: Layout = USUAL,
) -> None:
    """Show where a log's conversations go wrong, in one HTML page that needs no network."""
    check_output(out, list_files(files), (".html", ".htm"))
    check_default_output(context, out, b"Made by toda")  # the page's footer
    logs = read_logs(files, layout)

    from toda_hf.report.page import write_report
    from toda_hf.tasks.acts.tagger import Tagger

    tagger = Tagger(model, revision=revision, threshold=threshold, backend=backend, device=device)
    dialogues = respell_labels(gather_dialogues(logs, tagger.speakers, [LABELS]), tagger.labels)
    unlabelled = [dialogue.without_answers() for dialogue in dialogues]
    turns = [
        {"dialogue_id": dialogue.id, "speaker": turn.speaker, "text": turn.text, "labels": turn.labels, **tag}
        for dialogue, tags in zip(dialogues, tagger.annotate_with_bar(unlabelled), strict=True)
        for turn, tag in zip(dialogue.turns, tags, strict=True)
    ]
    if tracker is not None:
        from toda_hf.tasks.states.tracker import Tracker

        states = (
            state for own in Tracker(tracker, device=device).annotate_with_bar(unlabelled) for state in own
        )
        turns = [{**turn, **state} for turn, state in zip(turns, states, strict=True)]
    title = ", ".join(path.resolve().name for path in files) if len(logs) > 1 else Path(logs[0].name).name
    write_report(turns, tagger, title, Path(model).name if model else "toda's bundled model", out)
    logger.info("Wrote %s. It holds the conversations' text: share it as you would the log.", out)
