"""The dataset card. Its header is what tells `load_dataset` the configs."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import yaml
from huggingface_hub import DatasetCard, DatasetCardData
from jinja2 import Environment, FileSystemLoader

from toda_hf.corpora import CORPORA
from toda_hf.corpora.columns import known_values
from toda_hf.corpora.corpus import SPLITS, STATES, TEXT, Corpus
from toda_hf.corpora.raw import Download
from toda_hf.data.errors import TodaError, first_line
from toda_hf.data.labels import ACTS, OUTCOME_DEFINITIONS, SIGNAL_DEFINITIONS, SIGNALS, SPEAKERS, may_perform

FORMAT_VERSION = 1
FORMAT_KEY = "toda_format_version"
PARTIAL_KEY = "toda_partial_copies"
SOURCES_KEY = "toda_sources"
WITHHELD_KEY = "toda_withheld"
AUGMENTED_KEY = "toda_augmented"
TEXT_CONFIG = "dialoglue-text"


@dataclass
class BuiltCorpus:
    """What a build holds of one corpus."""

    corpus: Corpus
    sources: list[Download]
    dialogues: Counter[str] = field(default_factory=Counter)  # by split
    turns: Counter[str] = field(default_factory=Counter)  # by split
    acts: Counter[tuple[str, str]] = field(default_factory=Counter)  # by speaker and act
    unlabelled: Counter[str] = field(default_factory=Counter)  # by speaker
    known_values: dict[str, list[str]] = field(default_factory=dict)
    withheld: int = 0  # lone utterances that some test split also has
    signals: Counter[str] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    source_dialogues: Counter[str] = field(default_factory=Counter)
    source_turns: Counter[str] = field(default_factory=Counter)

    @property
    def title(self) -> str:
        """The corpus's title, with the version where there is a choice."""
        versions = {"multiwoz21": " 2.1", "multiwoz23": " 2.3"}
        return self.corpus.title + ("" if self.corpus.holds else versions.get(self.sources[0].folder, ""))

    @property
    def is_partial(self) -> bool:
        if self.corpus.publishers:
            return any(self.source_dialogues[p.name] < size for p, size in self.corpus.publishers.items())
        return self.dialogues.total() + self.withheld < self.corpus.published_dialogues

    @property
    def files(self) -> list[str]:
        schemas = self.corpus.schemas
        tables = [self.file(schema, split) for schema in schemas for split in self.splits(schema)]
        return tables + [self.known_values_file] * (STATES in schemas)

    @property
    def known_values_file(self) -> str:
        return f"data/{self.corpus.name}-{STATES}/known_values.json"

    def splits(self, schema: str) -> list[str]:
        return [split for split in SPLITS if self.turns[split] and (schema != TEXT or split == "train")]

    def file(self, schema: str, split: str) -> str:
        return f"data/{self.corpus.config(schema)}/{split}.parquet"

    def count(self, split: str, table: pa.Table) -> None:
        self.dialogues[split] = len(table["dialogue_id"].unique())
        self.turns[split] = table.num_rows
        if STATES in self.corpus.schemas and split == "train":
            self.known_values = known_values(table)
        if self.corpus.publishers:
            firsts = table.filter(pc.equal(table["turn_id"], 0))
            self.outcomes.update(firsts["outcome"].to_pylist())
            self.source_dialogues.update(firsts["source"].to_pylist())
            self.source_turns.update(table["source"].to_pylist())
            self.signals.update(pc.list_flatten(table["signals"]).to_pylist())
        if self.corpus.holds:
            return
        for speaker, labels in zip(table["speaker"].to_pylist(), table["labels"].to_pylist(), strict=True):
            self.unlabelled[speaker] += labels is None
            self.acts.update((speaker, act) for act in labels or ())


def is_built_dataset(folder: Path) -> bool:
    card = folder / "README.md"
    return card.is_file() and f"\n{FORMAT_KEY}:".encode() in card.read_bytes()


def check_dataset_folder(out: Path) -> None:
    if out.is_file() or (
        any((out / entry).exists() for entry in ("README.md", "data")) and not is_built_dataset(out)
    ):
        raise TodaError(
            f"{out} is not a dataset that toda built, and would be overwritten. Choose another --out."
        )


def read_header(folder: Path) -> dict[str, Any]:
    try:
        header = DatasetCard.load(folder / "README.md").data.to_dict()
    except (ValueError, yaml.YAMLError) as error:
        raise TodaError(f"The card of {folder} is damaged: {first_line(error)}. Build it again.") from error
    if header.get(FORMAT_KEY, 0) > FORMAT_VERSION:
        raise TodaError(f"{folder} was built by a newer release of toda. Upgrade toda to use it.")
    return header


def read_built(folder: Path) -> list[BuiltCorpus]:
    """What a built dataset holds, counted from its files."""
    header = read_header(folder)
    try:
        listed = {path for c in header["configs"] for files in c["data_files"] for path in files["path"]}
        built = [
            BuiltCorpus(CORPORA[name], [Download(**source) for source in sources])
            for name, sources in header[SOURCES_KEY].items()
        ]
        for part in built:
            part.withheld = header.get(WITHHELD_KEY, {}).get(part.corpus.name, 0)
            for split in SPLITS:
                if (file := part.file(part.corpus.schemas[0], split)) in listed:
                    part.count(split, _named_acts(folder / file, part.corpus))
        for file in listed:
            pq.read_metadata(folder / file)
    except (KeyError, TypeError, OSError, pa.ArrowInvalid) as error:
        raise TodaError(f"{folder} is damaged: {first_line(error)}. Build it again.") from error
    return built


def _named_acts(file: Path, corpus: Corpus) -> pa.Table:
    if corpus.publishers:
        table = pq.read_table(file)
        signals = [[SIGNALS[id_] for id_ in ids or ()] for ids in table["signals"].to_pylist()]
        return table.drop_columns("signals").append_column("signals", [signals])
    if corpus.holds:
        return pq.read_table(file)
    table = pq.read_table(file, columns=["dialogue_id", "speaker", "labels"])
    acts = [
        None if ids is None or corpus.table is None else [ACTS[id_] for id_ in ids]
        for ids in table["labels"].to_pylist()
    ]
    return table.drop_columns("labels").append_column("labels", [acts])


def write_card(
    folder: Path, built: list[BuiltCorpus], left_out: Sequence[BuiltCorpus] = (), path: Path | None = None
) -> None:
    """Describe the `built` corpora of the folder, in its README.md or at `path`."""
    aligned = [part for part in built if "universal" in part.corpus.schemas]
    configs = [_config(folder, "universal", "universal", aligned) | {"default": True}] if aligned else []
    configs += [
        _config(folder, part.corpus.config(schema), schema, [part])
        for part in built
        for schema in part.corpus.schemas
        if schema != TEXT
    ]
    texts = [part for part in built if TEXT in part.corpus.schemas and part.splits(TEXT)]
    configs += [_config(folder, TEXT_CONFIG, TEXT, texts)] if texts else []
    header = DatasetCardData(
        pretty_name="TODA: task-oriented dialogue acts",
        language=["en"],
        license="other",
        task_categories=["text-classification"],
        task_ids=["multi-label-classification"],
        tags=["dialogue-acts", "task-oriented-dialogue"],
        configs=configs,
    )
    header[FORMAT_KEY] = FORMAT_VERSION
    header[PARTIAL_KEY] = [part.corpus.name for part in built if part.is_partial]
    header[WITHHELD_KEY] = {part.corpus.name: part.withheld for part in built if part.withheld}
    header[SOURCES_KEY] = {part.corpus.name: [asdict(source) for source in part.sources] for part in built}
    templates = Environment(loader=FileSystemLoader(Path(__file__).parent))
    text = templates.get_template("card.md.jinja").render(
        card_data=header.to_yaml(),
        support=[part for part in built if part.corpus.publishers],
        signals=SIGNAL_DEFINITIONS,
        outcomes=OUTCOME_DEFINITIONS,
        built=built,
        aligned=aligned,
        peers=[part for part in built if part.corpus.schemas == ("original",)],
        tracked=[part for part in built if STATES in part.corpus.schemas],
        texts=texts,
        configs=[config["config_name"] for config in configs],
        left_out=left_out,
        splits=SPLITS,
        acts={speaker: [act for act in ACTS if may_perform(speaker, act)] for speaker in SPEAKERS},
    )
    DatasetCard(text).save(path or folder / "README.md")


def _config(folder: Path, name: str, schema: str, parts: list[BuiltCorpus]) -> dict[str, Any]:
    files = {
        split: [part.file(schema, split) for part in parts if split in part.splits(schema)]
        for split in SPLITS
    }
    return config_entry(folder, name, files)


def config_entry(folder: Path, name: str, files: dict[str, list[str]]) -> dict[str, Any]:
    """A config as the card's header lists it, from the files of each split."""
    digest = hashlib.sha256()
    for path in chain(*files.values()):
        digest.update((folder / path).read_bytes())
    return {
        "config_name": name,
        # datasets keys its cache on the card, not on the files: without this, a rebuild would load stale.
        "description": f"Build {digest.hexdigest()[:16]}",
        "data_files": [{"split": split, "path": paths} for split, paths in files.items() if paths],
    }
