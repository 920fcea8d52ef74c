"""Looks for a second speaker in a log with no speaker column, before all rows are taken for one side's."""

import re
from dataclasses import dataclass, field

from cachetools import LRUCache

from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SPEAKERS, SYSTEM, USER
from toda_hf.data.names import NO, YES, plain, plain_set, usual_columns, usual_role
from toda_hf.data.text import name_of
from toda_hf.logs.detection.messages import Messages
from toda_hf.logs.detection.sides import is_speech, side_columns
from toda_hf.logs.log import listing

MAX_VALUES, MAX_OPEN_CONVERSATIONS = 12, 1000
WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
# Words of a column's name. The first kind tells speakers apart. The second may tell customers apart too.
OF_SIDES = plain_set("speaker spk role side party participant direction me self mine")
OF_PEOPLE = plain_set("sender author actor from by who user person owner creator poster writer originator")
OF_KINDS = plain_set("type kind source origin channel")
OF_OTHER_THINGS = plain_set("at time date timestamp count score rating length sentiment language lang")
PAIRS = "in out, sent received, q a, question answer, mo mt, request response, prompt response, input output"
OPPOSITES = [plain_set(pair) for pair in PAIRS.split(",")]


@dataclass
class _Column:
    """What the rows have shown of one column."""

    values: dict[str, None] = field(default_factory=dict)
    steps: int = 0  # rows that follow another of their conversation
    changes: int = 0  # those of them whose cell differs from that row's
    has_speech: bool = False


def check_one_side(messages: Messages) -> None:
    """Raise an error that names the column and the flag, if a column shows that two sides speak."""
    log = messages.log
    skipped = {messages.text_column, messages.id_column, "dialogue_id", log.layout.labels_column}
    skipped.update(own for part in ("labels", "time", "state") for own in usual_columns(part, log.columns))
    names = [own for own in log.columns if own not in skipped and not _words(own) & OF_OTHER_THINGS]
    columns = _survey(messages, names) if names else {}
    has_ids = bool(messages.id_column or log.is_nested or log.is_threaded)
    one_side = f"If every row is one side's, add {log.option('speaker_column', '')}."
    for name, column in columns.items():
        if _tells_sides(name, column, has_ids):
            usual = next((value for value in column.values if usual_role(value) == USER), None)
            example = usual or ("" if "" in column.values else next(iter(column.values)))
            raise TodaError(
                f"{log.name} has no speaker column, but {name!r} seems to tell two sides apart, with "
                f"{listing(list(column.values), 4)}. Add {log.option('speaker_column', name)}, and name the "
                f"customer's value, as in {log.option('user', example)}. {one_side}"
            )
    for name in (own for tier in side_columns(SYSTEM, columns)[:2] for own in tier):
        if columns[name].has_speech and log.layout.text_column is None:
            raise TodaError(
                f"{log.name} has no speaker column, but {name!r} seems to hold the agent's words. Add "
                f"{log.option('user_column', messages.text_column)} {log.option('agent_column', name)}. "
                f"{one_side}"
            )


def _survey(messages: Messages, names: list[str]) -> dict[str, _Column]:
    columns = {name: _Column() for name in names}
    latest: LRUCache[str, list[str]] = LRUCache(MAX_OPEN_CONVERSATIONS)
    for message in messages:
        if not message.text:
            continue
        cells = [name_of(messages.log.cell(message.entry.row, name))[:200] for name in names]
        before = latest.get(message.dialogue_id) if message.dialogue_id else None
        latest[message.dialogue_id] = cells
        for at, (column, cell) in enumerate(zip(columns.values(), cells, strict=True)):
            if len(column.values) <= MAX_VALUES and cell not in column.values:
                column.values[cell] = None
                column.has_speech = column.has_speech or is_speech(cell)
            if before:
                column.steps += 1
                column.changes += cell != before[at]
    return columns


def _tells_sides(name: str, column: _Column, has_ids: bool) -> bool:
    if len(column.values) < 2:
        return False
    # Whatever its name and its values, it may alternate as speakers do.
    alternates = column.steps >= (3 if has_ids else 7) and column.changes >= 0.9 * column.steps
    is_by_values = not column.has_speech and _by_values(column, has_ids)
    return is_by_values or _by_name(name, column, has_ids) or (alternates and len(column.values) == 2)


def _by_values(column: _Column, has_ids: bool) -> bool:
    """Return whether the values are opposites, as `in` and `out` or `user_text` and `bot_text` are."""
    if {plain(value) for value in column.values} - {""} in OPPOSITES:
        return True
    roles = [{usual_role(word) for word in _words(value)} & set(SPEAKERS) for value in column.values]
    # Among many values, `customer_account` and `contact_support` are topics.
    is_few = len(column.values) <= (MAX_VALUES if has_ids else 3)
    return {USER} in roles and {SYSTEM} in roles and is_few and column.changes > 0


def _by_name(name: str, column: _Column, has_ids: bool) -> bool:
    """Return whether a column is named as speakers' columns are, and changes as they do."""
    values, words = list(column.values), _words(name)
    roles = {usual_role(word) for word in words} & set(SPEAKERS)
    takes_turns = len(values) <= min(3, column.changes) and 2 * column.changes >= column.steps
    is_flag = {plain(value) for value in values} - {""} <= YES | NO
    if words & OF_SIDES or plain(name) in ("fromme", "isfromme"):
        return bool(column.changes) if has_ids else len(values) <= 3
    if is_flag and roles and words - {"is", "from", "by"} == {word for word in words if usual_role(word)}:
        return bool(column.changes)  # as `is_staff`
    if words & OF_PEOPLE:
        return bool(column.changes) if has_ids else takes_turns or SYSTEM in map(usual_role, values)
    is_agents_own = SYSTEM in roles and "" in values and column.changes > 0  # as `agent_id`
    return has_ids and (is_agents_own or (takes_turns and bool(words & OF_KINDS)))


def _words(name: str) -> set[str]:
    return {word.lower() for word in WORD.findall(str(name))}
