"""The types by which a corpus describes itself to a build, and the ways to split it."""

import hashlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from toda_hf.corpora.alignment import CorpusTurn, Table
from toda_hf.corpora.raw import Download, RawData
from toda_hf.corpora.services import Service

SPLITS = ("train", "validation", "test")
SPLIT_SEED = 0
STATES, SLOTS, TEXT = "states", "slots", "text"
SUPPORT, MAPPED = "support", "support-mapped"
TRANSLATIONS, TRANSLATION = "translations", "translation"  # a schema, and its column in another language


@dataclass(frozen=True)
class CorpusDialogue:
    """A dialogue as a corpus's reader gives it, with the split that it belongs to."""

    id: str  # unique in its corpus
    split: str
    turns: list[CorpusTurn]
    source: str | None = None  # in a corpus that is drawn from several
    outcome: str | None = None
    services: tuple[Service, ...] = ()  # in a corpus whose slots have descriptions


@dataclass(frozen=True)
class Source:
    """The title, terms and citation by which a model's card credits its training data."""

    title: str
    terms: str
    citation: str = ""


@dataclass(frozen=True)
class Publisher:
    """One of the open corpora that a corpus of ours is drawn from."""

    title: str
    homepage: str
    terms: str
    citation: str
    download: Download
    no_download: str = ""  # why toda cannot download it, if it cannot

    @property
    def name(self) -> str:
        """The name of its raw folder, which is also the `source` of its rows."""
        return self.download.folder


@dataclass(frozen=True)
class Corpus:
    """All that a build needs to know of a corpus: its credits, its reader and its alignment table."""

    name: str
    title: str
    homepage: str
    terms: str
    citation: str
    published_dialogues: int
    read: Callable[[RawData], Iterator[CorpusDialogue]]
    table: Table | None  # None where its acts are not aligned to the universal ones
    original_label: Callable[[str], str] = str
    may_be_passed_on: bool = False  # only where its terms say so
    holds: tuple[str, ...] = ()  # the schemas that it has in place of "universal" and "original"
    groups: tuple[str, ...] = ()  # further names that `--corpus` builds it by
    publishers: Mapping[Publisher, int] = field(default_factory=dict)  # with the dialogues drawn from each

    @property
    def schemas(self) -> tuple[str, ...]:
        """The kinds of config that the corpus is written as. The first has all its splits."""
        return self.holds or (("original",) if self.table is None else ("universal", "original"))

    def config(self, schema: str) -> str:
        """Return the name of the corpus's config with this schema, which is also its folder under `data`."""
        return self.name if schema in (self.name, SLOTS) else f"{self.name}-{schema}"


def stable_split(id_: str, held_out: int = 4) -> str:
    """Return a split by the id alone, so that no dialogue moves as others are added.

    Validation and test each get `held_out` ids in a hundred.
    """
    place = int(hashlib.sha256(id_.encode()).hexdigest(), 16) % 100
    return "train" if place < 100 - 2 * held_out else "validation" if place < 100 - held_out else "test"


def seeded_share(ids: Iterable[str], share: float, purpose: str) -> set[str]:
    """Pick a share of the ids by hash, so that the choice is the same on every Python and in any order."""
    ranked = sorted(ids, key=lambda id_: hashlib.sha256(f"{SPLIT_SEED}/{purpose}/{id_}".encode()).digest())
    return set(ranked[: round(share * len(ranked))])


def assign_splits(ids: Iterable[str], test: set[str]) -> dict[str, str]:
    """Return each id's split, for a corpus without validation data. That takes a tenth of the rest."""
    ids = list(ids)
    validation = seeded_share(set(ids) - test, 0.1, "validation")
    return {id_: "test" if id_ in test else "validation" if id_ in validation else "train" for id_ in ids}
