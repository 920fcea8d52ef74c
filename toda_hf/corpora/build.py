"""Builds corpora into the dataset: Parquet files for every config, and the card that lists them."""

import logging
from collections.abc import Sequence
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from toda_hf.corpora import CORPORA
from toda_hf.corpora.built import BuiltCorpus
from toda_hf.corpora.card import (
    AUGMENTED_KEY,
    SOURCES_KEY,
    is_built_dataset,
    read_built,
    read_header,
    render_card,
)
from toda_hf.corpora.columns import AS_READ, ROWS_PER_GROUP, rows_of, write_known_values, write_split
from toda_hf.corpora.corpus import SLOTS, SPLITS, STATES, TEXT, Corpus
from toda_hf.corpora.folder import Update, updating
from toda_hf.corpora.raw import RawData, UnavailableError
from toda_hf.corpora.services import Service, write_services
from toda_hf.data.errors import TodaError, did_you_mean

logger = logging.getLogger(__name__)

GROUPS = [group for corpus in CORPORA.values() for group in corpus.groups]
NAMES = list(dict.fromkeys([*CORPORA, *GROUPS]))


def build_dataset(
    raw: Path, out: Path, names: Sequence[str] = (), download: bool = True
) -> list[BuiltCorpus]:
    """Add corpora to the dataset in `out`, and return all that it then holds.

    A corpus that the dataset already has is built anew. Its other corpora stay, as do the user's own files
    and edits to the card.

    Args:
        raw: The folder of the publishers' files.
        out: The dataset's folder, which need not exist.
        names: The corpora or groups to build, or nothing for all. Only a named corpus must be available.
        download: Whether to download what `raw` lacks.
    """
    for name in names:
        if name not in NAMES:
            raise TodaError(
                f"No corpus is named {name!r}.{did_you_mean(name, NAMES)} Choose from {', '.join(NAMES)}."
            )
    if is_built_dataset(out) and AUGMENTED_KEY in read_header(out):
        raise TodaError(f"{out} is an augmented dataset, which would be overwritten. Choose another --out.")

    with updating(out) as update:
        parts = {}
        for corpus in CORPORA.values():
            if names and {corpus.name, *corpus.groups}.isdisjoint(names):
                continue
            logger.info("Reading %s", corpus.title)
            try:
                parts[corpus.name] = _build_corpus(corpus, RawData(raw, download), update)
            except UnavailableError as error:
                if corpus.name in names:
                    raise
                logger.warning("Skipping %s. %s", corpus.title, error)
        if not parts:
            raise TodaError(f"No corpus could be had. Put at least one under {raw}, as the warnings say.")
        if is_built_dataset(out):
            parts |= {part.corpus.name: part for part in read_built(out, but=parts)}
        built = [parts[name] for name in CORPORA if name in parts]
        _withhold_test_text(built, update)
        files = [name for part in built for name in part.files]
        card = render_card(update.locate, built)
        update.commit(card, files, lambda: render_card(out.joinpath, read_built(out)))
    return built


def _build_corpus(corpus: Corpus, raw: RawData, update: Update) -> BuiltCorpus:
    (tables, services), stage = _read_splits(corpus, raw), update.stage
    _check_no_source_is_lost(corpus, raw, update.out)
    original_names = sorted(
        {name for table in tables.values() for names in table["original"].to_pylist() for name in names or ()}
    )
    built = BuiltCorpus(corpus, raw.used)
    for split, table in tables.items():
        for schema in corpus.schemas:
            if schema != TEXT or split == "train":
                write_split(table, schema, original_names, stage / built.file(schema, split))
        built.count(split, stage / built.file(corpus.schemas[0], split))
    if STATES in corpus.schemas:
        write_known_values(built.known_values, stage / built.known_values_file)
    if SLOTS in corpus.schemas:
        write_services(services, built.services.get("train", ()), stage / built.schemas_file)
    return built


def _check_no_source_is_lost(corpus: Corpus, raw: RawData, out: Path) -> None:
    """Refuse to replace a corpus that is drawn from several publishers with a copy that lacks one of them."""
    earlier = read_header(out).get(SOURCES_KEY, {}).get(corpus.name, []) if is_built_dataset(out) else []
    gone = {source["folder"] for source in earlier} - {source.folder for source in raw.used}
    if lost := [publisher.title for publisher in corpus.publishers if publisher.name in gone]:
        raise UnavailableError(
            f"{out} has {corpus.name} with {', '.join(lost)}, which this build would lose. "
            f"Put those under {raw.root}, or choose another --out."
        )


def _withhold_test_text(built: list[BuiltCorpus], update: Update) -> None:
    """Remove the lone utterances that any test split also has, whichever of the two was built first.

    DialoGLUE's spans of DSTC8, for one, are cut from SGD.
    """
    lone = [part for part in built if part.corpus.schemas == (TEXT,) and part.turns["train"]]
    if not lone:
        return
    tests = [part.file(part.corpus.schemas[0], "test") for part in built if part.turns["test"]]
    held_out = {text for name in tests for text in _letters(pq.read_table(update.locate(name)))}
    for part in lone:
        name = part.file(TEXT, "train")
        table = pq.read_table(update.locate(name))
        kept = table.filter([text not in held_out for text in _letters(table)])
        if kept.num_rows < table.num_rows:
            part.withheld += table.num_rows - kept.num_rows
            write_split(kept, TEXT, (), update.stage / name)
            part.count("train", update.stage / name)


def _letters(table: pa.Table) -> list[str]:
    return ["".join(filter(str.isalnum, text.casefold())) for text in table["text"].to_pylist()]


def _read_splits(corpus: Corpus, raw: RawData) -> tuple[dict[str, pa.Table], list[Service]]:
    """Return the rows of each split that has any, and the services that the dialogues use."""
    services: dict[str, Service] = {}
    batches: dict[str, list[pa.RecordBatch]] = {split: [] for split in SPLITS}
    pending: dict[str, list[dict[str, object]]] = {split: [] for split in SPLITS}
    seen = set()
    for dialogue in corpus.read(raw):
        if dialogue.id in seen:
            raise TodaError(
                f"{corpus.title} has dialogue {dialogue.id} twice. Keep one copy of it under {raw.root}."
            )
        seen.add(dialogue.id)
        services |= {service.name: service for service in dialogue.services}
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
    return {split: table for split, table in tables.items() if table.num_rows}, list(services.values())
