"""The log's own fields, such as a team or a rating: which ones the list shows, and which it filters by."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from toda_hf.logs.fields import field_text
from toda_hf.report.conversations import Conversation
from toda_hf.report.marks import Mark, field_mark

MAX_FIELDS = 30
MAX_CHARACTERS = 300
MAX_COLUMNS = 5
MAX_COLUMN_CHARACTERS = 40
MAX_CHOICES = 50


class Field(NamedTuple):
    """A field, whether the list has a column for it, and the mark of each value if it can be filtered by."""

    name: str
    is_column: bool
    choices: list[Mark]


def value_of(conversation: Conversation, field: str) -> str:
    """Return a conversation's value of a field as text, cut short if it is long."""
    text = field_text(conversation.dialogue.fields.get(field))
    return text if len(text) <= MAX_CHARACTERS else text[:MAX_CHARACTERS] + "…"


def mark_fields(conversations: Sequence[Conversation], by: Sequence[str]) -> list[Field]:
    """Mark the values of the fields in `by` and of any column with few, and return the fields."""
    fields: list[Field] = []
    names = dict.fromkeys([*by, *(name for one in conversations for name in one.dialogue.fields)])
    for name in list(names)[:MAX_FIELDS]:
        values = [value_of(one, name) for one in conversations]
        is_short = 0 < max(map(len, values)) <= MAX_COLUMN_CHARACTERS
        is_column = is_short and sum(field.is_column for field in fields) < MAX_COLUMNS
        # As in `toda compare`, values that differ only in letter case are one.
        spellings = {value.casefold(): value for value in reversed(values)}
        marks = {}
        if name in by or (is_column and 1 < len(spellings) <= min(MAX_CHOICES, len(values) - 1)):
            marks = {key: field_mark(name, spellings[key]) for key in sorted(spellings, key=_natural_order)}
            for conversation, value in zip(conversations, values, strict=True):
                conversation.marks.append(marks[value.casefold()])
        if any(values) or marks:
            fields.append(Field(name, is_column, list(marks.values())))
    return fields


def _natural_order(value: str) -> tuple[bool, str]:
    """Put `v9` before `v10`, and the empty value last."""
    return not value, re.sub(r"\d+", lambda number: number[0].zfill(20), value)
