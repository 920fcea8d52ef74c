"""Visits every text in a cell, however deep it lies, with the key that it stands under."""

import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from datetime import date
from decimal import Decimal
from typing import Any, NamedTuple
from uuid import UUID

from toda_hf.data.masking.keys import AS_KEY, Path
from toda_hf.data.text import name_of

Change = Callable[[str, Path], str]


class Kept(NamedTuple):
    """A value of toda's own among a user's, such as a score, which masking unwraps and leaves alone."""

    value: object


def with_texts(value: Any, path: Path, change: Change) -> Any:
    """Return a value with each key, text and number in it changed, also inside JSON that is a string.

    What `change` leaves as it is keeps its type and its spelling.
    """
    if isinstance(value, Kept):
        return value.value
    if isinstance(value, Mapping):
        changed = {}
        for key, item in value.items():
            new_key = key if isinstance(item, Kept) else with_texts(key, AS_KEY, change)
            while new_key in changed:  # two spellings of one name share a placeholder
                new_key = f"{new_key}'"
            changed[new_key] = with_texts(item, (path[1], str(key)), change)
        return changed
    if isinstance(value, list | tuple):
        items = [with_texts(item, path, change) for item in value]
        return items if isinstance(value, list) else tuple(items)
    if isinstance(value, bool) or not isinstance(value, str | bytes | int | float | Decimal | UUID | date):
        return value
    text = value if isinstance(value, str) else name_of(value)
    if not text or (isinstance(value, float) and not value.is_integer()):
        return value
    if text.lstrip().startswith(("{", "[")):
        with suppress(ValueError, RecursionError):
            inside = with_texts(parsed := json.loads(text), path, change)
            return value if inside == parsed else json.dumps(inside, ensure_ascii=False)
    new_text = change(text, path)
    return value if new_text == text else new_text
