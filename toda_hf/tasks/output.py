"""What `toda tag` and `toda track` do with logs: give every row back, with a model's columns added."""

import logging
import sys
from collections import deque
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from toda_hf.data.labels import USER
from toda_hf.data.masking.masker import Masker
from toda_hf.logs.layout import Layout
from toda_hf.logs.log import Log
from toda_hf.logs.reading import list_files, read_logs
from toda_hf.logs.store import open_store
from toda_hf.logs.writing.annotated import AnnotatedLogs, check_free
from toda_hf.logs.writing.files import ENDINGS, IN_SEVERAL_PASSES, NESTING, check_output, print_json_lines
from toda_hf.runtime.streaming import Piece, Result, ResultsByRow, annotating
from toda_hf.tasks.annotator import Annotator

if TYPE_CHECKING:
    from toda_hf.runtime.processes import Processes

logger = logging.getLogger(__name__)

Memory = TypeVar("Memory")


@dataclass
class Output:
    """Where annotated logs go, and in what shape.

    Attributes:
        path: The file to write. Without one, a terminal gets a table and a pipe JSON Lines.
        nested: Keep a nested log in its own shape, in place of a row for each message.
        prefix: What the names of the added columns start with.
        verbatim: In CSV, leave alone what a spreadsheet would take for a formula.
        masker: What hides the personal data in the output. The model still reads the log as it is.
    """

    path: Path | None
    nested: bool
    prefix: str
    verbatim: bool
    masker: Masker | None = None

    def read_logs(
        self, files: list[Path], layout: Layout, columns: Sequence[str], other_inputs: Sequence[Path] = ()
    ) -> list[Log]:
        """Open the logs, and check that they can be written with these columns, before a model is loaded."""
        if self.path is not None:
            check_output(self.path, [*list_files(files), *other_inputs], NESTING if self.nested else ENDINGS)
        logs = read_logs(files, layout)
        for log in logs:
            check_free(log, columns, self.prefix)
        return logs

    def write(
        self,
        logs: list[Log],
        annotator: Annotator[Result, Memory],
        speaker: str | None = None,
        processes: "Processes | None" = None,
    ) -> None:
        """Annotate the logs, or only this speaker's turns in them, and write or print them."""
        for log in logs:  # some columns are known only once the model is loaded
            check_free(log, annotator.columns, self.prefix)
        with (
            annotating(
                logs, annotator, speaker or USER, processes, only_turns=not annotator.counts_tools
            ) as pieces,
            open_store() as store,
        ):
            if processes and not processes.is_main:
                deque(pieces, maxlen=0)
                return
            names = annotator.column_names({column for log in logs for column in log.columns}, self.prefix)
            asked_again = self.path is not None and self.path.suffix.lower() in IN_SEVERAL_PASSES
            results = ResultsByRow(pieces, store, speaker, names, asked_again)
            result = AnnotatedLogs(logs, results, names, self.nested, self.masker)
            if self.path is not None:
                result.write(self.path, self.verbatim, annotator.arrow_types)
            elif sys.stdout.isatty() and not self.nested:
                _show(pieces, annotator, speaker, [log.name * (len(logs) > 1) for log in logs], self.masker)
            else:
                print_json_lines(result)
        if self.path is not None:
            logger.info("Wrote %s rows to %s", f"{sum(map(len, logs)):,}", self.path)


def _show(
    pieces: Iterable[Piece[Result]],
    annotator: Annotator[Result, Memory],
    speaker: str | None,
    titles: list[str],
    masker: Masker | None,
) -> None:
    from tqdm import tqdm

    from toda_hf.terminal import print_table

    titles = masker.mask(titles, "file") if masker else titles
    for piece in pieces:
        if masker:
            piece = [own._replace(dialogue=masker.mask_dialogue(own.dialogue)) for own in piece]
        for log, dialogues in groupby(piece, lambda annotated: annotated.log):
            sections = (
                [
                    (dialogue.id, turn.speaker, turn.text, *annotator.summary(result))
                    for turn, result in zip(dialogue.turns, results, strict=True)
                    if speaker in (None, turn.speaker)
                ]
                for _, dialogue, results in dialogues
            )
            with tqdm.external_write_mode():
                print_table(["dialogue", "speaker", "text", *annotator.summary_header], sections, titles[log])
