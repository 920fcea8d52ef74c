"""What a built dataset holds of one corpus: its files, and the counts that the card shows."""

from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from toda_hf.corpora.columns import known_values
from toda_hf.corpora.corpus import SLOTS, SPLITS, STATES, TEXT, Corpus
from toda_hf.corpora.raw import Download
from toda_hf.corpora.services import SCHEMAS_FILE
from toda_hf.data.labels import ACTS, SIGNALS


@dataclass
class BuiltCorpus:
    """One corpus in a built dataset. The counts are empty until `count` has seen each split."""

    corpus: Corpus
    sources: list[Download]
    dialogues: Counter[str] = field(default_factory=Counter)  # by split
    turns: Counter[str] = field(default_factory=Counter)  # by split
    acts: Counter[tuple[str, str]] = field(default_factory=Counter)  # by speaker and act
    unlabelled: Counter[str] = field(default_factory=Counter)  # by speaker
    known_values: dict[str, list[str]] = field(default_factory=dict)
    services: dict[str, set[str]] = field(default_factory=dict)  # by split
    withheld: int = 0  # lone utterances that some test split also has
    signals: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    source_dialogues: Counter[str] = field(default_factory=Counter)
    source_turns: Counter[str] = field(default_factory=Counter)

    @property
    def title(self) -> str:
        """The corpus's title, with MultiWOZ's version, which depends on the files that were found."""
        versions = {"multiwoz21": " 2.1", "multiwoz23": " 2.3"}
        return self.corpus.title + ("" if self.corpus.holds else versions.get(self.sources[0].folder, ""))

    @property
    def is_partial(self) -> bool:
        """Whether it was built from fewer dialogues than a whole copy has."""
        if self.corpus.publishers:
            return any(self.source_dialogues[p.name] < size for p, size in self.corpus.publishers.items())
        return self.dialogues.total() + self.withheld < self.corpus.published_dialogues

    @property
    def files(self) -> list[str]:
        """The paths of all its files, relative to the dataset's folder."""
        schemas = self.corpus.schemas
        tables = [self.file(schema, split) for schema in schemas for split in self.splits(schema)]
        return (
            tables + [self.known_values_file] * (STATES in schemas) + [self.schemas_file] * (SLOTS in schemas)
        )

    @property
    def known_values_file(self) -> str:
        """The path of the file that lists each slot's values, for a corpus with states."""
        return f"data/{self.corpus.config(STATES)}/known_values.json"

    @property
    def schemas_file(self) -> str:
        """The path of the file that describes each service's slots, for a corpus that has one."""
        return f"data/{self.corpus.config(SLOTS)}/{SCHEMAS_FILE}"

    def splits(self, schema: str) -> list[str]:
        """Return the splits that have rows. Unlabelled text has only a training split."""
        return [split for split in SPLITS if self.turns[split] and (schema != TEXT or split == "train")]

    def file(self, schema: str, split: str) -> str:
        """Return the path of one split's Parquet file, relative to the dataset's folder."""
        return f"data/{self.corpus.config(schema)}/{split}.parquet"

    def count(self, split: str, path: Path) -> None:
        """Add up a split from its file of the corpus's first schema."""
        table = pq.read_table(path)
        self.dialogues[split] = len(table["dialogue_id"].unique())
        self.turns[split] = table.num_rows
        if STATES in self.corpus.schemas and split == "train":
            self.known_values = known_values(table)
        if SLOTS in self.corpus.schemas:
            self.services[split] = set(pc.list_flatten(table["services"]).unique().to_pylist())
        if self.corpus.publishers:
            firsts = table.filter(pc.equal(table["turn_id"], 0))
            self.outcomes.update(_values(firsts["outcome"]))
            self.source_dialogues.update(_values(firsts["source"]))
            self.source_turns.update(_values(table["source"]))
            self.signals.update(SIGNALS[id_] for id_ in pc.list_flatten(table["signals"]).to_pylist())
        if self.corpus.table is not None:
            for speaker, ids in zip(table["speaker"].to_pylist(), table["labels"].to_pylist(), strict=True):
                self.unlabelled[speaker] += ids is None
                self.acts.update((speaker, ACTS[id_]) for id_ in ids or ())


def _values(column: pa.ChunkedArray) -> list[str]:
    return column.drop_null().to_pylist()
