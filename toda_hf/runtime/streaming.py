"""Tags logs a piece at a time, as their output asks for the tags."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from toda_hf.logs.dialogues import Dialogues
from toda_hf.logs.store import Store, Turn

PIECE_TURNS = 2048


class Dialogue(NamedTuple):
    log: int
    turns: list[Turn]


Piece = list[Dialogue]


def in_pieces(logs: Sequence[Dialogues]) -> Iterator[Piece]:
    """Whole dialogues, in the order of their first rows."""
    piece: Piece = []
    size = 0
    for number, dialogues in enumerate(logs):
        for turns in dialogues:
            piece.append(Dialogue(number, turns))
            size += len(turns)
            if size >= PIECE_TURNS:
                yield piece
                piece, size = [], 0
    if piece:
        yield piece


def tag_piece(tag: Callable[[list[Turn]], list[Turn]], piece: Piece) -> Piece:
    # By number, because two files may use one id for different dialogues.
    tagged = iter(tag([turn | {"dialogue_id": n} for n, (_, turns) in enumerate(piece) for turn in turns]))
    return [Dialogue(log, [next(tagged) | turn for turn in turns]) for log, turns in piece]


class TagsOnDemand:
    """Gives a row's tags, once it has drawn enough tagged pieces to be sure of them."""

    def __init__(
        self, pieces: Iterable[Piece], store: Store, speaker: str | None, columns: Sequence[str]
    ) -> None:
        self._columns = columns
        self._pieces, self._store, self._speaker = iter(pieces), store, speaker
        self._settled = (-1, -1)  # the log and the row up to which all turns are tagged

    def __call__(self, log: int, row: int) -> dict[str, Any]:
        while (log, row) > self._settled and (piece := next(self._pieces, None)):
            self._store.add_tags(
                (number, turn["row"], {column: turn[column] for column in self._columns})
                for number, turns in piece
                for turn in turns
                if self._speaker in (None, turn["speaker"])
            )
            self._settled = (piece[-1].log, min(turn["row"] for turn in piece[-1].turns))
        return self._store.tag(log, row)
