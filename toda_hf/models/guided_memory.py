"""What the schema-guided tracker keeps of a conversation from one turn to the next."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from .dialogue import State, Turn
from .encoding import ends
from .tracking import SYSTEM, USER, offers_of

CONTEXT_CHARACTERS = 2_000  # more than the model reads of what came before a turn


class Update(NamedTuple):
    """What one exchange does to one slot.

    Attributes:
        value: The slot's value after it, or None if the slot is empty.
        score: How sure the model is of that, from 0 to 1.
        offer: A value that the system put forward for the slot, if any.
        is_topic: Whether the talk is about the slot's service.
    """

    value: str | None
    score: float = 1.0
    offer: str | None = None
    is_topic: bool = True


@dataclass(frozen=True)
class GuidedMemory:
    """All that the tracker knows of a conversation. It does not grow with the conversation's length.

    Attributes:
        system: What the system said last, over one turn or several.
        earlier: What the user has said since then, which the model has read already.
        turn_id: The position that the next turn will have.
        open_calls: How many of the agent's tool calls have no result yet.
        state: Each settled slot's value, the most recently set last.
        scores: The model's confidence in each of those values.
        turns: The `turn_id` that set each of them.
        offered: The system's latest offer for each slot, the most recent last.
        recent: The slots that the latest exchange set or offered.
        topic: For each slot, whether the talk was last about its service.
    """

    system: str = ""
    earlier: str = ""
    turn_id: int = 0
    open_calls: int = 0
    state: State = field(default_factory=dict)
    scores: dict[str, float] = field(default_factory=dict)
    turns: dict[str, int] = field(default_factory=dict)
    offered: State = field(default_factory=dict)
    recent: tuple[str, ...] = ()
    topic: dict[str, bool] = field(default_factory=dict)

    def hearing(self, turn: Turn) -> "GuidedMemory":
        """Return the memory after a turn's words. A user's turn goes through `updated` first."""
        if turn.speaker == USER:
            earlier = f"{self.earlier} {turn.text}".strip()[-CONTEXT_CHARACTERS:]
            return replace(self, earlier=earlier)
        assert turn.speaker == SYSTEM
        system = turn.text if self.earlier else f"{self.system} {turn.text}".strip()
        offers = {slot: own for slot, own in offers_of(turn).items() if len(slot + own) <= CONTEXT_CHARACTERS}
        return replace(
            self,
            system=ends(system, CONTEXT_CHARACTERS),
            earlier="",
            offered=_with_latest(self.offered, offers),
            recent=tuple(dict.fromkeys((*self.recent, *offers))),
        )

    def after_tools(self, calls: int, results: int) -> "GuidedMemory":
        """Return the memory after tool calls and results. A call and its result take one `turn_id`."""
        waiting = self.open_calls + calls - results
        return replace(self, turn_id=self.turn_id + calls + max(-waiting, 0), open_calls=max(waiting, 0))

    def updated(self, updates: Mapping[str, Update]) -> "GuidedMemory":
        """Return the memory with what the model made of the user's turn."""
        changed = {slot: own for slot, own in updates.items() if own.value != self.state.get(slot)}
        offers = {slot: own.offer for slot, own in updates.items() if own.offer}
        state = _with_latest(self.state, {slot: own.value for slot, own in changed.items()})
        return replace(
            self,
            state=state,
            scores={slot: changed[slot].score if slot in changed else self.scores[slot] for slot in state},
            turns={slot: self.turn_id if slot in changed else self.turns[slot] for slot in state},
            offered=_with_latest(self.offered, offers),
            recent=tuple(changed | offers),
            topic=self.topic | {slot: own.is_topic for slot, own in updates.items()},
        )


def _with_latest(values: State, new: Mapping[str, str | None]) -> State:
    """Return the values with the new ones at their end, and without those that are now None."""
    kept = {slot: value for slot, value in values.items() if slot not in new}
    return kept | {slot: value for slot, value in new.items() if value}
