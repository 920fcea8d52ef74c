"""What `toda tag` and `toda track` share: logs go through a model in pieces, and gain its columns."""

import io
import logging
import sys
from collections import deque
from collections.abc import Callable, Generator, Iterable
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Any

from toda_hf.data.labels import USER
from toda_hf.logs.dialogues import Dialogues, has_labels
from toda_hf.logs.formats.json_text import write_json_lines
from toda_hf.logs.layout import Layout
from toda_hf.logs.log import Log
from toda_hf.logs.reading import list_files, read_log
from toda_hf.logs.store import Turn, open_store
from toda_hf.logs.writing.annotated import TaggedLogs, check_free
from toda_hf.logs.writing.files import ENDINGS, NESTING, check_output
from toda_hf.runtime.streaming import Piece, TagsOnDemand, in_pieces, tag_piece

if TYPE_CHECKING:
    from toda_hf.runtime.processes import Processes

logger = logging.getLogger(__name__)


@dataclass
class Annotation:
    run: Callable[[list[Turn]], list[Turn]]
    speakers: list[str]
    shown: Callable[[Turn], str]  # on a terminal
    only_speaker: str | None = None
    reads_labels: bool = False
    arrow_types: dict[str, Any] = field(default_factory=dict)


@dataclass
class Output:
    path: Path | None
    columns: tuple[str, ...]
    nested: bool
    prefix: str
    verbatim: bool

    def read_logs(self, files: list[Path], layout: Layout) -> list[Log]:
        """Before the model is loaded, so that a mistake shows at once."""
        files = list_files(files)
        if self.path is not None:
            check_output(self.path, files, NESTING if self.nested else ENDINGS)
        logs = [read_log(path, layout) for path in files]
        for log in logs:
            check_free(log, self.columns, self.prefix)
        return logs

    def write(self, logs: list[Log], annotation: Annotation, processes: "Processes | None" = None) -> None:
        wanted = annotation.only_speaker
        with open_store() as store:
            waiting = [
                Dialogues(
                    log,
                    store,
                    number,
                    annotation.speakers,
                    annotation.reads_labels and has_labels(log),
                    wanted or USER,
                )
                for number, log in enumerate(logs)
            ]
            pieces = (processes.map if processes else map)(
                partial(tag_piece, annotation.run), in_pieces(waiting)
            )
            if processes and not processes.is_main:
                deque(pieces, maxlen=0)
                return
            pieces = _with_progress(pieces, sum(dialogues.turns for dialogues in waiting))
            tags = TagsOnDemand(pieces, store, wanted, self.columns)
            result = TaggedLogs(logs, tags, self.columns, self.nested, self.prefix)
            if self.path is not None:
                result.write(self.path, self.verbatim, annotation.arrow_types)
                pieces.close()
                logger.info("Wrote %s rows to %s", f"{sum(map(len, logs)):,}", self.path)
            elif sys.stdout.isatty() and not self.nested:
                self._show(pieces, annotation, [log.name * (len(logs) > 1) for log in logs])
            else:
                if isinstance(sys.stdout, io.TextIOWrapper):
                    sys.stdout.reconfigure(encoding="utf-8")  # JSON Lines is UTF-8 in every locale
                write_json_lines(result, sys.stdout)

    def _show(self, pieces: Iterable[Piece], annotation: Annotation, titles: list[str]) -> None:
        from tqdm import tqdm

        from toda_hf.terminal import print_table

        for piece in pieces:
            for log, dialogues in groupby(piece, lambda dialogue: dialogue.log):
                sections = (
                    [
                        (turn["dialogue_id"], turn["speaker"], turn["text"], annotation.shown(turn))
                        for turn in turns
                        if annotation.only_speaker in (None, turn["speaker"])
                    ]
                    for _, turns in dialogues
                )
                with tqdm.external_write_mode():
                    print_table(["dialogue", "speaker", "text", self.columns[0]], sections, titles[log])


def _with_progress(pieces: Iterable[Piece], turns: int) -> Generator[Piece, None, None]:
    from tqdm import tqdm

    with tqdm(total=turns, unit=" turns", delay=1, leave=False, disable=None) as bar:
        for piece in pieces:
            bar.update(sum(len(dialogue.turns) for dialogue in piece))
            yield piece
