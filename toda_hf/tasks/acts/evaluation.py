"""Scores a tagger on a built dataset or on a user's labelled file."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from toda_hf.corpora.loading import annotated_acts, load_config, load_split, read_dialogues
from toda_hf.data.dialogue import Dialogue
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SYSTEM
from toda_hf.logs.detection.cells import respell_labels
from toda_hf.logs.dialogues import LABELS, gather_dialogues
from toda_hf.logs.log import Log
from toda_hf.metrics.scoring import ScoredTurn, check_known, score_turns
from toda_hf.metrics.types import GroupScores
from toda_hf.outputs import check_writable
from toda_hf.tasks.acts.tagger import Tagger
from toda_hf.tasks.task import EvaluationRequest
from toda_hf.training.job import Results


class Evaluation(NamedTuple):
    """The turns that were scored, and their scores for each corpus and speaker."""

    turns: list[ScoredTurn]
    results: list[GroupScores]


def evaluate_tagger(request: EvaluationRequest) -> Results:
    """Tag dialogues from their speakers and text, and compare the tags with the true labels."""
    if request.offers or request.errors:
        raise TodaError("--offers and --errors are for trackers. Name one with --model.")
    if request.plots is not None:
        check_writable(request.plots)
    tagger = Tagger(
        request.model,
        revision=request.revision,
        threshold=request.threshold,
        backend=request.backend,
        device=request.device,
    )
    system_acts = request.system_acts and tagger.reads_system_acts
    if request.logs:
        turns, results = evaluate_logs(tagger, request.logs, Path(request.data).resolve().name, system_acts)
    else:
        turns, results = evaluate_dataset(tagger, request.data, request.config, request.split, system_acts)
    if request.plots is not None:
        from toda_hf.tasks.acts.confusions import draw_confusions

        draw_confusions(turns, results, request.plots)
    return {"given_system_acts": system_acts, "results": results}


def evaluate_dataset(tagger: Tagger, data: str, config: str, split: str, system_acts: bool) -> Evaluation:
    """Score a split of a built dataset, on the acts that each of its corpora labels."""
    splits = load_config(data, config, LABELS)
    dialogues = read_dialogues(load_split(data, config, split))
    if others := {turn.speaker for dialogue in dialogues for turn in dialogue.turns} - set(tagger.speakers):
        raise TodaError(
            f"{config} has the speaker {min(others)!r}; the model has {', '.join(tagger.speakers)}."
        )
    turns = _tag(tagger, dialogues, config, system_acts)
    return Evaluation(
        turns, score_turns(turns, annotated_acts(splits["train" if "train" in splits else split]))
    )


def evaluate_logs(tagger: Tagger, logs: Sequence[Log], name: str, system_acts: bool) -> Evaluation:
    """Score labelled logs, as one corpus of this name."""
    dialogues = respell_labels(gather_dialogues(logs, tagger.speakers, needs=LABELS), tagger.labels)
    turns = _tag(tagger, [replace(own, fields={"corpus": name}) for own in dialogues], name, system_acts)
    return Evaluation(turns, score_turns(turns))


def _tag(tagger: Tagger, dialogues: Sequence[Dialogue], source: str, system_acts: bool) -> list[ScoredTurn]:
    """Return the turns of the speakers that are tagged. The model sees no label unless `system_acts`."""
    tagged = {speaker for speaker, labels in tagger.speaker_labels.items() if labels}
    turns = [turn for dialogue in dialogues for turn in dialogue.turns if turn.speaker in tagged]
    found = {label for turn in turns for label in turn.labels or ()}
    if not found:
        raise TodaError(f"{source} has no labelled turn to score.")
    check_known("label", found, tagger.labels, source)
    tags = tagger.annotate_with_bar(
        [own.without_answers(SYSTEM if system_acts else None) for own in dialogues]
    )
    return [
        ScoredTurn(
            corpus=str(dialogue.fields["corpus"]), speaker=turn.speaker, labels=turn.labels, acts=tag["acts"]
        )
        for dialogue, own in zip(dialogues, tags, strict=True)
        for turn, tag in zip(dialogue.turns, own, strict=True)
        if turn.speaker in tagged
    ]
