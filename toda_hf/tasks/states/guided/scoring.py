"""Tracks dialogues that each have their own schema, and scores the states."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache

from toda_hf.corpora.slots.described import DescribedDialogue, DescribedTurn
from toda_hf.data.dialogue import State, Turn
from toda_hf.data.slots import Schema
from toda_hf.metrics.states import score_states
from toda_hf.metrics.types import StateScores
from toda_hf.models.guided_memory import GuidedMemory
from toda_hf.models.guided_tracking import DIALOGUES_PER_BATCH, Network, SlotFollower, split_schema
from toda_hf.models.tracking import USER
from toda_hf.models.values import normalise

Tracked = list[tuple[DescribedTurn, State]]  # a dialogue's labelled user turns, with the tracker's states


def track_described(
    network: Network, dialogues: Sequence[DescribedDialogue], wording: int = 0, given_services: bool = False
) -> list[Tracked]:
    """Track each dialogue from its speakers, its text and the schemas of its services.

    Args:
        network: The tracker.
        dialogues: The dialogues, whose states the tracker does not see.
        wording: Which of each service's wordings it is shown.
        given_services: Tell it which services each turn is about, as SGD's protocol does, and ask it only
            about those.
    """
    follower, split = SlotFollower(network, ()), cache(lambda slots: split_schema(slots, network.words))
    tracked: list[Tracked] = [[] for _ in dialogues]
    for start in range(0, len(dialogues), DIALOGUES_PER_BATCH):
        batch = dict(enumerate(dialogues[start : start + DIALOGUES_PER_BATCH], start))
        schemas = {at: _schemas(dialogue, wording) for at, dialogue in batch.items()}
        memories = dict.fromkeys(batch, GuidedMemory())
        for step in range(max(len(dialogue.turns) for dialogue in batch.values())):
            turns = {at: dialogue.turns[step] for at, dialogue in batch.items() if step < len(dialogue.turns)}
            passes = []
            for at, turn in turns.items():
                asked = [
                    own for name, own in schemas[at].items() if name in turn.services or not given_services
                ]
                passes.append([part for slots in asked for part in split(slots)])
                if given_services:
                    on_topic = {slot.name: True for slots in asked for slot in slots}
                    memories[at] = replace(memories[at], topic=on_topic)
            plain = [Turn(turn.speaker, turn.text) for turn in turns.values()]
            memories |= zip(turns, follower.hear(plain, [memories[at] for at in turns], passes), strict=True)
            for at, turn in turns.items():
                if turn.speaker == USER and turn.state is not None:
                    tracked[at].append((turn, _by_key(memories[at].state, batch[at], schemas[at])))
    return tracked


def compared(turn: DescribedTurn, found: State, services: Sequence[str] = ()) -> tuple[State, State]:
    """Return the tracked state and the true one, of these services or of all.

    Where the corpus accepts several wordings of a value, the true state has the one that was tracked.
    """
    prefixes = tuple(f"{name}-" for name in services) or ""
    true = {
        key: found[key] if key in found and normalise(found[key]) in map(normalise, values) else values[0]
        for key, values in (turn.state or {}).items()
        if key.startswith(prefixes)
    }
    return {key: value for key, value in found.items() if key.startswith(prefixes)}, true


def score_pairs(pairs: Sequence[tuple[State, State]], slots: Sequence[str] = ()) -> StateScores:
    """Score pairs of a tracked state and a true one."""
    return score_states([found for found, _ in pairs], [true for _, true in pairs], slots)


def _schemas(dialogue: DescribedDialogue, wording: int) -> dict[str, Schema]:
    """Return each service's slots, named so that those of several services cannot clash."""
    return {
        service.name: tuple(
            replace(slot, name=f"{slot.service}-{slot.bare_name}") for slot in service.wordings[wording]
        )
        for service in dialogue.services
    }


def _by_key(state: State, dialogue: DescribedDialogue, schemas: dict[str, Schema]) -> State:
    return {
        key: state[slot.name]
        for service in dialogue.services
        for key, slot in zip(service.keys, schemas[service.name], strict=True)
        if slot.name in state
    }
