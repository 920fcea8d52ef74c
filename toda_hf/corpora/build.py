"""Builds the dataset: Parquet files for every config, and the card that lists them."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa

from toda_hf.corpora import CORPORA
from toda_hf.corpora.card import BuiltCorpus, check_dataset_folder, write_card
from toda_hf.corpora.columns import AS_READ, ROWS_PER_GROUP, rows_of, write_known_values, write_split
from toda_hf.corpora.corpus import SPLITS, STATES, TEXT, Corpus
from toda_hf.corpora.raw import RawData, UnavailableError
from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.outputs import staged_folder

logger = logging.getLogger(__name__)

GROUPS = [group for corpus in CORPORA.values() for group in corpus.groups]
NAMES = list(dict.fromkeys([*CORPORA, *GROUPS]))


def build_dataset(
    raw: Path, out: Path, names: Sequence[str] = (), download: bool = True
) -> list[BuiltCorpus]:
    """Build the named corpora, and what can be had of the named groups or, with no names, of all."""
    for name in names:
        if name not in NAMES:
            raise TodaError(
                f"No corpus is named {name!r}.{did_you_mean(name, NAMES)} Choose from {', '.join(NAMES)}."
            )
    check_dataset_folder(out)

    built = []
    test_texts: set[str] = set()
    with staged_folder(out) as stage:
        for corpus in CORPORA.values():
            if names and {corpus.name, *corpus.groups}.isdisjoint(names):
                continue
            logger.info("Reading %s", corpus.title)
            try:
                built.append(_build_corpus(corpus, RawData(raw, download), stage, test_texts))
            except UnavailableError as error:
                if corpus.name in names:
                    raise
                logger.warning("Skipping %s. %s", corpus.title, error)
        if not built:
            raise TodaError(f"No corpus could be had. Put at least one under {raw}, as the warnings say.")
        write_card(stage, built)
    return built


def _build_corpus(corpus: Corpus, raw: RawData, out: Path, test_texts: set[str]) -> BuiltCorpus:
    tables = _read_splits(corpus, raw)
    original_names = sorted(
        {name for table in tables.values() for names in table["original"].to_pylist() for name in names or ()}
    )
    built = BuiltCorpus(corpus, raw.used)
    if "test" in tables:
        test_texts.update(map(_letters, tables["test"]["text"].to_pylist()))
    if corpus.schemas == (TEXT,):  # DSTC8's spans are cut from SGD
        read = tables["train"]
        tables["train"] = read.filter([_letters(text) not in test_texts for text in read["text"].to_pylist()])
        built.withheld = read.num_rows - tables["train"].num_rows
    for split, table in tables.items():
        built.count(split, table)
    for schema in corpus.schemas:
        for split in built.splits(schema):
            write_split(tables[split], schema, original_names, out / built.file(schema, split))
    if STATES in corpus.schemas:
        write_known_values(built.known_values, out / built.known_values_file)
    return built


def _letters(text: str) -> str:
    return "".join(filter(str.isalnum, text.casefold()))


def _read_splits(corpus: Corpus, raw: RawData) -> dict[str, pa.Table]:
    batches: dict[str, list[pa.RecordBatch]] = {split: [] for split in SPLITS}
    pending: dict[str, list[dict[str, object]]] = {split: [] for split in SPLITS}
    seen = set()
    for dialogue in corpus.read(raw):
        if dialogue.id in seen:
            raise TodaError(
                f"{corpus.title} has dialogue {dialogue.id} twice. Keep one copy of it under {raw.root}."
            )
        seen.add(dialogue.id)
        rows = pending[dialogue.split]
        rows.extend(rows_of(corpus, dialogue))
        if len(rows) >= ROWS_PER_GROUP:
            batches[dialogue.split].append(pa.RecordBatch.from_pylist(rows, AS_READ))
            rows.clear()
    tables = {
        split: pa.Table.from_batches([*batches[split], pa.RecordBatch.from_pylist(pending[split], AS_READ)])
        for split in SPLITS
    }
    if not seen:
        raise TodaError(f"The files of {corpus.title} under {raw.root} hold no dialogue. Replace them.")
    return {split: table for split, table in tables.items() if table.num_rows}
