"""Reads the text files in which the package keeps its own conversations and labels.

A conversation starts with a line `## HEADER`, and each line after it is a turn:

    written/KIND-NN.txt     `## OUTCOME`, then `u|s LABELS | text`, with `\\n` for a line break
    labels/SOURCE-NN.txt    `## ID [OUTCOME]`, then `INDEX u|s LABELS`
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from toda_hf.corpora.alignment import CorpusTurn
from toda_hf.corpora.corpus import CorpusDialogue, stable_split
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import ACTS, OUTCOMES, SIGNALS, SYSTEM, USER, may_perform

FOLDER = Path(__file__).parent
SPEAKERS = {"u": USER, "s": SYSTEM}
LINE_BREAK = re.compile(r"(?<!\\)\\n")  # but not the start of a Windows share, such as \\nas


@dataclass(frozen=True)
class Labelling:
    """The labels of one conversation whose text is its publisher's."""

    outcome: str | None
    turns: list[tuple[str, list[str]]]  # the speaker, and the acts and signals


def conversation(
    source: str, id_: str, turns: list[CorpusTurn], outcome: str | None = None
) -> CorpusDialogue:
    """Return a conversation of the source, in the split that its id decides."""
    name = f"{source}-{id_}"
    return CorpusDialogue(name, stable_split(name), turns, source, outcome)


def read_written() -> Iterator[CorpusDialogue]:
    """Yield the model-written conversations. Their ids are their files' names and their places there."""
    for path in sorted(FOLDER.glob("written/*.txt")):
        source, _, file_number = path.stem.rpartition("-")
        for number, ((place, outcome), *lines) in enumerate(_blocks(path)):
            turns = [_written_turn(*line) for line in lines]
            yield conversation(source, f"{file_number}-{number}", turns, _outcome(place, outcome))


@cache
def read_labellings(source: str) -> dict[str, Labelling]:
    """Return the labels of a source's conversations, by the publisher's ids."""
    return labellings_in(sorted(FOLDER.glob(f"labels/{source}-*.txt")))


def labellings_in(paths: Iterable[Path]) -> dict[str, Labelling]:
    """Return the labels that these files hold, by the ids of their conversations."""
    labellings = {}
    for path in paths:
        for (place, header), *lines in _blocks(path):
            id_, _, outcome = header.partition(" ")
            if id_ in labellings:
                raise TodaError(f"{place}: {id_} is labelled twice. Remove one of the two.")
            turns = [_indexed_labels(index, *line) for index, line in enumerate(lines)]
            labellings[id_] = Labelling(_outcome(place, outcome) if outcome else None, turns)
    return labellings


def _blocks(path: Path) -> list[list[tuple[str, str]]]:
    """Return the lines of each conversation, header first, with their places for messages."""
    blocks: list[list[tuple[str, str]]] = []
    for number, line in enumerate(path.read_text(encoding="utf-8").split("\n"), 1):
        place = f"{path}, line {number}"
        if line.startswith("## "):
            blocks.append([(place, line.removeprefix("## ").strip())])
        elif line.strip():
            if not blocks:
                raise TodaError(f"{place}: a turn comes before any conversation. Add a `##` line above it.")
            blocks[-1].append((place, line))
    return blocks


def _written_turn(place: str, line: str) -> CorpusTurn:
    head, _, text = line.partition("|")
    if not text.strip():
        raise TodaError(f"{place}: the turn has no text. Write it after a `|`.")
    speaker, labels = _speaker_and_labels(place, head)
    return CorpusTurn(speaker, LINE_BREAK.sub("\n", text.strip()), None, labels=labels)


def _indexed_labels(index: int, place: str, line: str) -> tuple[str, list[str]]:
    number, _, head = line.partition(" ")
    if number != str(index):
        raise TodaError(f"{place}: turn {index} should come here. Number the turns from 0, with no gap.")
    return _speaker_and_labels(place, head)


def _speaker_and_labels(place: str, head: str) -> tuple[str, list[str]]:
    letter, *labels = head.split() or [""]
    if letter not in SPEAKERS:
        raise TodaError(f"{place}: {letter!r} is not a speaker. Write u or s.")
    for label in labels:
        if label not in ACTS + SIGNALS or not may_perform(SPEAKERS[letter], label):
            raise TodaError(f"{place}: {label!r} is no label of the {SPEAKERS[letter]}. See `toda acts`.")
    return SPEAKERS[letter], labels


def _outcome(place: str, outcome: str) -> str:
    if outcome not in OUTCOMES:
        raise TodaError(f"{place}: {outcome!r} is not an outcome. Choose from {', '.join(OUTCOMES)}.")
    return outcome
