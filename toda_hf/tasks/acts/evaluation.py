"""Scores a tagger on a built dataset or on a user's labelled file."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from toda_hf.corpora.loading import annotated_acts, load_config, load_split, read_dialogues
from toda_hf.data.dialogue import Dialogue
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SYSTEM
from toda_hf.logs.detection.cells import respell_labels
from toda_hf.logs.dialogues import LABELS, SIGNALS, gather_dialogues
from toda_hf.logs.log import Log
from toda_hf.metrics.scoring import ScoredTurn, check_known, score_turns
from toda_hf.metrics.types import GroupScores
from toda_hf.models.decoding import Tag
from toda_hf.outputs import check_writable
from toda_hf.tasks.acts.corpus_examples import JUDGED
from toda_hf.tasks.acts.own_signals import with_true_signals
from toda_hf.tasks.acts.tagger import Tagger
from toda_hf.tasks.task import EvaluationRequest
from toda_hf.training.job import Results


class Evaluation(NamedTuple):
    """The turns that were scored, and the scores of their labels and signals by corpus and speaker."""

    turns: list[ScoredTurn]
    results: list[GroupScores]
    signals: list[GroupScores]
    outcomes: Results | None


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
        scored = evaluate_logs(tagger, request.logs, Path(request.data).resolve().name, system_acts)
    else:
        scored = evaluate_dataset(tagger, request.data, request.config, request.split, system_acts)
    if request.plots is not None:
        from toda_hf.tasks.acts.confusions import draw_confusions

        draw_confusions(scored.turns, scored.results, request.plots)
    report = {"given_system_acts": system_acts, "results": scored.results}
    further = {"signals": scored.signals, "outcomes": scored.outcomes}
    return report | {name: scores for name, scores in further.items() if scores}


def evaluate_dataset(tagger: Tagger, data: str, config: str, split: str, system_acts: bool) -> Evaluation:
    """Score a split of a built dataset, on the acts that each of its corpora labels."""
    splits = load_config(data, config, LABELS)
    if any(JUDGED in own.features for own in splits.values()):
        raise TodaError(f"{config} says too little of each turn to score on. Use the config support.")
    dialogues = read_dialogues(load_split(data, config, split))
    if others := {turn.speaker for dialogue in dialogues for turn in dialogue.turns} - set(tagger.speakers):
        raise TodaError(
            f"{config} has the speaker {min(others)!r}; the model has {', '.join(tagger.speakers)}."
        )
    annotated = annotated_acts(splits["train" if "train" in splits else split])
    return _evaluate(tagger, dialogues, config, system_acts, annotated)


def evaluate_logs(tagger: Tagger, logs: Sequence[Log], name: str, system_acts: bool) -> Evaluation:
    """Score labelled logs, as one corpus of this name."""
    dialogues = gather_dialogues(logs, tagger.speakers, [SIGNALS] if tagger.signals else [], needs=LABELS)
    dialogues = with_true_signals(respell_labels(dialogues, tagger.labels), name)
    dialogues = [replace(own, fields={**own.fields, "corpus": name}) for own in dialogues]
    return _evaluate(tagger, dialogues, name, system_acts)


def _evaluate(
    tagger: Tagger,
    dialogues: Sequence[Dialogue],
    source: str,
    system_acts: bool,
    annotated: Mapping[tuple[str, str], set[str]] | None = None,
) -> Evaluation:
    """Score the turns of the speakers that are tagged. The model sees no label unless `system_acts`."""
    tagged = {speaker for speaker, labels in tagger.speaker_labels.items() if labels}
    turns = [turn for dialogue in dialogues for turn in dialogue.turns if turn.speaker in tagged]
    found = {label for turn in turns for label in turn.labels or ()}
    if not found:
        raise TodaError(f"{source} has no labelled turn to score.")
    check_known("label", found, tagger.labels, source)
    tags = tagger.annotate_with_bar(
        [own.without_answers(SYSTEM if system_acts else None) for own in dialogues]
    )
    acts: list[ScoredTurn] = []
    signals: list[ScoredTurn] = []
    for dialogue, own in zip(dialogues, tags, strict=True):
        corpus = str(dialogue.fields["corpus"])
        for turn, tag in zip(dialogue.turns, own, strict=True):
            if turn.speaker in tagged:
                scored = ScoredTurn(corpus=corpus, speaker=turn.speaker, labels=turn.labels, acts=tag["acts"])
                acts.append(scored)
                if tagger.signals:
                    signals.append({**scored, "labels": turn.signals, "acts": tag["signals"]})
    return Evaluation(acts, score_turns(acts, annotated), score_turns(signals), _outcomes(dialogues, tags))


def _outcomes(dialogues: Sequence[Dialogue], tags: Sequence[Sequence[Tag]]) -> Results | None:
    """Return the accuracy on the dialogues whose field `outcome` is one that the model knows."""
    right = []
    for dialogue, own in zip(dialogues, tags, strict=True):
        scores = next((scores for tag in reversed(own) if (scores := tag.get("outcome_scores"))), {})
        if (true := str(dialogue.fields.get("outcome")).casefold()) in scores:
            right.append(scores[true] == max(scores.values()))
    return {"dialogues": len(right), "accuracy": sum(right) / len(right)} if right else None
