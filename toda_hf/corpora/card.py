"""Writes and reads the dataset's card, whose header tells `load_dataset` which files make each config."""

import hashlib
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any, NotRequired, TypedDict

import pyarrow as pa
import pyarrow.parquet as pq
import yaml
from huggingface_hub import DatasetCard, DatasetCardData
from jinja2 import Environment, FileSystemLoader

from toda_hf.corpora import CORPORA
from toda_hf.corpora.built import BuiltCorpus
from toda_hf.corpora.corpus import SLOTS, SPLITS, STATES, TEXT
from toda_hf.corpora.raw import Download
from toda_hf.data.errors import TodaError, first_line
from toda_hf.data.labels import ACTS, OUTCOME_DEFINITIONS, SIGNAL_DEFINITIONS, SPEAKERS, may_perform

CARD = "README.md"
FORMAT_VERSION = 1
FORMAT_KEY = "toda_format_version"
PARTIAL_KEY = "toda_partial_copies"
SOURCES_KEY = "toda_sources"
WITHHELD_KEY = "toda_withheld"
AUGMENTED_KEY = "toda_augmented"
TEXT_CONFIG = "dialoglue-text"

Header = dict[str, Any]  # YAML that the user may have edited
Locate = Callable[[str], Path]  # finds a file by its path within the dataset


class SplitFiles(TypedDict):
    """The files of one split of a config."""

    split: str
    path: list[str]


class ConfigEntry(TypedDict):
    """A config as the card's header lists it."""

    config_name: str
    description: str
    data_files: list[SplitFiles]
    default: NotRequired[bool]


def is_built_dataset(folder: Path) -> bool:
    """Return whether `toda build` or `toda augment` wrote the folder's card."""
    card = folder / CARD
    return card.is_file() and f"\n{FORMAT_KEY}:".encode() in card.read_bytes()


def parse_header(card: str) -> Header:
    """Return the YAML at the top of a card's text."""
    return DatasetCard(card).data.to_dict()


def read_header(folder: Path) -> Header:
    """Return the header of a dataset's card, or raise a `TodaError` if this release cannot use it."""
    try:
        header = parse_header((folder / CARD).read_text(encoding="utf-8-sig"))
    except (ValueError, yaml.YAMLError) as error:
        raise TodaError(
            f"The card of {folder} is damaged: {first_line(error)}. Mend it, or build in a new folder."
        ) from error
    if header.get(FORMAT_KEY, 0) > FORMAT_VERSION:
        raise TodaError(f"{folder} was built by a newer release of toda. Upgrade toda to use it.")
    return header


def listed_files(config: Mapping[str, object]) -> list[str]:
    """Return the files of a config in toda's form, and none for the shorter forms that a user may add."""
    splits = config.get("data_files")
    paths = [own.get("path") for own in splits if isinstance(own, dict)] if isinstance(splits, list) else []
    return [path for own in paths if isinstance(own, list) for path in own]


def read_built(folder: Path, but: Collection[str] = ()) -> list[BuiltCorpus]:
    """Return the corpora that a built dataset holds, counted from its files, but for those named."""
    header = read_header(folder)
    try:
        listed = {path for config in header["configs"] for path in listed_files(config)}
        built = [
            BuiltCorpus(CORPORA[name], [Download(**source) for source in sources])
            for name, sources in header[SOURCES_KEY].items()
            if name not in but
        ]
    except (LookupError, TypeError, AttributeError) as error:
        raise TodaError(f"{folder} is damaged: {first_line(error)}. Build it in a new folder.") from error
    faults = {}
    for part in built:
        part.withheld = header.get(WITHHELD_KEY, {}).get(part.corpus.name, 0)
        try:
            for split in SPLITS:
                if (file := part.file(part.corpus.schemas[0], split)) in listed:
                    part.count(split, folder / file)
            for file in listed.intersection(part.files):
                pq.read_metadata(folder / file)
        except (LookupError, OSError, pa.ArrowInvalid) as error:
            faults[part.corpus.name] = first_line(error)
    if faults:
        raise TodaError(
            f"{folder} is damaged: cannot read {next(iter(faults.values()))}. "
            f"Run `toda build --corpus {' '.join(faults)} --out {folder}`."
        )
    return built


def render_card(locate: Locate, built: list[BuiltCorpus], left_out: Sequence[BuiltCorpus] = ()) -> str:
    """Return the text of the card for these corpora, header included."""
    aligned = [part for part in built if "universal" in part.corpus.schemas]
    texts = [part for part in built if TEXT in part.corpus.schemas and part.splits(TEXT)]
    configs = [_config(locate, "universal", "universal", aligned)] if aligned else []
    if aligned:
        configs[0]["default"] = True
    configs += [
        _config(locate, part.corpus.config(schema), schema, [part])
        for part in built
        for schema in part.corpus.schemas
        if schema != TEXT
    ]
    configs += [_config(locate, TEXT_CONFIG, TEXT, texts)] if texts else []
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
        built=built,
        aligned=aligned,
        peers=[part for part in built if part.corpus.schemas == ("original",)],
        tracked=[part for part in built if STATES in part.corpus.schemas],
        described=[part for part in built if SLOTS in part.corpus.schemas],
        support=[part for part in built if part.corpus.publishers],
        texts=texts,
        configs=[config["config_name"] for config in configs],
        left_out=left_out,
        splits=SPLITS,
        acts={speaker: [act for act in ACTS if may_perform(speaker, act)] for speaker in SPEAKERS},
        signals=SIGNAL_DEFINITIONS,
        outcomes=OUTCOME_DEFINITIONS,
    )
    return str(DatasetCard(text))


def _config(locate: Locate, name: str, schema: str, parts: list[BuiltCorpus]) -> ConfigEntry:
    files = {
        split: [part.file(schema, split) for part in parts if split in part.splits(schema)]
        for split in SPLITS
    }
    return config_entry(locate, name, files)


def config_entry(locate: Locate, name: str, files: Mapping[str, list[str]]) -> ConfigEntry:
    """Return the header's entry for a config with these files in each split."""
    return {
        "config_name": name,
        # datasets keys its cache on the card, not on the files: without this, a rebuild would load stale.
        "description": describe_build(map(locate, chain(*files.values()))),
        "data_files": [{"split": split, "path": paths} for split, paths in files.items() if paths],
    }


def describe_build(files: Iterable[Path]) -> str:
    """Return a short text that changes whenever the content of any of the files does."""
    digest = hashlib.sha256()
    for path in files:
        digest.update(path.read_bytes())
    return f"Build {digest.hexdigest()[:16]}"
