"""Reads the values of a vendor's objects, which a table may have turned into text."""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError
from toda_hf.data.names import NO, YES, plain, usual_role
from toda_hf.data.text import name_of
from toda_hf.logs.named.export import Folder
from toda_hf.logs.named.paths import pick

NOTE = "internal note(s)"
ATTACHMENT = "attachment(s) or card(s) with no text"
NOTICE = "notice(s)"
DELETED = "deleted message(s)"
ROLE_KEYS = ("speaker", "role", "author_role", "author_type")


def truth(cell: object) -> bool | None:
    """Return whether a cell says yes or no, or None if it says neither."""
    word = plain(name_of(cell))
    return True if word in YES else False if word in NO else None


def rank_of(cell: object) -> int:
    """Return an id that counts upwards as a number, and any other id as 0."""
    text = name_of(cell)
    return int(text) if text.isdecimal() and len(text) < 19 else 0


def names_its_role(row: Row) -> bool:
    """Return whether someone has added a plain role to a message, so that it reads as a table's row."""
    return any(isinstance(row.get(key), str) and usual_role(row[key]) for key in ROLE_KEYS)


def fields_of(conversation: Row, *without: str, also: Mapping[str, tuple[str, ...]] | None = None) -> Row:
    """Return a conversation's own fields.

    Args:
        without: The keys that hold its messages.
        also: Plain names, such as `rating`, each with the paths at which the vendor may keep that value.
    """
    own = {key: value for key, value in conversation.items() if key not in without}
    named = {name: pick(conversation, *paths) for name, paths in (also or {}).items()}
    return own | {name: value for name, value in named.items() if value is not None and name not in own}


def scalars_of(node: object, *without: str) -> Row:
    """Return the values of an object that fit in a cell."""
    items = node.items() if isinstance(node, dict) else ()
    return {key: own for key, own in items if key not in without and not isinstance(own, dict | list)}


def files_like(folder: Folder, pattern: str, has_record: Callable[[Row], bool]) -> list[str]:
    """Return a folder's files whose paths fit a pattern, if the first record in them is of the format."""
    names = [name for name in folder.names if re.fullmatch(pattern, name)]
    with suppress(TodaError):  # a broken file is reported when it is read on its own
        first = next((record.value for name in names for record in folder.records(name)), None)
        if isinstance(first, dict) and has_record(first):
            return names
    return []
