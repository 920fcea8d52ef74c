"""Tables with a transcript in each cell of one column, as lines or as a list of messages in JSON."""

import ast
import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SPEAKERS, SYSTEM
from toda_hf.data.names import plain, usual_columns, usual_role
from toda_hf.data.text import IS_HTML, TAG, UNSEEN
from toda_hf.logs.detection.columns import find
from toda_hf.logs.detection.sides import TRANSCRIPT_COLUMNS
from toda_hf.logs.detection.speakers import told_roles
from toda_hf.logs.formats.transcript import Style, opening_of
from toda_hf.logs.layout import folded
from toda_hf.logs.log import Entry, Log, listing
from toda_hf.logs.shapes.splitting import Part, says_who_speaks, split_rows

SAMPLE_CELLS, SAMPLE_LINES = 50, 50
MAX_LITERAL_CHARACTERS = 200_000
RUN_IN = re.compile(r"(?:^|\s*[|;]\s*|\s+|\\n)((?:\[[\d:]{4,8}\] ?)?([^\W\d]{2,20}):\s)")


def split_transcripts(log: Log, sample: Sequence[Entry]) -> bool:
    """Make a turn of each message in a column of transcripts, and return whether the table has one."""
    if log.layout.user_column or log.layout.agent_column or says_who_speaks(log, sample):
        return False
    columns = find(log, "text")
    if log.layout.text_column is None:
        columns = [own for own in log.message_columns if own in columns or plain(own) in TRANSCRIPT_COLUMNS]
    cells = {own: [entry.row.get(own) for entry in sample if entry.row.get(own)] for own in columns}
    found = [own for own in columns if _holds_transcripts(log, own, cells[own][:SAMPLE_CELLS])]
    if len(found) > 1:
        raise TodaError(
            f"{log.name} has transcripts in {listing(found)}. "
            f"Choose with {log.option('text_column', found[0])}."
        )
    if not found:
        return False
    (column,) = found
    style = Style(
        log, (line for cell in log.cells(column) if not _listed(cell) for line in _lines(log, cell))
    )

    def parts_of(row: Row) -> Iterator[Part]:
        if messages := _listed(row.get(column)):
            yield from ((message, False) for message in messages)
            return
        blocks = list(style.blocks(_lines(log, row.get(column))))
        for block in blocks:
            time = {"time": block.time} if style.has_times else {}
            yield time | {"speaker": block.speaker, "text": block.text}, len(blocks) == 1

    is_whole = any(len(list(parts_of(entry.row))) > 1 for entry in sample)
    split_rows(log, f"transcripts in the cells of {column!r}", [column], parts_of, is_whole)
    return True


def _holds_transcripts(log: Log, column: str, cells: list[object]) -> bool:
    """Return whether most cells start turns with speakers' names, as a form's `Order: 12` does not."""
    told = told_roles(log.layout)
    roles: set[str | None] = set()
    with_turns = talks = 0
    for cell in cells:
        if _listed(cell):
            with_turns, talks = with_turns + 1, talks + 1
            continue
        openings = [own for own in map(opening_of, _lines(log, cell)[:SAMPLE_LINES]) if own.speaker]
        names = [own.speaker for own in openings]
        own_roles = {told.get(folded(name)) or usual_role(name) for name in names}
        is_talk = len(set(names)) > 1 and (
            plain(column) in TRANSCRIPT_COLUMNS
            or own_roles >= set(SPEAKERS)
            or sum(bool(own.time) for own in openings) > 1
            or (len(set(names)) == 2 and len(names) > 2)
            or (SYSTEM in own_roles and len(set(names)) < len(names))
        )
        roles |= own_roles
        talks += is_talk
        with_turns += is_talk or bool(own_roles & set(SPEAKERS))
    if talks and plain(column) in TRANSCRIPT_COLUMNS and roles >= set(SPEAKERS):
        return True
    if 2 * with_turns >= len(cells):
        return bool(talks) or roles >= set(SPEAKERS)
    if talks and roles >= set(SPEAKERS):
        log.warn(f"a few cells of {column!r} hold a transcript, but each cell is read as one turn.")
    return False


def _lines(log: Log, cell: object) -> list[str]:
    """Return a cell's lines, also where it has HTML's line breaks or has lost them."""
    if isinstance(cell, list) and all(isinstance(line, str) for line in cell):
        cell = "\n".join(cell)
    if not isinstance(cell, str) or ":" not in cell.replace("\uff1a", ":"):
        return cell.splitlines() if isinstance(cell, str) else []
    if IS_HTML.search(cell):
        cell = TAG.sub(lambda tag: "\n" if tag[1] else "", UNSEEN.sub("", cell)).replace("&nbsp;", " ")
    if "\n" not in cell.strip() and opening_of(cell).speaker:
        told = told_roles(log.layout)
        cell = RUN_IN.sub(
            lambda own: f"\n{own[1]}" if _is_speaker(own[2], told) and _starts_turn(own) else own[0], cell
        )
    return cell.strip().splitlines()


def _is_speaker(word: str, told: dict[str, str]) -> bool:
    return folded(word) in told or usual_role(word) in SPEAKERS


def _starts_turn(label: re.Match[str]) -> bool:
    """Return whether a role opens a turn within a line, as it does not in "I told the agent: no"."""
    is_within_name = ":" not in label.string[: label.start()]  # as in "Support Agent: Hello"
    return not is_within_name and (label[2][0].isupper() or label.string[0].islower())


def _listed(cell: object) -> list[Row]:
    """Return the messages of a cell that holds a list of them, in JSON's spelling or in Python's."""
    if not (isinstance(cell, str) and re.match(r"\s*\[\s*\{", cell)):
        return []
    items = None
    with suppress(ValueError, RecursionError):
        items = json.loads(cell)
    if items is None and len(cell) <= MAX_LITERAL_CHARACTERS:
        with suppress(ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            items = ast.literal_eval(cell.strip())
    if not (isinstance(items, list) and all(isinstance(item, dict) for item in items)):
        return []
    messages = [
        {part: item[keys[0]] for part in ("time", "speaker", "text") if (keys := usual_columns(part, item))}
        for item in items
    ]
    return messages if any(own.keys() >= {"speaker", "text"} for own in messages) else []
