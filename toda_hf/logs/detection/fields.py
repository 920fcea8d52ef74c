"""Tells a conversation's own fields, such as its team or its rating, from the cells of single messages."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence

from toda_hf.data.dialogue import Row
from toda_hf.data.names import plain, plain_set
from toda_hf.data.text import id_of, is_missing
from toda_hf.logs.detection.messages import Messages, ReadRow
from toda_hf.logs.log import OF_CONVERSATION

MAX_CHANGING_SHARE = 0.2  # of conversations. In a few, a ticket moves to another team.
OF_MESSAGES = plain_set("turn_id turn_index turn_number message_id tool_calls tool_call_id")
PROMPTS = plain_set("system system_prompt instructions")
IDS = plain_set("id dialogue_id conversation_id sender_id")


class FieldCells:
    """Picks from each row the cells that may be its conversation's.

    Args:
        used: The columns that are known to say something else, such as who speaks.
    """

    def __init__(self, messages: Messages, used: Collection[str | None]) -> None:
        self._log = log = messages.log
        self._used = {*used, messages.text_column, messages.id_column, "dialogue_id", *log.split_columns}
        self._used |= {column for column in log.message_columns if plain(column) in OF_MESSAGES}
        # Where messages are nested in their conversations, the structure says whose each value is.
        self.by_structure = bool(
            log.format or (log.is_nested and messages.id_column not in log.message_columns)
        )

    def of(self, row: ReadRow) -> Row:
        """Return the row's filled cells that may be fields."""
        entry = row.entry
        if not self.by_structure:
            cells = {key: self._log.cell(entry.row, key) for key in entry.row if key not in self._used}
        else:
            own = entry.message or {}
            cells = (
                dict(entry.said.fields)
                if entry.said
                else {k: v for k, v in entry.row.items() if k not in own}
            )
            cells = {key: value for key, value in cells.items() if not _is_prompt_or_id(key, value, row)}
        return {str(key): value for key, value in cells.items() if not _is_blank(value)}


def changing_columns(dialogues: Iterable[tuple[int, Sequence[Row]]]) -> set[str]:
    """Return the columns that change within too many conversations to be theirs.

    Args:
        dialogues: For each conversation, how many turns and tool events it has, and the cells of its rows.
    """
    filled: Counter[str] = Counter()
    changing: Counter[str] = Counter()
    for size, rows in dialogues:
        if size > 1:
            last = {key: value for row in rows for key, value in row.items()}
            filled.update(last.keys())
            changing.update({key for row in rows for key, value in row.items() if value != last[key]})
    return {key for key, count in changing.items() if count > MAX_CHANGING_SHARE * filled[key]}


def fields_of(rows: Iterable[Row], left_out: Collection[str]) -> dict[str, object]:
    """Return a conversation's fields, each with its last value. A flat object's become `metadata.team`."""
    cells = {key: value for row in rows for key, value in row.items() if key not in left_out}
    return dict(
        field for key, value in cells.items() for field in _flat(key.removeprefix(OF_CONVERSATION), value)
    )


def _flat(name: str, value: object) -> Iterator[tuple[str, object]]:
    if not isinstance(value, dict):
        yield from [(name, value)] * (_is_simple(value) and not _is_blank(value))
    elif "meta" in name.casefold() or all(map(_is_simple, value.values())):
        for key, own in value.items():
            yield from _flat(f"{name}.{key}", own)


def _is_simple(value: object) -> bool:
    """Return whether a value fits in a cell: it is a single one, or a list of those, such as tags."""
    return not any(isinstance(own, dict | list) for own in (value if isinstance(value, list) else [value]))


def _is_blank(value: object) -> bool:
    return is_missing(value) or (isinstance(value, str | list) and not value)


def _is_prompt_or_id(key: str, value: object, row: ReadRow) -> bool:
    name = plain(str(key).removeprefix(OF_CONVERSATION))
    is_id = name == "dialogueid" or (name in IDS and id_of(value) == row.dialogue_id)
    return is_id or name in PROMPTS
