"""Makes several turns of each row of a table. Each turn keeps all of its row's cells."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from copy import copy
from dataclasses import replace

from toda_hf.data.dialogue import Row
from toda_hf.data.labels import SYSTEM
from toda_hf.data.names import FLAG_COLUMNS, plain, usual_role
from toda_hf.data.text import id_of, name_of
from toda_hf.logs.detection.columns import find
from toda_hf.logs.detection.messages import Conversations
from toda_hf.logs.layout import folded
from toda_hf.logs.log import Entry, Log
from toda_hf.logs.replay import Replay
from toda_hf.logs.tools import RESULT_ROLES

# A turn's `speaker`, `text` and perhaps `time`, and whether its row's time and labels are this turn's.
Part = tuple[Row, bool]


def says_who_speaks(log: Log, sample: Sequence[Entry]) -> bool:
    """Return whether a row is one speaker's, by the user's flags or by a column of roles."""
    if log.layout.speaker_column is not None:
        return True
    columns = find(log, "speaker")
    told = {folded(name) for name in log.layout.agent}
    names = {name_of(log.cell(entry.row, column)) for entry in sample for column in columns}
    has_agent = any(usual_role(name) == SYSTEM or folded(name) in told for name in names)
    has_tool = any(plain(name) in RESULT_ROLES for name in names)
    return has_agent or has_tool or any(plain(column) in FLAG_COLUMNS for column in columns)


def split_rows(
    log: Log,
    title: str,
    columns: Collection[str],
    parts_of: Callable[[Row], Iterable[Part]],
    is_whole: bool = True,
) -> None:
    """Replace each of the log's rows with a row for each of its turns.

    Args:
        title: What the table is, in words that follow "read as".
        columns: The columns that the turns come from.
        is_whole: Whether a row with no id is a conversation of its own, and not a part of the only one.
    """
    log.split_columns = set(columns)
    table = copy(log)
    conversations = Conversations(table)
    by_row = is_whole and not conversations.has_ids and log.layout.id_column is None
    own_id = next((own for own in log.columns if by_row and plain(own) == "id"), "")
    if not (conversations.has_ids or own_id) and log.layout.id_column is None and len(log) > 1:
        reading = "each row is a conversation" if by_row else "it is read as one dialogue"
        log.warn(f"no id column, so {reading}. If there is one, name it with {log.option('id_column')}.")
    keys = {key: f"turn.{key}" if key in log.columns else key for key in ("speaker", "text", "time")}

    def entries() -> Iterator[Entry]:
        for entry, dialogue_id in conversations:
            dialogue_id = (id_of(entry.row.get(own_id)) if by_row else dialogue_id) or entry.place
            ids = {"dialogue_id": dialogue_id} if by_row else {}
            for said, owns_row in list(parts_of(entry.row)) or [({"speaker": "", "text": ""}, False)]:
                cells = {keys[key]: value for key, value in said.items()}
                row = ids | entry.row | cells
                yield Entry(row, entry.place, dialogue_id, row if owns_row else cells)

    layout = replace(log.layout, text_column=keys["text"], speaker_column=keys["speaker"])
    log.refill(Replay(entries), title, layout)
    log.is_nested, log.split_columns = False, {*columns, *filter(None, [conversations.column, own_id])}
