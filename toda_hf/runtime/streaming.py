"""Runs a model over logs a piece at a time, so that a log of any size needs little memory."""

from collections.abc import Callable, Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, closing, contextmanager
from functools import partial
from typing import TYPE_CHECKING, Generic, NamedTuple, Protocol, TypeVar

from tqdm import tqdm

from toda_hf.data.dialogue import Dialogue
from toda_hf.data.labels import USER
from toda_hf.logs.dialogues import LogDialogues
from toda_hf.logs.log import Log
from toda_hf.logs.store import Store, open_store

if TYPE_CHECKING:
    from toda_hf.runtime.processes import Processes

PIECE_TURNS = 2048

Item = TypeVar("Item")
Result = TypeVar("Result", bound=Mapping[str, object])  # what a model says of one turn


class DialogueAnnotator(Protocol[Result]):
    """A loaded model, such as a `Tagger` or a `Tracker`."""

    @property
    def speakers(self) -> list[str]: ...
    @property
    def reads(self) -> tuple[str, ...]: ...
    def annotate_dialogues(self, dialogues: Sequence[Dialogue]) -> list[list[Result]]: ...
    def preparing(self, dialogues: Sequence[Dialogue]) -> AbstractContextManager[object]: ...


class Annotated(NamedTuple, Generic[Result]):
    """A dialogue, with the number of the log that it came from and a result for each of its turns."""

    log: int
    dialogue: Dialogue
    results: list[Result]


Piece = list[Annotated[Result]]


@contextmanager
def annotating(
    logs: Sequence[Log],
    annotator: DialogueAnnotator[Result],
    default_speaker: str = USER,
    processes: "Processes | None" = None,
    only_turns: bool = False,
) -> Iterator[Iterator[Piece[Result]]]:
    """Read the logs, and give their dialogues in pieces, each of which is annotated when it is asked for."""
    with open_store() as store:
        waiting = [
            LogDialogues(log, store, number, annotator.speakers, annotator.reads, default_speaker, only_turns)
            for number, log in enumerate(logs)
        ]
        numbered = ((number, dialogue) for number, dialogues in enumerate(waiting) for dialogue in dialogues)
        to_do = _in_pieces(numbered, lambda own: len(own[1].entries))
        pieces = (
            processes.map(partial(_annotated, annotator), to_do) if processes else _ahead(annotator, to_do)
        )
        if processes and not processes.is_main:
            yield pieces
            return
        if logs and (check := getattr(annotator, "language_check", None)):
            check(store.sample_turns(), logs[0].in_python)
        with (
            closing(pieces),
            closing(_with_progress(pieces, sum(dialogues.turns for dialogues in waiting))) as shown,
        ):
            yield shown


def in_pieces(dialogues: Iterable[Dialogue]) -> Iterator[list[Dialogue]]:
    """Give the dialogues in lists that are large enough to annotate efficiently."""
    return _in_pieces(dialogues, lambda dialogue: len(dialogue.entries))


def _in_pieces(items: Iterable[Item], size_of: Callable[[Item], int]) -> Iterator[list[Item]]:
    piece, size = [], 0
    for item in items:
        piece.append(item)
        size += size_of(item)
        if size >= PIECE_TURNS:
            yield piece
            piece, size = [], 0
    if piece:
        yield piece


def _ahead(
    annotator: DialogueAnnotator[Result], pieces: Iterable[list[tuple[int, Dialogue]]]
) -> Generator[Piece[Result], None, None]:
    """Annotate the pieces. While the caller writes one, other threads start on the next."""
    ready = None
    for piece in pieces:
        with annotator.preparing([dialogue for _, dialogue in piece]):
            if ready:
                yield _annotated(annotator, ready)
        ready = piece
    if ready:
        yield _annotated(annotator, ready)


def _annotated(annotator: DialogueAnnotator[Result], piece: list[tuple[int, Dialogue]]) -> Piece[Result]:
    results = annotator.annotate_dialogues([dialogue for _, dialogue in piece])
    return [Annotated(log, dialogue, own) for (log, dialogue), own in zip(piece, results, strict=True)]


def _with_progress(pieces: Iterable[Piece[Result]], turns: int) -> Generator[Piece[Result], None, None]:
    with tqdm(total=turns, unit=" turns", delay=1, leave=False, disable=None) as bar:
        for piece in pieces:
            bar.update(sum(len(annotated.results) for annotated in piece))
            yield piece


class ResultsByRow(Generic[Result]):
    """Gives the results for an input row, annotating further pieces until that row's dialogue is done.

    Args:
        store: Keeps the results of interleaved dialogues until their rows are asked for.
        speaker: The only speaker whose turns keep their results, or None for all.
        asked_again: Whether a row may be asked for twice. If not, most results never need the store.
    """

    def __init__(
        self,
        pieces: Iterable[Piece[Result]],
        store: Store,
        speaker: str | None,
        columns: Iterable[str],
        asked_again: bool = True,
    ) -> None:
        self._pieces, self._store, self._speaker, self._columns = iter(pieces), store, speaker, list(columns)
        self._asked_again = asked_again
        self._settled = (-1, -1)  # the log and the row up to which all turns are annotated
        self._latest: dict[tuple[int, int], dict[str, object]] = {}  # of the last piece, and not in the store

    def __call__(self, log: int, row: int) -> Mapping[str, object]:
        while (log, row) > self._settled and (piece := next(self._pieces, None)):
            self._store.add_tags((*place, result) for place, result in self._latest.items())
            self._latest = {
                (number, turn.row): {column: result[column] for column in self._columns}
                for number, dialogue, results in piece
                for turn, result in zip(dialogue.turns, results, strict=True)
                if self._speaker in (None, turn.speaker)
            }
            self._settled = (piece[-1].log, min(entry.row for entry in piece[-1].dialogue.entries))
        take = self._latest.get if self._asked_again else self._latest.pop
        return take((log, row), None) or self._store.tag(log, row)
