"""`toda evaluate`."""

import json
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from toda_hf.cli.options import (
    BackendOption,
    DeviceOption,
    ModelOption,
    RevisionOption,
    ThresholdOption,
    reads_logs,
)
from toda_hf.data.errors import TodaError
from toda_hf.logs.layout import USUAL, Layout
from toda_hf.logs.log import Log
from toda_hf.logs.reading import STANDARD_INPUT, read_logs
from toda_hf.outputs import check_writable

Report = dict[str, Any]


@reads_logs
def evaluate(
    data: Annotated[Path, typer.Option(help="A built dataset, or a log with a labels or a state column.")],
    model: ModelOption = None,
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
    report: Report = {"model": model or "bundled", "data": str(data)}
    report |= {"config": config or "universal", "split": split or "test"} if is_dataset else {}

    if model is not None and _is_tracker(model, revision):
        if threshold is not None or plots is not None or backend not in ("auto", "torch"):
            raise TodaError(f"{model} is a tracker. --threshold, --plots and --backend are for taggers.")
        _score_tracker(report, logs, offers, errors, as_json, revision=revision, device=device)
    elif offers or errors:
        raise TodaError("--offers and --errors are for trackers. Name one with --model.")
    else:
        options = {"revision": revision, "threshold": threshold, "backend": backend, "device": device}
        _score_tagger(report, logs, system_acts, plots, as_json, model=model, **options)


def _is_tracker(model: str, revision: str | None) -> bool:
    from toda_hf.runtime.checkpoint import TRACKER, kind_of

    return kind_of(model, revision) == TRACKER


def _score_tagger(
    report: Report, logs: list[Log], system_acts: bool, plots: Path | None, as_json: bool, **options: Any
) -> None:
    from toda_hf.tasks.acts.evaluation import evaluate_dataset, evaluate_logs
    from toda_hf.tasks.acts.tagger import Tagger
    from toda_hf.terminal import show_scores

    if plots is not None:
        check_writable(plots)
    tagger = Tagger(**options)
    system_acts &= tagger.reads_system_acts
    if logs:
        turns, results = evaluate_logs(tagger, logs, Path(report["data"]).resolve().name, system_acts)
    else:
        turns, results = evaluate_dataset(
            tagger, report["data"], report["config"], report["split"], system_acts
        )
    if plots is not None:
        from toda_hf.tasks.acts.confusions import draw_confusions

        draw_confusions(turns, results, plots)
    if as_json:
        print(json.dumps(report | {"given_system_acts": system_acts, "results": results}, indent=2))
        return
    show_scores(results)
    if system_acts:
        print("The model was given the true acts of earlier system turns; --no-system-acts withholds them.")


def _score_tracker(
    report: Report, logs: list[Log], offers: bool, errors: bool, as_json: bool, **options: Any
) -> None:
    from toda_hf.tasks.states import evaluation as scoring
    from toda_hf.tasks.states.tracker import Tracker
    from toda_hf.terminal import show_errors, show_state_scores

    tracker = Tracker(report["model"], **options)
    if logs:
        turns = scoring.log_turns(logs, tracker.slots)
    else:
        turns = scoring.dataset_turns(report["data"], report["config"], report["split"])
    scoring.check_slots(turns, tracker.slots, report.get("config") or report["data"])
    turns = scoring.track_unseen(partial(tracker.track, progress=True), turns, offers)
    report |= {"given_offers": offers, "results": [scoring.score_tracked(turns, tracker.slots)]}
    report |= {"errors": scoring.first_errors(turns)} if errors else {}
    if as_json:
        print(json.dumps(report, indent=2))
        return
    if errors:
        show_errors(report["errors"])
    show_state_scores(report["results"][0])
    if offers:
        print("The model was given the dataset's list of what the system offered.")
