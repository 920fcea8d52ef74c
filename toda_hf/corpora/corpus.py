"""What a corpus's module provides: dialogues in its own acts, a table that aligns them, and credits."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from toda_hf.corpora.alignment import Table, Turn
from toda_hf.corpora.raw import RawData

SPLITS = ("train", "validation", "test")
SPLIT_SEED = 0
STATES, TEXT = "states", "text"


@dataclass(frozen=True)
class Dialogue:
    id: str  # unique in its corpus
    split: str
    turns: list[Turn]


@dataclass(frozen=True)
class Source:
    """Training data, as a model's card credits it."""

    title: str
    terms: str
    citation: str = ""


@dataclass(frozen=True)
class Corpus:
    name: str
    title: str
    homepage: str
    terms: str
    citation: str
    published_dialogues: int
    read: Callable[[RawData], Iterator[Dialogue]]
    table: Table | None  # None where its acts are not aligned to the universal ones
    original_label: Callable[[str], str] = str
    may_be_passed_on: bool = False  # only where its terms say so
    holds: tuple[str, ...] = ()  # in place of acts: STATES, TEXT or both
    groups: tuple[str, ...] = ()  # further names that `--corpus` builds it by

    @property
    def schemas(self) -> tuple[str, ...]:
        return self.holds or (("original",) if self.table is None else ("universal", "original"))


def seeded_share(ids: Iterable[str], share: float, purpose: str) -> set[str]:
    """Pick a share of the ids by hash, so that the choice is the same on every Python and in any order."""
    ranked = sorted(ids, key=lambda id_: hashlib.sha256(f"{SPLIT_SEED}/{purpose}/{id_}".encode()).digest())
    return set(ranked[: round(share * len(ranked))])


def assign_splits(ids: Iterable[str], test: set[str]) -> dict[str, str]:
    """The split of each id, for a corpus with no validation split: a tenth of the rest becomes one."""
    ids = list(ids)
    validation = seeded_share(set(ids) - test, 0.1, "validation")
    return {id_: "test" if id_ in test else "validation" if id_ in validation else "train" for id_ in ids}
