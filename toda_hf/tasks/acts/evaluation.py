"""Scores a tagger on a built dataset or on a user's labelled file."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

from toda_hf.corpora.loading import annotated_acts, load_config, load_split, read_dialogues
from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.data.labels import SYSTEM
from toda_hf.logs.dialogues import gather_turns
from toda_hf.logs.log import Log
from toda_hf.metrics.scoring import score_turns
from toda_hf.tasks.acts.tagger import Tagger

Turns = list[dict[str, Any]]


class Evaluation(NamedTuple):
    turns: Turns  # with their true `labels` and predicted `acts`
    results: list[dict[str, Any]]


def evaluate_dataset(tagger: Tagger, data: str, config: str, split: str, system_acts: bool) -> Evaluation:
    splits = load_config(data, config, "labels")
    turns = [turn for dialogue in read_dialogues(load_split(data, config, split)) for turn in dialogue]
    if others := {turn["speaker"] for turn in turns} - set(tagger.speakers):
        raise TodaError(
            f"{config} has the speaker {min(others)!r}; the model has {', '.join(tagger.speakers)}."
        )
    turns = _tag(tagger, turns, config, system_acts)
    return Evaluation(
        turns, score_turns(turns, annotated_acts(splits["train" if "train" in splits else split]))
    )


def evaluate_logs(tagger: Tagger, logs: Sequence[Log], name: str, system_acts: bool) -> Evaluation:
    turns = [turn | {"corpus": name} for turn in gather_turns(logs, tagger.speakers, labelled=True)]
    respell_labels(turns, tagger)
    turns = _tag(tagger, turns, name, system_acts)
    return Evaluation(turns, score_turns(turns))


def respell_labels(turns: Turns, tagger: Tagger) -> None:
    """A label typed in another letter case is the model's."""
    own = set(tagger.labels)
    spellings = {label.casefold(): label for label in own}
    for turn in turns:
        if turn["labels"]:
            turn["labels"] = [
                label if label in own else spellings.get(label.casefold(), label) for label in turn["labels"]
            ]


def _tag(tagger: Tagger, turns: Turns, source: str, system_acts: bool) -> Turns:
    """The turns of the speakers that the tagger tags."""
    _check_labels([turn for turn in turns if tagger.speaker_labels.get(turn["speaker"])], tagger, source)
    return [
        turn for turn in tag_unseen(tagger, turns, system_acts) if tagger.speaker_labels.get(turn["speaker"])
    ]


def tag_unseen(tagger: Tagger, turns: Turns, system_acts: bool = False) -> Turns:
    """Tag labelled turns. The model sees no label, but for the system's if allowed."""
    bare = (
        {key: turn[key] for key in ("dialogue_id", "speaker", "text")}
        | {"labels": turn["labels"] if system_acts and turn["speaker"] == SYSTEM else None}
        for turn in turns
    )
    return [
        turn | {"acts": tag["acts"], "scores": tag["scores"]}
        for turn, tag in zip(turns, tagger.tag(bare, progress=True), strict=True)
    ]


def _check_labels(turns: Turns, tagger: Tagger, source: str) -> None:
    found = {label for turn in turns for label in turn["labels"] or ()}
    unknown = sorted(found - set(tagger.labels))
    if not found:
        raise TodaError(f"{source} has no labelled turn to score.")
    if len(unknown) == len(found):
        raise TodaError(
            f"The model knows none of the labels of {source}, such as {unknown[0]!r}. "
            f"It has {', '.join(tagger.labels[:20])}."
        )
    if unknown:
        warnings.warn(
            f"The model lacks {len(unknown)} label(s) of {source}, which count as missed: "
            f"{', '.join(unknown[:10])}.{did_you_mean(unknown[0], tagger.labels)}",
            stacklevel=3,
        )
