"""From a list of turns to the state after each of the user's, whatever model finds the changes."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from .tagging import Turn, TurnError, check_list, check_turn
from .values import State, as_state, changes

USER, SYSTEM = SPEAKERS = ["user", "system"]
REMEMBERED_TURNS = 16
DIALOGUES_PER_BATCH = 512

Changes = dict[str, str | None]  # None clears a slot


@dataclass(frozen=True)
class Memory:
    """All that a tracker knows of a dialogue. It does not grow with the dialogue's length."""

    turns: tuple[tuple[str, str], ...] = ()  # speakers and texts, the newest first
    offered: State = field(default_factory=dict)  # by the system, since the user's last turn
    state: State = field(default_factory=dict)
    topic: frozenset[str] = frozenset()  # the slots that changed most recently

    def hearing(self, speaker: str, text: str, offered: Mapping[str, str] | None = None) -> "Memory":
        turns = ((speaker, text), *self.turns[: REMEMBERED_TURNS - 1])
        return replace(self, turns=turns, offered={**self.offered, **(offered or {})})

    def settled(self, state: State) -> "Memory":
        """After a user's turn that led to this state."""
        return Memory(self.turns, {}, state, frozenset(changes(self.state, state)) or self.topic)

    def changed(self, found: Changes) -> "Memory":
        merged = {**self.state, **found}
        return self.settled({slot: value for slot in sorted(merged) if (value := merged[slot])})

    def context(self) -> tuple[str, str, Sequence[tuple[str, str]]]:
        """The user's latest turn, all that the system said just before it, and the turns before those."""
        end = next((at for at, turn in enumerate(self.turns) if at and turn[0] == USER), len(self.turns))
        return self.turns[0][1], " ".join(text for _, text in self.turns[end - 1 : 0 : -1]), self.turns[end:]


def offers_of(turn: Mapping[str, Any], place: str) -> State:
    """What a system turn lists as its `values`. Of several for one slot, the first counts."""
    values = turn.get("values")
    try:
        return as_state(values[::-1] if isinstance(values, list) else values or {})
    except (TypeError, KeyError):
        raise TurnError(
            f"The values of {place} should map slots to values, or be a list of {{slot, value}}."
        ) from None


class Tracking:
    """Checks the turns and sorts them into dialogues. `results` has the states once `run` is used up."""

    def __init__(self, turns: Iterable[Mapping[str, Any]]) -> None:
        check_list(turns)
        self.results: list[Turn] = []
        self._user_turns = 0
        dialogues: dict[Any, list[tuple[str, State, Turn]]] = {}
        for position, turn in enumerate(turns):
            speaker = check_turn(turn, SPEAKERS, f"turns[{position}]")
            self.results.append({**turn, "state": None})
            if speaker is not None:
                offered = offers_of(turn, f"turns[{position}]") if speaker == SYSTEM else {}
                dialogues.setdefault(turn.get("dialogue_id"), []).append((speaker, offered, self.results[-1]))
                self._user_turns += speaker == USER
        self._dialogues = list(dialogues.values())

    def __len__(self) -> int:
        return self._user_turns

    def run(self, changes_of: Callable[[list[Memory]], list[Changes]]) -> Iterator[int]:
        """Take many dialogues one user turn further at a time, and give the number of those turns."""
        for start in range(0, len(self._dialogues), DIALOGUES_PER_BATCH):
            going = [
                (Memory(), iter(turns)) for turns in self._dialogues[start : start + DIALOGUES_PER_BATCH]
            ]
            while waiting := [step for memory, rest in going if (step := _to_next_user_turn(memory, rest))]:
                found = changes_of([memory for memory, _, _ in waiting])
                going = []
                for (memory, rest, result), own in zip(waiting, found, strict=True):
                    going.append((memory.changed(own), rest))
                    result["state"] = dict(going[-1][0].state)
                yield len(waiting)


def _to_next_user_turn(memory: Memory, rest: Iterator[Any]) -> tuple[Memory, Iterator[Any], Turn] | None:
    for speaker, offered, result in rest:
        memory = memory.hearing(speaker, result["text"], offered)
        if speaker == USER:
            return memory, rest, result
    return None
