"""A live conversation as a string that a caller keeps, and that any process with the same model can resume.

The string is a checksum and JSON, in URL-safe Base64. It comes back from outside, so every part is checked
before the model sees it. The checksum finds damage; it is no signature, and the JSON is not secret.
"""

import json
import zlib
from base64 import urlsafe_b64decode, urlsafe_b64encode
from collections.abc import Collection, Iterator
from dataclasses import asdict
from typing import Annotated, Any, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from toda_hf.data.errors import TodaError
from toda_hf.models.guided_memory import CONTEXT_CHARACTERS, GuidedMemory
from toda_hf.models.tracking import REMEMBERED_TURNS, Memory
from toda_hf.tasks.session import MAX_OPENING_TURNS

MAX_CHARACTERS = 1_000_000
LARGEST_NUMBER = 1e6  # far above what a model keeps, and far below what would overflow in it
LONGEST_TEXT = 10 * CONTEXT_CHARACTERS  # likewise, of what a schema-guided tracker keeps
FLOATS = "<f4"
CHECKSUM_BYTES = 4

DAMAGED = 'The session is damaged. Send it back exactly as it came, or start again with "new".'


class _Strict(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TrackerMemory(_Strict):
    """The fields of a tracker's `Memory`, as JSON has them."""

    turns: Annotated[list[tuple[Literal["user", "system"], str]], Field(max_length=REMEMBERED_TURNS)]
    offered: dict[str, str]
    state: dict[str, str]
    topic: list[str]


# A tagger's memory is the numbers of its arrays, in Base64. None is the memory before the first turn.
SavedMemory = TrackerMemory | GuidedMemory | str | None


class Snapshot(_Strict):
    """All that a live conversation keeps between two turns.

    Attributes:
        model: The fingerprint of the model that it belongs to.
        slots: The fingerprint of the slots that its tracker was given, if any.
        memory: What the model remembers.
        outcome_scores: Those after the latest turn, if the model has outcomes.
        system_is_prompt: Whether the agent has spoken under another name than `system`.
        opening: The speakers and texts of the first turns, while they may have to be read again.
    """

    version: Literal[1] = 1
    model: str
    slots: str = ""
    memory: SavedMemory
    outcome_scores: dict[str, Annotated[float, Field(ge=0, le=1)]] | None
    system_is_prompt: bool
    opening: Annotated[list[tuple[str, str]], Field(max_length=MAX_OPENING_TURNS)] | None

    def as_text(self) -> str:
        """Return the string to hand out."""
        content = json.dumps(self.model_dump(), separators=(",", ":")).encode()
        text = urlsafe_b64encode(_checksum(content) + content).decode()
        if len(text) > MAX_CHARACTERS:
            raise TodaError(
                f"The turns are too long for a session, which holds {MAX_CHARACTERS:,} characters. "
                "Send the whole conversation without one."
            )
        return text

    @classmethod
    def from_text(cls, text: str) -> "Snapshot":
        """Return the snapshot in a string that `as_text` gave, or raise a `TodaError`."""
        if len(text) > MAX_CHARACTERS:
            raise TodaError(f"The session is over the limit of {MAX_CHARACTERS:,} characters.")
        decoded = _from_base64(text)
        checksum, content = decoded[:CHECKSUM_BYTES], decoded[CHECKSUM_BYTES:]
        if checksum != _checksum(content):
            raise TodaError(DAMAGED)
        try:
            return cls.model_validate(json.loads(content))
        except (ValidationError, ValueError, RecursionError):
            raise TodaError(DAMAGED) from None


def export_memory(memory: object) -> SavedMemory:
    """Return a tracker's memory, or a tagger's on any backend, in a form that JSON can hold."""
    if memory is None or isinstance(memory, GuidedMemory):
        return memory
    if isinstance(memory, Memory):
        return TrackerMemory.model_validate(asdict(memory) | {"topic": sorted(memory.topic)})
    numbers = np.concatenate([np.array(array.tolist(), FLOATS).ravel() for array in _arrays_of(memory)])
    return urlsafe_b64encode(numbers.tobytes()).decode()


def import_memory(saved: SavedMemory, like: object, slots: Collection[str] = ()) -> object:
    """Return the memory that `export_memory` saved, or raise a `TodaError` if it does not fit the model.

    Args:
        saved: What `export_memory` gave.
        like: Any memory of the model's own. The kinds, shapes and devices come from it, never from `saved`.
        slots: The slots that a tracker can fill.
    """
    if saved is None:
        return None
    if isinstance(like, Memory) and isinstance(saved, TrackerMemory):
        if not {*saved.state, *saved.topic} <= set(slots):
            raise TodaError(DAMAGED)
        return Memory(tuple(saved.turns), saved.offered, saved.state, frozenset(saved.topic))
    if isinstance(like, GuidedMemory) and isinstance(saved, GuidedMemory) and _is_sound(saved, slots):
        return saved
    if like is None or isinstance(like, Memory | GuidedMemory) or not isinstance(saved, str):
        raise TodaError(DAMAGED)
    content, sizes = _from_base64(saved), [int(np.prod(array.shape)) for array in _arrays_of(like)]
    if len(content) != sum(sizes) * np.dtype(FLOATS).itemsize:
        raise TodaError(DAMAGED)
    numbers = np.frombuffer(content, FLOATS)
    if not (np.abs(numbers) <= LARGEST_NUMBER).all():  # which NaN is not
        raise TodaError(DAMAGED)
    return _filled(like, iter(np.split(numbers, np.cumsum(sizes)[:-1])))


def _is_sound(memory: GuidedMemory, slots: Collection[str]) -> bool:
    """Return whether a schema-guided tracker of these slots could have come to this memory."""
    texts = [memory.system, memory.earlier, *memory.state.values(), *memory.offered, *memory.offered.values()]
    return (
        memory.state.keys() == memory.scores.keys() == memory.turns.keys()
        and {*memory.state, *memory.topic} <= set(slots)
        and all(0 <= score <= 1 for score in memory.scores.values())
        and all(0 <= turn <= memory.turn_id for turn in (0, *memory.turns.values()))
        and max(map(len, texts)) <= LONGEST_TEXT
    )


def _arrays_of(memory: object) -> tuple[Any, ...]:
    """Return the numpy arrays or torch tensors of a tagger's memory, which is one or a tuple of them."""
    return memory if isinstance(memory, tuple) else (memory,)


def _filled(like: Any, parts: Iterator[np.ndarray]) -> object:
    if isinstance(like, tuple):
        return tuple(_filled(array, parts) for array in like)
    numbers = next(parts).reshape(tuple(like.shape))
    return numbers.astype(like.dtype) if isinstance(like, np.ndarray) else like.new_tensor(numbers.tolist())


def _from_base64(text: str) -> bytes:
    try:
        return urlsafe_b64decode(text)
    except ValueError:
        raise TodaError(DAMAGED) from None


def _checksum(content: bytes) -> bytes:
    return zlib.crc32(content).to_bytes(CHECKSUM_BYTES)
