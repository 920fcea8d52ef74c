"""Alignment tables: rows that map a corpus's own acts to the universal ones."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from functools import cache

from toda_hf.data.errors import TodaError
from toda_hf.data.labels import ACTS, may_perform


@dataclass(frozen=True)
class Act:
    """An act as its corpus gives it: `name(slot=value, bare_slot)`."""

    name: str
    values: tuple[tuple[str, str], ...] = ()
    bare_slots: tuple[str, ...] = ()


@dataclass(frozen=True)
class CorpusTurn:
    """A turn as a corpus's reader gives it, with the corpus's own acts or its state."""

    speaker: str
    text: str
    acts: list[Act] | None  # None where nobody labelled the turn
    values: list[tuple[str, str]] = field(default_factory=list)
    is_first: bool = False
    state: dict[str, str] | None = None
    labels: list[str] | None = None  # in place of `acts`, where a corpus has our own acts and signals
    judged: frozenset[str] = frozenset()  # where only some of those are known: the ones that are
    also_worded: tuple[tuple[str, str], ...] = ()  # further wordings of the values in `state`
    services: tuple[str, ...] = ()  # the names of those that the turn is about
    translation: str | None = None


def values_of(acts: list[Act] | None) -> list[tuple[str, str]]:
    """Return the slots and values that the acts name, in order."""
    return [pair for act in acts or () for pair in act.values]


@dataclass(frozen=True)
class Row:
    """A row of a table in the thesis.

    `universal` and `original` are names separated by spaces; in `original`, `*` stands for any text.
    """

    universal: str
    original: str
    when: Callable[[Act, CorpusTurn], bool] = lambda act, turn: True


@dataclass(frozen=True)
class Table:
    """A corpus's alignment. Every row that matches an act applies, if the speaker may have its labels."""

    rows: list[Row]
    no_universal_label: str
    implied: Callable[[CorpusTurn], list[Act]] = lambda turn: []  # acts that the annotators left out

    def align(self, turn: CorpusTurn) -> list[str] | None:
        """Return the turn's universal acts in the schema's order, or None if nobody labelled it."""
        if turn.acts is None:
            return None
        labels: set[str] = set()
        for act in turn.acts + self.implied(turn):
            rows = [row for row in self.rows if _lists(row.original, act.name)]
            if not rows and not _lists(self.no_universal_label, act.name):
                raise TodaError(
                    f"the act {act.name!r} is not in the alignment table. "
                    "Check that the files are the publisher's, or give the act a row."
                )
            labels.update(label for row in rows if row.when(act, turn) for label in row.universal.split())
        return sorted((label for label in labels if may_perform(turn.speaker, label)), key=ACTS.index)


@cache
def _lists(patterns: str, name: str) -> bool:
    return any(fnmatchcase(name, pattern) for pattern in patterns.split())
