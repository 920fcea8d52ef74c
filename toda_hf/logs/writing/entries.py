"""Lays dialogues out as `toda read` shows them: a row for each turn or tool event."""

from collections.abc import Iterator

from toda_hf.data.dialogue import Dialogue, Row, Turn
from toda_hf.data.names import COLUMNS, NOTE_MARKS, plain, plain_set
from toda_hf.logs.detection.tool_rows import CHAT_COLUMNS
from toda_hf.logs.log import OF_CONVERSATION, READ_COLUMNS
from toda_hf.logs.moments import spelt

TOOL = "tool"
TOOL_COLUMNS = ("tool", "arguments", "failed")
# A field with one of these names would be taken for a part of each turn when the rows are read again.
TAKEN = {
    *plain_set(" ".join([*READ_COLUMNS, *TOOL_COLUMNS, *CHAT_COLUMNS, "source_file date day"])),
    *plain_set(" ".join(COLUMNS[part][0] for part in ("text", "speaker", "time", "labels", "state"))),
    *NOTE_MARKS,
}


def entry_rows(dialogue: Dialogue) -> Iterator[Row]:
    """Give a dialogue's rows. A tool event's text is its result, and it has three more cells."""
    fields = {OF_CONVERSATION * (plain(key) in TAKEN) + key: own for key, own in dialogue.fields.items()}
    for position, entry in enumerate(dialogue.entries):
        if isinstance(entry, Turn):
            speaker, text, of_tool = entry.speaker, entry.text, {}
        else:
            speaker, text = TOOL, entry.result or ""
            of_tool = dict(zip(TOOL_COLUMNS, (entry.name, entry.arguments, entry.failed), strict=True))
        cells = (dialogue.id, position, speaker, text, spelt(entry.time))
        yield dict(zip(READ_COLUMNS, cells, strict=True)) | of_tool | fields
