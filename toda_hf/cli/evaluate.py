"""The command `toda evaluate`, which scores a model on labelled dialogues."""

import json
from pathlib import Path
from typing import Annotated

import typer

from toda_hf.cli.options import (
    BackendOption,
    DeviceOption,
    ModelOption,
    RevisionOption,
    ThresholdOption,
    reads_logs,
)
from toda_hf.cli.trackers import SlotsOption
from toda_hf.data.errors import TodaError
from toda_hf.logs.layout import USUAL, Layout
from toda_hf.logs.reading import STANDARD_INPUT, read_logs
from toda_hf.ready_models import BUNDLED, TRACKER


@reads_logs
def evaluate(
    data: Annotated[Path, typer.Option(help="A built dataset, or a log with a labels or a state column.")],
    model: ModelOption = None,
    slots: SlotsOption = None,
    revision: RevisionOption = None,
    threshold: ThresholdOption = None,
    backend: BackendOption = "auto",
    device: DeviceOption = None,
    config: Annotated[str | None, typer.Option(help="The dataset's config. [default: universal]")] = None,
    split: Annotated[str | None, typer.Option(help="The dataset's split. [default: test]")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON, with scores from 0 to 1.")] = False,
    plots: Annotated[Path | None, typer.Option(help="A folder to draw confusion matrices in.")] = None,
    system_acts: Annotated[
        bool, typer.Option(help="Give U-DAT the true acts of earlier system turns.")
    ] = True,
    offers: Annotated[
        bool, typer.Option("--offers", help="Give TripPy the dataset's list of what the system offered.")
    ] = False,
    errors: Annotated[
        bool, typer.Option("--errors", help="List a tracker's first wrong turn in each dialogue.")
    ] = False,
    layout: Layout = USUAL,
) -> None:
    """Score a tagger by F1, or a tracker by joint goal accuracy: overall, and for each label or slot."""
    if not data.exists() and data != STANDARD_INPUT:
        raise TodaError(f"{data} does not exist. Name a labelled file, or a dataset that `toda build` made.")
    from toda_hf.corpora.card import is_built_dataset

    is_dataset = is_built_dataset(data)
    if not is_dataset and (config or split or offers):
        raise TodaError(
            f"{data} is not a dataset that `toda build` made: it has no configs, splits or offers."
        )
    logs = [] if is_dataset else read_logs([data], layout)

    from toda_hf.tasks.registry import task_of_model
    from toda_hf.tasks.task import EvaluationRequest

    model = model or (BUNDLED if slots is None else TRACKER)
    config, split = config or "universal", split or "test"
    request = EvaluationRequest(
        model,
        str(data),
        logs,
        config,
        split,
        revision,
        threshold,
        backend,
        device,
        plots,
        system_acts,
        offers,
        errors,
        slots,
    )
    task = task_of_model(model, revision)
    if slots is not None and not task.takes_slots:
        raise TodaError(f"--slots is for a tracker, and {model} is none. Drop either --slots or --model.")
    report = task.evaluate(request)
    if as_json:
        place = {"config": config, "split": split} if is_dataset else {}
        print(json.dumps({"model": model, "data": str(data)} | place | report, indent=2))
    else:
        task.show_evaluation(report)
