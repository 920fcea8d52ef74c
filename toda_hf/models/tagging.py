"""From a list of turns to their tags, whatever runs the model. This module needs only numpy."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any

import numpy as np

from .decoding import decode_turns

TURNS_PER_BATCH = 2048  # counting the padding of shorter dialogues

Turn = dict[str, Any]


class TurnError(ValueError):
    """What was given is not a list of turns."""


class Tagging:
    """Checks the turns and sorts them into dialogues. `results` has its tags once `run` is used up."""

    def __init__(self, turns: Iterable[Mapping[str, Any]], config: Any) -> None:
        check_list(turns)
        self.config = config
        self.results: list[Turn] = []
        dialogues: dict[Any, list[Turn]] = {}
        # Once, because a config's attributes are slow to read.
        speakers, speaker_labels = config.speakers, config.speaker_labels
        reads_context, reads_system_acts = config.reads_context, config.reads_system_acts
        for position, turn in enumerate(turns):
            speaker = check_turn(turn, speakers, f"turns[{position}]")
            self.results.append({**turn, "acts": None, "scores": None})
            if speaker is None:
                continue
            spoken = {"speaker": speaker, "text": turn["text"], "result": self.results[-1]}
            if speaker == "system" and reads_system_acts:
                spoken["labels"] = _given_acts(turn, f"turns[{position}]")
            if reads_context:
                dialogues.setdefault(turn.get("dialogue_id"), []).append(spoken)
            elif speaker_labels[speaker]:
                dialogues[position] = [spoken]
        self._dialogues = sorted(dialogues.values(), key=len, reverse=True)

    def __len__(self) -> int:
        """The turns that the model has to read."""
        return sum(map(len, self._dialogues))

    def run(self, logits_of: Callable[[list[list[Turn]]], np.ndarray]) -> Iterator[int]:
        """Tag a batch of dialogues at a time, the longest first, and give its number of turns."""
        for batch in self._batches():
            turns = [turn for dialogue in batch for turn in dialogue]
            rows = [own[: len(dialogue)] for dialogue, own in zip(batch, logits_of(batch), strict=True)]
            tags = decode_turns(np.concatenate(rows), [turn["speaker"] for turn in turns], self.config)
            for turn, tag in zip(turns, tags, strict=True):
                turn["result"].update(tag)
            yield len(turns)

    def _batches(self) -> Iterator[list[list[Turn]]]:
        start = 0
        while start < len(self._dialogues):
            size = max(TURNS_PER_BATCH // len(self._dialogues[start]), 1)
            yield self._dialogues[start : start + size]
            start += size


def check_list(turns: Any) -> None:
    if isinstance(turns, str | Mapping) or not isinstance(turns, Iterable):
        raise TurnError('Give a list of turns, such as [{"speaker": "user", "text": "Hello"}].')


def check_turn(turn: Any, speakers: list[str], place: str) -> str | None:
    """The model's name for the turn's speaker, or None if the turn is blank."""
    if not isinstance(turn, Mapping) or "speaker" not in turn or "text" not in turn:
        found = f"the keys {list(turn)}" if isinstance(turn, Mapping) else f"a {type(turn).__name__}"
        raise TurnError(f"{place} should be a dict with 'speaker' and 'text'; found {found}.")
    if not isinstance(turn["text"], str | None):
        raise TurnError(f"The text of {place} should be a string, not {type(turn['text']).__name__}.")
    if not (turn["text"] or "").strip():
        return None
    for speaker in speakers:
        if str(turn["speaker"]).strip().casefold() == speaker.casefold():
            return speaker
    choices = " or ".join(map(repr, speakers))
    raise TurnError(f"The speaker of {place} should be {choices}, not {turn['speaker']!r}.")


def _given_acts(turn: Mapping[str, Any], place: str) -> list[str] | None:
    labels = turn.get("labels")
    if labels is not None and not (isinstance(labels, list) and all(isinstance(x, str) for x in labels)):
        raise TurnError(f"The labels of {place} should be a list of names, or None; found {labels!r}.")
    return labels
