"""The command `toda read`, which shows the turns that toda finds in a log."""

import logging
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from textwrap import shorten

from toda_hf.cli.options import LogsArgument, MaskOption, TableOption, VerbatimOption, reads_logs
from toda_hf.data.dialogue import Dialogue, Row, Turn
from toda_hf.data.masking.masker import Masker
from toda_hf.logs.dialogues import LogDialogues
from toda_hf.logs.layout import USUAL, Layout
from toda_hf.logs.log import READ_COLUMNS, Log
from toda_hf.logs.masking import masker_of
from toda_hf.logs.moments import spelt
from toda_hf.logs.reading import list_files, read_logs
from toda_hf.logs.replay import Replay
from toda_hf.logs.store import open_store
from toda_hf.logs.writing.annotated import SOURCE_COLUMN
from toda_hf.logs.writing.entries import TOOL, entry_rows
from toda_hf.logs.writing.files import check_output, print_json_lines, write_rows

logger = logging.getLogger(__name__)

MAX_NAMED_LOGS = 20  # a folder may hold thousands
MAX_SHOWN_TOOL_CHARACTERS = 200


@reads_logs
def read(
    files: LogsArgument,
    out: TableOption = None,
    mask: MaskOption = False,
    verbatim: VerbatimOption = False,
    layout: Layout = USUAL,
) -> None:
    """Show what toda understands of a log: its turns and tool events in order, with times and fields.

    It loads no model. Without -o, it prints a table on a terminal, and JSON Lines into a pipe.
    """
    if out is not None:
        check_output(out, list_files(files))
    logs = read_logs(files, layout)
    with open_store() as store:
        read = [LogDialogues(log, store, number, as_written=not mask) for number, log in enumerate(logs)]
        for log, own in zip(logs[:MAX_NAMED_LOGS], read, strict=False):
            logger.info("%s: read as %s, with %s turn(s).", log.name, own.reading, f"{own.turns:,}")
        if len(logs) > MAX_NAMED_LOGS:
            logger.info("Read %s more logs.", f"{len(logs) - MAX_NAMED_LOGS:,}")
        masker = masker_of(logs) if mask else None
        dialogues = Replay(lambda: _masked(_apart(logs, read), masker))
        rows = Replay(lambda: _rows(dialogues))
        if out is not None:
            write_rows(rows, out, verbatim, leading=READ_COLUMNS)
            logger.info("Wrote %s", out)
        elif sys.stdout.isatty():
            _show(dialogue for _, dialogue in dialogues)
        else:
            print_json_lines(rows)


def _apart(logs: Sequence[Log], read: Sequence[LogDialogues]) -> Iterator[tuple[Row, Dialogue]]:
    """Give each dialogue with the cell that names its file, and with an id that no earlier file has."""
    if len(logs) == 1:
        yield from (({}, dialogue) for dialogue in read[0])
        return
    ids: set[str] = set()
    for log, dialogues in zip(logs, read, strict=True):
        for dialogue in dialogues:
            own = replace(dialogue, id=f"{log.name}: {dialogue.id}") if dialogue.id in ids else dialogue
            ids.add(dialogue.id)
            yield {SOURCE_COLUMN: log.name}, own


def _masked(
    dialogues: Iterable[tuple[Row, Dialogue]], masker: Masker | None
) -> Iterator[tuple[Row, Dialogue]]:
    for source, dialogue in dialogues:
        yield (masker.mask(source, ""), masker.mask_dialogue(dialogue)) if masker else (source, dialogue)


def _rows(dialogues: Iterable[tuple[Row, Dialogue]]) -> Iterator[Row]:
    return (row | source for source, dialogue in dialogues for row in entry_rows(dialogue))


def _show(dialogues: Iterable[Dialogue]) -> None:
    from toda_hf.terminal import print_table

    for dialogue in dialogues:
        rows = []
        for position, entry in enumerate(dialogue.entries):
            if isinstance(entry, Turn):
                speaker, text = entry.speaker, entry.text
            else:
                answer = f"{'failed' if entry.failed else 'gave'}: {entry.result}" * (
                    entry.result is not None
                )
                parts = (f"{entry.name}({entry.arguments})", answer)
                speaker, text = TOOL, " ".join(shorten(own, MAX_SHOWN_TOOL_CHARACTERS) for own in parts)
            rows.append((str(position), spelt(entry.time) or "", speaker, text))
        fields = "".join(f", {key}: {shorten(str(own), 60)}" for key, own in dialogue.fields.items())
        print_table(["turn", "time", "speaker", "text"], [rows], dialogue.id + fields)
