"""The command `toda report`, which writes an HTML page about a log."""

import logging
from pathlib import Path
from typing import Annotated, cast

import typer

from toda_hf.cli.options import (
    BackendOption,
    DeviceOption,
    LogsArgument,
    MaskOption,
    ModelOption,
    RevisionOption,
    ThresholdOption,
    check_default_output,
    reads_logs,
)
from toda_hf.cli.trackers import SlotsOption, TrackerOption, load_tracker, slot_files
from toda_hf.logs.detection.cells import respell_labels
from toda_hf.logs.dialogues import LABELS, gather_dialogues
from toda_hf.logs.layout import USUAL, Layout
from toda_hf.logs.masking import masker_of
from toda_hf.logs.reading import list_files, read_logs
from toda_hf.logs.writing.files import check_output

logger = logging.getLogger(__name__)


@reads_logs
def report(
    context: typer.Context,
    files: LogsArgument,
    out: Annotated[Path, typer.Option("-o", "--out", help="The page to write.")] = Path("report.html"),
    by: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME", help="A column whose groups to compare, or day, week or month. Repeatable."
        ),
    ] = None,
    reasons: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Your own reasons for contact, each with a description."),
    ] = None,
    mask: MaskOption = False,
    model: ModelOption = None,
    slots: SlotsOption = None,
    tracker: TrackerOption = None,
    revision: RevisionOption = None,
    threshold: ThresholdOption = None,
    backend: BackendOption = "auto",
    device: DeviceOption = None,
    layout: Layout = USUAL,
) -> None:
    """Show why customers come, how it ends and what to read, in one HTML page that needs no network."""
    check_output(out, [*list_files(files), *filter(None, [reasons]), *slot_files(slots)], (".html", ".htm"))
    check_default_output(context, out, b"Made by toda")  # the page's footer
    logs = read_logs(files, layout)
    masker = masker_of(logs) if mask else None

    from toda_hf.data.languages import sample_turns
    from toda_hf.report.conversations import read_conversations, track_states
    from toda_hf.report.page import find_grouping, write_report
    from toda_hf.review import Reviewer, can_review
    from toda_hf.runtime.runners import TaggerOptions
    from toda_hf.tasks.acts.tagger import Tagger
    from toda_hf.tasks.outcomes.model import is_outcome_model

    loaded_tracker = load_tracker(tracker, slots, backend, device)
    options = TaggerOptions(revision=revision, threshold=threshold, backend=backend, device=device)
    reviewer: Reviewer | None
    if model and is_outcome_model(model):
        reviewer = Reviewer(model, reasons=reasons, **options)
        tagger = cast(Tagger, reviewer.tagger)
    else:
        tagger = Tagger(model, **options)
        reviewer = Reviewer(tagger, reasons=reasons) if reasons or can_review(tagger) else None
    dialogues = respell_labels(gather_dialogues(logs, tagger.speakers, [LABELS]), tagger.labels)
    grouping = find_grouping(dialogues, by or ())
    sample = sample_turns(dialogues)
    tagger.language_check(sample, in_python=False)
    conversations, found = read_conversations(dialogues, tagger, reviewer, masker)
    if loaded_tracker is not None:
        if not tagger.language_check.has_warned:
            loaded_tracker.language_check(sample, in_python=False)
        track_states(conversations, loaded_tracker)
    title = ", ".join(path.resolve().name for path in files) if len(logs) > 1 else Path(logs[0].name).name
    title = masker.mask(title, "file") if masker else title
    model_name = f"the model {Path(model).name!r}" if model else "toda's bundled model"
    write_report(conversations, found, tagger, out, title=title, model_name=model_name, by=grouping)
    advice = (
        "masking misses some personal data, so read it first" if mask else "share it as you would the log"
    )
    logger.info("Wrote %s. It holds the conversations' text: %s.", out, advice)
