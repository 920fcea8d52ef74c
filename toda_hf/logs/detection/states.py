"""Reads a dialogue state from a cell, however it was typed."""

import ast
import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace

from toda_hf.data.dialogue import Dialogue, State, Turn
from toda_hf.data.errors import TodaError
from toda_hf.data.names import plain
from toda_hf.data.text import AS_TYPED, is_missing, name_of
from toda_hf.models.values import DONTCARE, normalise

MAX_STATE_CHARACTERS = 20_000
SPELLINGS = 'as in day=friday; time=10:30, or {"day": "friday"}'
# A separator counts only where a slot's name follows, so `place=Leeds, UK` and `time: 10:30` stay whole.
NAME = r"[^\W\d][\w .-]{0,80}?"
PAIRS = {sign: re.compile(rf"(?:\A|[;|,\n])\s*({NAME})\s*{sign}") for sign in ("=", r":(?!//)")}


def state_of(cell: object, place: str) -> State | None:
    """Return the slots and values in a cell. An empty cell is not labelled, and `{}` is an empty state."""
    if is_missing(cell) or (isinstance(cell, str) and not cell.strip()):
        return None
    if isinstance(cell, str) and len(cell) > MAX_STATE_CHARACTERS:
        raise TodaError(f"{place}: the state is over the limit of {MAX_STATE_CHARACTERS:,} characters.")
    state: State = {}
    try:
        for slot, value in _pairs(cell):
            if not slot:
                raise ValueError
            value = DONTCARE if normalise(value) == DONTCARE else value
            if normalise(value) and normalise(state.setdefault(slot, value)) != normalise(value):
                raise TodaError(f"{place}: the slot {slot!r} has two values. Keep one.")
    except TodaError:
        raise
    except (ValueError, RecursionError):
        raise TodaError(f"{place}: the state should pair each slot with one value, {SPELLINGS}.") from None
    return state


def _pairs(cell: object, prefix: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(cell, str):
        cell = _parse(cell.translate(AS_TYPED).strip())
    if isinstance(cell, dict):
        cell = [cell] if cell.keys() == {"slot", "value"} else list(cell.items())
    if not isinstance(cell, list | tuple):
        raise ValueError
    for item in cell:
        if isinstance(item, str):
            yield from _pairs(item)
            continue
        if isinstance(item, dict) and item.keys() >= {"slot", "value"}:
            item = item["slot"], item["value"]
        if not isinstance(item, list | tuple):
            raise ValueError
        slot, value = item
        if isinstance(value, dict):  # slots by domain
            yield from _pairs(value, f"{prefix}{name_of(slot)}-")
            continue
        if isinstance(value, list | tuple):
            (value,) = value or [None]
        yield prefix + name_of(slot), str(value).lower() if isinstance(value, bool) else name_of(value)


def _parse(text: str) -> object:
    if text[:1] + text[-1:] in ("{}", "[]"):
        with suppress(ValueError):
            return json.loads(text, object_pairs_hook=_unless_repeated, parse_float=str)
        with suppress(ValueError, SyntaxError, TypeError, MemoryError):
            return ast.literal_eval(text)
        text = text[1:-1]  # typed without quotes: {day: friday}
    for pattern in PAIRS.values():
        before, *parts = pattern.split(text)
        if parts and not before:
            values = [value.strip(" \t\r\n;|,'\"") for value in parts[1::2]]
            if not any(re.search(r"[={}]|[;|]\s*\S+:\s", value) for value in values):
                return list(zip(parts[::2], values, strict=True))
    raise ValueError


def _unless_repeated(pairs: list[tuple[str, object]]) -> object:
    """Return JSON's pairs as a dict, or as they are if a key repeats and a dict would lose a value."""
    return dict(pairs) if len(dict(pairs)) == len(pairs) else pairs


def unify_slots(dialogues: Sequence[Dialogue], known: Sequence[str] = ()) -> list[Dialogue]:
    """Spell `Party size` and `party_size` alike: as a known slot, or else as it is most often typed."""
    counts = Counter(slot for dialogue in dialogues for turn in dialogue.turns for slot in turn.state or ())
    spellings = {plain(slot): slot for slot in (*(slot for slot, _ in counts.most_common()[::-1]), *known)}

    def respelt(turn: Turn) -> Turn:
        state = turn.state and {spellings[plain(slot)]: value for slot, value in turn.state.items()}
        return replace(turn, state=state)

    return [dialogue.with_turns(map(respelt, dialogue.turns)) for dialogue in dialogues]
