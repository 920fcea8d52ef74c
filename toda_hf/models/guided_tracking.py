"""Follows a schema's slots through dialogues, with any runner of the schema-guided tracker's network."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import groupby
from math import ceil
from typing import NamedTuple, Protocol

import numpy as np

from .dialogue import Dialogue, Turn
from .errors import TodaError
from .guided_choices import decode
from .guided_input import MAX_USER_TOKENS, GuidedInput, read_exchange, size_of
from .guided_memory import GuidedMemory, Update
from .guided_words import Words
from .known_values import KnownValues
from .pieces import pieces_of
from .schemas import read_schema
from .slots import Schema
from .tracking import USER, Tracked

PASS_TOKENS = 200  # of a schema; training seldom shows the model more at once
PIECE_CHARACTERS = 400
MAX_PIECES = 24  # of a longer turn, the first and the last are read
DIALOGUES_PER_BATCH = 128


class GuidedResult(Tracked):
    """What the tracker says after a user's turn. For the system's turns, all three are None."""

    state_scores: dict[str, float] | None
    state_turns: dict[str, int] | None


COLUMNS = tuple(GuidedResult.__annotations__)


class Network(Protocol):
    """The tracker's weights, in torch or in ONNX Runtime."""

    @property
    def words(self) -> Words: ...

    @property
    def known(self) -> KnownValues | None: ...

    def logits_of(self, inputs: Sequence[GuidedInput]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return the pointers' logits and the topic's, for each input."""


class Question(NamedTuple):
    """Some words of a user's, with the memory before them and the groups of slots to ask about."""

    text: str
    memory: GuidedMemory
    passes: Sequence[Schema]


class SlotFollower:
    """Tracks the slots of one schema.

    Args:
        network: The model that reads each exchange.
        schema: The slots to fill.
    """

    def __init__(self, network: Network, schema: Schema) -> None:
        self.network = network
        self.schema = schema
        self.passes = split_schema(schema, network.words)

    def track(
        self, dialogues: Sequence[Dialogue], progress: Callable[[int], object] | None = None
    ) -> list[list[GuidedResult]]:
        """Return a result for each turn of each dialogue. `progress` is told how many more are done."""
        results: list[list[GuidedResult]] = []
        for start in range(0, len(dialogues), DIALOGUES_PER_BATCH):
            batch = [_numbered_turns(own) for own in dialogues[start : start + DIALOGUES_PER_BATCH]]
            memories = [GuidedMemory()] * len(batch)
            found: list[list[GuidedResult]] = [[] for _ in batch]
            # Many dialogues go one turn further at a time, because each turn needs the state before it.
            for step in range(max(map(len, batch))):
                going = [number for number, turns in enumerate(batch) if step < len(turns)]
                turns = [batch[number][step][1] for number in going]
                before = [replace(memories[number], turn_id=batch[number][step][0]) for number in going]
                for number, turn, memory in zip(going, turns, self.hear(turns, before), strict=True):
                    memories[number] = memory
                    found[number].append(self.result(turn, memory))
                if progress:
                    progress(len(going))
            results += found
        return results

    def hear(
        self,
        turns: Sequence[Turn],
        memories: Sequence[GuidedMemory],
        passes: Sequence[Sequence[Schema]] | None = None,
    ) -> list[GuidedMemory]:
        """Return the memory of each of several conversations after its next turn.

        Args:
            turns: The next turn of each conversation.
            memories: The memory of each before it.
            passes: For each, the slots to ask about, if not all of the schema's.
        """
        memories = list(memories)
        pieces = [self._pieces(turn) for turn in turns]
        for step in range(max(map(len, pieces), default=0)):
            going = {at: own[step] for at, own in enumerate(pieces) if step < len(own)}
            asked = {
                at: Question(piece.text, memories[at], passes[at] if passes else self.passes)
                for at, piece in going.items()
                if piece.speaker == USER
            }
            for at, updates in zip(asked, self._answers(list(asked.values())), strict=True):
                memories[at] = memories[at].updated(updates)
            for at, piece in going.items():
                memories[at] = memories[at].hearing(piece)
        return [replace(memory, turn_id=memory.turn_id + 1) for memory in memories]

    def result(self, turn: Turn, memory: GuidedMemory) -> GuidedResult:
        """Return what is told of a turn, from the memory after it. Slots come in the schema's order."""
        if turn.speaker != USER or not turn.text:
            return {"state": None, "state_scores": None, "state_turns": None}
        filled = [slot.name for slot in self.schema if slot.name in memory.state]
        return {
            "state": {name: memory.state[name] for name in filled},
            "state_scores": {name: memory.scores[name] for name in filled},
            "state_turns": {name: memory.turns[name] for name in filled},
        }

    def _pieces(self, turn: Turn) -> list[Turn]:
        """Cut a long turn of the user's into pieces, which are read as if they were turns in a row."""
        if turn.speaker != USER or not turn.text:
            return [turn] * bool(turn.text)
        half = PIECE_CHARACTERS * MAX_PIECES // 2
        text = f"{turn.text[:half]}\n{turn.text[-half:]}" if len(turn.text) > 2 * half else turn.text
        return [
            part
            for piece in pieces_of(replace(turn, text=text), PIECE_CHARACTERS)
            for part in pieces_of(piece, MAX_USER_TOKENS * self._is_too_long(piece.text))
        ]

    def _is_too_long(self, text: str) -> bool:
        return len(self.network.words.tokens(text)) > MAX_USER_TOKENS

    def _answers(self, questions: Sequence[Question]) -> Iterator[dict[str, Update]]:
        words = self.network.words
        inputs = [
            [read_exchange(text, memory, own, words) for own in passes] for text, memory, passes in questions
        ]
        logits = iter(self.network.logits_of([read for own in inputs for read in own]))
        for own in inputs:
            found = {slot: update for read in own for slot, update in decode(read, *next(logits)).items()}
            yield {slot: self._as_known(slot, update) for slot, update in found.items()}

    def _as_known(self, slot: str, update: Update) -> Update:
        known = self.network.known
        if known is None or update.value is None or not known.has_slot(slot):
            return update
        return update._replace(value=known.match(slot, update.value) or update.value)


def _numbered_turns(dialogue: Dialogue) -> list[tuple[int, Turn]]:
    """Return each turn with its `turn_id`."""
    # Not by `isinstance`: transformers gives a saved model and its pipeline each a copy of the class `Turn`.
    positions = (at for at, entry in enumerate(dialogue.entries) if hasattr(entry, "speaker"))
    return list(zip(positions, dialogue.turns, strict=True))


def chosen_schema(given: object, kept: object) -> Schema:
    """Return the slots that were given, or else those that the model kept from its training."""
    if given is None and not kept:
        raise TodaError(
            "This tracker fills the slots that you describe. Give them with --slots, or `slots=`."
        )
    return read_schema(kept if given is None else given)


def split_schema(schema: Schema, words: Words) -> list[Schema]:
    """Return a schema as groups of slots that each fit one pass. Neighbours of one service stay together."""
    passes: list[Schema] = []
    for _, members in groupby(schema, lambda slot: slot.service):
        slots = list(members)
        sizes = np.cumsum([size_of(slot, words) for slot in slots])
        count = ceil(sizes[-1] / PASS_TOKENS)
        numbers = (sizes - 1) * count // sizes[-1]
        passes += [tuple(slots[at] for at in np.flatnonzero(numbers == own)) for own in np.unique(numbers)]
    return passes
