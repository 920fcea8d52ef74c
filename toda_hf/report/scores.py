"""Scores the model against the log's own labels, and marks the turns behind each confusion."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

from toda_hf.data.labels import SPEAKERS
from toda_hf.metrics.scoring import PEERS, ScoredTurn, frequent_labels, score_turns
from toda_hf.metrics.types import GroupScores
from toda_hf.report.conversations import Conversation
from toda_hf.report.marks import NO_ACT, Mark, side_of


class Scores(NamedTuple):
    """The scores on one speaker's turns, with a row of `cells` for each true label."""

    result: GroupScores
    predicted: list[str]
    cells: dict[str, list[Mark]]


def mark_confusions(conversations: Sequence[Conversation], speakers: Collection[str]) -> list[Scores]:
    """Mark each turn of one true label with what was predicted, and return the scores of each speaker."""
    turns: list[ScoredTurn] = []
    pairs: set[tuple[str, str, str]] = set()
    for conversation in conversations:
        for at, turn, acts, *_ in conversation.turns:
            if turn.labels is None or turn.speaker not in speakers:
                continue
            turns.append(ScoredTurn(corpus="", speaker=turn.speaker, labels=turn.labels, acts=acts))
            for act in (acts or [NO_ACT]) if len(turn.labels) == 1 else ():
                pair = (turn.speaker if turn.speaker in SPEAKERS else PEERS, turn.labels[0], act)
                pairs.add(pair)
                conversation.entry_marks[at].append(_confusion(*pair))
    return [_with_cells(result, pairs) for result in score_turns(turns) if result["per_class"]]


def _with_cells(result: GroupScores, pairs: Collection[tuple[str, str, str]]) -> Scores:
    speaker, labels = result["speaker"], [*frequent_labels(result["per_class"]), NO_ACT]
    true = [label for label in labels if any((speaker, label, act) in pairs for act in labels)]
    predicted = [
        act for act in labels if act in true or any((speaker, label, act) in pairs for label in true)
    ]
    return Scores(
        result, predicted, {label: [_confusion(speaker, label, act) for act in predicted] for label in true}
    )


def _confusion(speaker: str, label: str, act: str) -> Mark:
    phrase = f"{side_of(speaker).capitalize()}: labelled {label}, predicted {act}"
    return Mark("confusion", f"{label}:as:{act}", phrase, phrase, speaker=speaker)
