"""The user turns that a schema-guided tracker learns from, each with the true memory before it."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from toda_hf.corpora.slots.described import DescribedDialogue, Service
from toda_hf.data.dialogue import State, Turn
from toda_hf.data.slots import Schema
from toda_hf.models.guided_memory import GuidedMemory, Update
from toda_hf.models.tracking import USER

Accepted = Mapping[str, tuple[str, ...]]  # each slot that is set, with every right wording of its value


class Step(NamedTuple):
    """One user turn, and the slots of one service that the tracker is asked about.

    Attributes:
        text: What the user says.
        memory: What a faultless tracker would know before it.
        wordings: The slots, in each of the ways that they are described.
        keys: Their keys in the memory and in the true state.
        state: The true state after the turn, or None in a filler, which adds nothing to the loss.
        offered: What the system has offered since the user last spoke, or None if nobody labelled that.
        is_topic: Whether the turn is about this service.
        has_rivals: Whether the conversation has other services too.
    """

    text: str
    memory: GuidedMemory
    wordings: Sequence[Schema]
    keys: Sequence[str]
    state: Accepted | None
    offered: State | None
    is_topic: bool
    has_rivals: bool

    def matters(self, key: str) -> bool:
        """Return whether this exchange changes a slot, or offers something for it."""
        held, wanted = self.memory.state.get(key), (self.state or {}).get(key, (None,))
        return held not in wanted or key in (self.offered or ())


def steps_of(dialogue: DescribedDialogue) -> Iterator[tuple[Service, Step]]:
    """Give a step for each labelled user turn and each of the dialogue's services."""
    keys = {service.name: service.keys for service in dialogue.services}
    memory, offered = GuidedMemory(), State()
    for turn in dialogue.turns:
        if not turn.text:  # the tracker passes over blank turns too
            continue
        if turn.speaker != USER:
            offered = offered | turn.offered
        elif turn.state is not None:
            updates = {}
            for service in dialogue.services:
                own, is_topic = keys[service.name], service.name in turn.services
                known = offered if service.complete else None
                rivals = len(keys) > 1
                yield (
                    service,
                    Step(turn.text, memory, service.wordings, own, turn.state, known, is_topic, rivals),
                )
                for key in own:
                    value = _held(memory.state.get(key), turn.state.get(key, ()), turn.text)
                    updates[key] = Update(value, offer=offered.get(key), is_topic=is_topic)
            memory, offered = memory.updated(updates), {}
        memory = memory.hearing(Turn(turn.speaker, turn.text))


def _held(before: str | None, accepted: tuple[str, ...], said: str) -> str | None:
    """Return the wording of a value that a tracker would hold: its earlier one, or else the user's."""
    if before in accepted:
        return before
    return next((value for value in accepted if value in said), accepted[0] if accepted else None)
