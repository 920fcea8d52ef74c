"""Lays out one exchange and some slots as the schema-guided tracker's input.

The slots share their position ids, and each sees of the others only their names and remembered values, so
their order cannot matter. A listed or a remembered value takes one place, as the sum of its tokens.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np

from .guided_memory import GuidedMemory
from .guided_words import Token, Words, as_words, form_of, spoken
from .slots import Slot
from .values import DONTCARE

BAG = 8  # the most tokens that are summed into one place
MAX_NAME_TOKENS, MAX_DESCRIPTION_TOKENS = 8, 36
MAX_SYSTEM_TOKENS, MAX_EARLIER_TOKENS, MAX_USER_TOKENS = 96, 24, 192
MAX_LISTED = 16  # of a longer list, the model is shown those that are most like the text
MAX_ELSEWHERE = 12  # remembered values of slots that this pass does not ask about
VALUE_POSITION, TEXT_POSITION = 47, 49  # a slot's own words come before both

Mark = IntEnum(
    "Mark",
    "USER SYSTEM EARLIER SERVICE NAME DESCRIPTION LISTED HELD OFFERED "  # what a place is
    "CAPITAL ALL_CAPITALS GLUED "  # how a word was typed, which an uncased encoder cannot see
    "FILLED HAS_LIST ON_TOPIC OFF_TOPIC RECENT "  # how a slot stands
    "IN_USER IN_SYSTEM IS_HELD",  # where a value occurs
    start=0,
)
NOBODY = -1  # the owner of the text, and of values from elsewhere


class Place(NamedTuple):
    """One place in the input."""

    ids: tuple[int, ...]
    position: int
    marks: tuple[int, ...]  # the first says what the place is
    owner: int = NOBODY  # the number of the slot that it belongs to
    value: str = ""  # what a slot takes by pointing at it, unless it is a word of the text
    token: Token | None = None


@dataclass(frozen=True)
class GuidedInput:
    """One pass of the model: a user's turn, the memory before it, and the slots to ask about."""

    user: str
    memory: GuidedMemory
    slots: Sequence[Slot]
    places: list[Place]

    def text_at(self, first: int, last: int) -> str:
        """Return the words from one place of the text to another, as they were typed."""
        start, end = self.places[first], self.places[last]
        assert start.token and end.token
        text = self.user if start.marks[0] == Mark.USER else self.memory.system
        return text[start.token.start : end.token.end]

    def mentions(self, value: str) -> list[int]:
        """Return each place at which the user's turn starts to say a value, in any letter case."""
        if not value or value.lower() not in self.user.lower():  # most listed values, without a pattern each
            return []
        starts = {own.start() for own in re.finditer(rf"(?<!\w){re.escape(value)}(?!\w)", self.user, re.I)}
        return [
            at
            for at, place in enumerate(self.places)
            if place.token and place.marks[0] == Mark.USER and place.token.start in starts
        ]

    def arrays(self) -> dict[str, np.ndarray]:
        """Return the arguments of the model's `forward`, without the axis of the batch."""
        places = self.places
        sizes = np.array([len(place.ids) for place in places])[:, None]
        input_ids = np.zeros((len(places), BAG), np.int64)
        input_ids[np.arange(BAG) < sizes] = [id_ for place in places for id_ in place.ids]
        marks = np.zeros((len(places), len(Mark)), np.float32)
        rows = [at for at, place in enumerate(places) for _ in place.marks]
        marks[rows, [mark for place in places for mark in place.marks]] = 1
        roles, owners = np.array([(place.marks[0], place.owner) for place in places]).T
        is_text = roles <= Mark.EARLIER
        is_shared = (roles == Mark.NAME) | (roles >= Mark.HELD)
        owned = np.arange(len(self.slots))[:, None] == owners
        return {
            "input_ids": input_ids,
            "word_weights": ((np.arange(BAG) < sizes) / np.sqrt(sizes.clip(1))).astype(np.float32),
            "position_ids": np.array([place.position for place in places]),
            "token_type_ids": is_text.astype(np.int64),
            "marks": marks,
            "attention_mask": (owners[:, None] == owners)
            | (is_text[:, None] | is_text)
            | (is_shared[:, None] & is_shared),
            "owned": owned.astype(np.float32),
            "pooling": _shares(owned & (roles <= Mark.DESCRIPTION)),
        }


def read_exchange(
    user: str, memory: GuidedMemory, slots: Sequence[Slot], words: Words, keys: Sequence[str] = ()
) -> GuidedInput:
    """Return the input for a user's turn.

    Args:
        user: What the user says.
        memory: What came before.
        slots: The slots to ask about.
        words: The tokenizer.
        keys: The slots' keys in the memory, where training shows the model other names.
    """
    keys = keys or [slot.name for slot in slots]
    places = _text(user, memory, words)
    for owner, (key, slot) in enumerate(zip(keys, slots, strict=True)):
        places += _description(slot, key, owner, memory, words)
        for value in _shortlist(slot, f"{memory.system} {user}", [memory.state.get(key)]):
            marks = [Mark.LISTED, *_occurrences(value, user, memory)]
            marks += [Mark.IS_HELD] * (value == memory.state.get(key))
            places.append(Place(words.ids(as_words(value))[:BAG], VALUE_POSITION, tuple(marks), owner, value))
        places += _remembered(key, slot.bare_name, owner, user, memory, words)
    others = [key for key in dict.fromkeys([*memory.offered, *memory.state]) if key not in keys]
    elsewhere = [own for key in others for own in _remembered(key, key, NOBODY, user, memory, words)]
    places += [own for own in elsewhere if own.value != DONTCARE][-MAX_ELSEWHERE:]
    return GuidedInput(user, memory, slots, places)


def size_of(slot: Slot, words: Words) -> int:
    """Return how many places a slot takes in the input, before it has any value."""
    return len(_description(slot, "", 0, GuidedMemory(), words)) + min(len(slot.values), MAX_LISTED)


def _text(user: str, memory: GuidedMemory, words: Words) -> list[Place]:
    system, half = words.tokens(memory.system), MAX_SYSTEM_TOKENS // 2
    parts = (
        (Mark.SYSTEM, memory.system, system[:half] + system[half:][-half:]),
        (Mark.EARLIER, memory.earlier, words.tokens(memory.earlier)[-MAX_EARLIER_TOKENS:]),
        (Mark.USER, user, words.tokens(user)[:MAX_USER_TOKENS]),
    )
    places = [Place((words.opening,), 0, (Mark.EARLIER,))]
    for role, text, tokens in parts:
        for token in tokens:
            marks = (role, *_spelling(text, token))
            places.append(Place((token.id,), TEXT_POSITION + len(places), marks, NOBODY, "", token))
        if tokens:
            places.append(Place((words.separator,), TEXT_POSITION + len(places), (role,)))
    return places


def _spelling(text: str, token: Token) -> list[int]:
    typed = text[token.start : token.end]
    marks = [Mark.CAPITAL] * typed[:1].isupper() + [Mark.ALL_CAPITALS] * (len(typed) > 1 and typed.isupper())
    return [*marks, *[Mark.GLUED] * (token.start > 0 and not text[token.start - 1].isspace())]


def _description(slot: Slot, key: str, owner: int, memory: GuidedMemory, words: Words) -> list[Place]:
    marks = [Mark.NAME, *[Mark.FILLED] * (key in memory.state), *[Mark.HAS_LIST] * bool(slot.values)]
    if key in memory.topic:
        marks.append(Mark.ON_TOPIC if memory.topic[key] else Mark.OFF_TOPIC)
    service = words.ids(as_words(slot.service).rstrip("0123456789"))[:BAG]
    parts: list[tuple[tuple[int, ...], tuple[int, ...]]] = [(service, (Mark.SERVICE,))] if service else []
    parts += [((id_,), tuple(marks)) for id_ in words.ids(as_words(slot.bare_name))[:MAX_NAME_TOKENS]]
    parts.append(((words.separator,), tuple(marks)))
    parts += [((id_,), (Mark.DESCRIPTION,)) for id_ in words.ids(slot.description)[:MAX_DESCRIPTION_TOKENS]]
    return [Place(ids, at, own, owner) for at, (ids, own) in enumerate(parts, start=1 + (not service))]


def _shortlist(slot: Slot, text: str, held: Iterable[str | None]) -> Sequence[str]:
    if len(slot.values) <= MAX_LISTED:
        return slot.values
    said = set(spoken(text).split())

    def likeness(value: str) -> tuple[float, int]:
        own = spoken(as_words(value)).split()
        return sum(word in said for word in own) / max(len(own), 1) + (value in held), len(own)

    return sorted(slot.values, key=likeness, reverse=True)[:MAX_LISTED]


def _remembered(
    key: str, name: str, owner: int, user: str, memory: GuidedMemory, words: Words
) -> list[Place]:
    held, offered = memory.state.get(key, ""), memory.offered.get(key, "")
    values = {Mark.HELD: held, Mark.OFFERED: "" if form_of(offered) == form_of(held) else offered}
    return [
        Place(
            words.ids(as_words(name))[-BAG // 2 :] + words.ids(value)[: BAG // 2],
            VALUE_POSITION + 1,
            (role, *_occurrences(value, user, memory), *[Mark.RECENT] * (key in memory.recent)),
            owner,
            value,
        )
        for role, value in values.items()
        if value
    ]


def _occurrences(value: str, user: str, memory: GuidedMemory) -> list[int]:
    forms = {spoken(value), spoken(as_words(value))}
    texts = {Mark.IN_USER: user, Mark.IN_SYSTEM: memory.system}
    return [mark for mark, text in texts.items() if any(form in spoken(text) for form in forms)]


def _shares(chosen: np.ndarray) -> np.ndarray:
    return (chosen / chosen.sum(1, keepdims=True)).astype(np.float32)
