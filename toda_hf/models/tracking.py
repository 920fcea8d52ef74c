"""Follows the state through dialogues. A model says what each user turn changes."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple, TypedDict

from .dialogue import Dialogue, State, Turn
from .values import as_state, changes

USER, SYSTEM = SPEAKERS = ["user", "system"]
REMEMBERED_TURNS = 16
DIALOGUES_PER_BATCH = 512
ONLY_OWN_SLOTS = (
    "This tracker fills only the slots that it was trained on. Drop either the slots or the model."
)

Changes = dict[str, str | None]  # None clears a slot


@dataclass(frozen=True)
class Memory:
    """All that a tracker knows of a dialogue. It does not grow with the dialogue's length."""

    turns: tuple[tuple[str, str], ...] = ()  # speakers and texts, the newest first
    offered: State = field(default_factory=dict)  # by the system, since the user's last turn
    state: State = field(default_factory=dict)
    topic: frozenset[str] = frozenset()  # the slots that changed most recently

    def hearing(self, turn: Turn) -> "Memory":
        """Return this memory with one more turn in it."""
        turns = ((turn.speaker, turn.text), *self.turns[: REMEMBERED_TURNS - 1])
        return replace(self, turns=turns, offered=self.offered | offers_of(turn))

    def settled(self, state: State) -> "Memory":
        """Return the memory after a user's turn that led to this state."""
        return Memory(self.turns, {}, state, frozenset(changes(self.state, state)) or self.topic)

    def changed(self, found: Changes) -> "Memory":
        """Return the memory after a user's turn that made these changes."""
        merged = {**self.state, **found}
        return self.settled({slot: value for slot in sorted(merged) if (value := merged[slot])})

    def context(self) -> tuple[str, str, Sequence[tuple[str, str]]]:
        """Return the user's latest turn, all that the system said just before it, and the earlier turns."""
        end = next((at for at, turn in enumerate(self.turns) if at and turn[0] == USER), len(self.turns))
        return self.turns[0][1], " ".join(text for _, text in self.turns[end - 1 : 0 : -1]), self.turns[end:]


class Tracked(TypedDict):
    """What a tracker says of a turn: the state after it if it is the user's, and otherwise None."""

    state: State | None


def offers_of(turn: Turn) -> State:
    """Return what a system turn offers. Of several values for one slot, the first counts."""
    return as_state(dict(turn.values[::-1])) if turn.speaker == SYSTEM else {}


def track_dialogues(
    dialogues: Sequence[Dialogue],
    changes_of: Callable[[list[Memory]], list[Changes]],
    progress: Callable[[int], object] | None = None,
) -> list[list[Tracked]]:
    """Return the state at each turn of each dialogue. `progress` is told how many turns each step took."""
    results = [[Tracked(state=None) for _ in dialogue.turns] for dialogue in dialogues]
    unread = [zip(dialogue.turns, own, strict=True) for dialogue, own in zip(dialogues, results, strict=True)]
    for start in range(0, len(unread), DIALOGUES_PER_BATCH):
        # Many dialogues go one user turn further at a time, because each turn needs the state before it.
        going: list[tuple[Memory, Unread]] = [
            (Memory(), own) for own in unread[start : start + DIALOGUES_PER_BATCH]
        ]
        while waiting := [step for memory, rest in going if (step := _to_next_user_turn(memory, rest))]:
            found = changes_of([step.memory for step in waiting])
            going = [(step.memory.changed(own), step.rest) for step, own in zip(waiting, found, strict=True)]
            for step, (memory, _) in zip(waiting, going, strict=True):
                step.result["state"] = dict(memory.state)
            if progress:
                progress(sum(step.turns_read for step in waiting))
    return results


Unread = Iterator[tuple[Turn, Tracked]]


class _Waiting(NamedTuple):
    memory: Memory
    rest: Unread
    result: Tracked
    turns_read: int


def _to_next_user_turn(memory: Memory, rest: Unread) -> _Waiting | None:
    for count, (turn, result) in enumerate(rest, start=1):
        if turn.text:
            memory = memory.hearing(turn)
            if turn.speaker == USER:
                return _Waiting(memory, rest, result, count)
    return None
