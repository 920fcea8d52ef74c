"""Reads a built dataset back as dialogues whose labels are names."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from datasets import Dataset, DatasetDict, load_dataset

from toda_hf.corpora import CORPORA
from toda_hf.corpora.card import PARTIAL_KEY, read_header
from toda_hf.corpora.corpus import Source
from toda_hf.data.dialogue import Dialogue, Row
from toda_hf.data.errors import TodaError, first_line
from toda_hf.data.rows import dialogue_of, group_dialogues
from toda_hf.models.values import as_state


def load_config(data: str, config: str, column: str = "text") -> DatasetDict:
    """Load a config of a built dataset, which must have this column."""
    if not Path(data, "README.md").is_file():
        raise TodaError(
            f"{data} is not a built dataset. Run `toda build --out {data}`, or name another folder."
        )
    read_header(Path(data))
    try:
        splits = load_dataset(str(Path(data).resolve()), config)
    except (ValueError, FileNotFoundError) as error:
        raise TodaError(f"Could not load {config!r} from {data}: {first_line(error)}.") from error
    if not all(column in split.features for split in splits.values()):
        fitting = "-states" if column == "state" else "-universal or -original"
        raise TodaError(f"{config} has no {column!r} for this model. Name a config that ends in {fitting}.")
    return splits


def load_split(data: str, config: str, split: str, column: str = "text") -> Dataset:
    """Load one split of a config."""
    splits = load_config(data, config, column)
    if split not in splits:
        raise TodaError(f"{config} in {data} has no split {split!r}. Choose from {', '.join(splits)}.")
    return splits[split]


def partial_corpora(data: str) -> list[str]:
    """Return the corpora of which a built dataset has fewer dialogues than were published."""
    return read_header(Path(data)).get(PARTIAL_KEY, [])


def read_sources(data: str, corpora: Iterable[str]) -> dict[str, Source]:
    """Return how a model's card credits each of these corpora."""
    partial = partial_corpora(data)
    return {
        corpus.name: Source(
            corpus.title + " (a partial copy)" * (corpus.name in partial), corpus.terms, corpus.citation
        )
        for corpus in (CORPORA[name] for name in corpora if name in CORPORA)
    }


def label_names(split: Dataset, column: str = "labels") -> list[str]:
    """Return the names that a column's class ids stand for."""
    return list(split.features[column].feature.names)


def read_dialogues(split: Dataset) -> list[Dialogue]:
    """Return a split's dialogues, each with its `corpus` among its fields."""
    return list(map(dialogue_of, read_rows(split)))


def read_rows(split: Dataset) -> list[list[Row]]:
    """Return each dialogue's rows, with labels and signals by name, and a mapping as `state`."""
    names = {
        column: label_names(split, column) for column in ("labels", "signals") if column in split.features
    }
    turns = split.to_list()
    for turn in turns:
        for column, own in names.items():
            if turn[column] is not None:
                turn[column] = [own[index] for index in turn[column]]
        if turn.get("state") is not None:
            turn["state"] = as_state(turn["state"])
    return [dialogue["turns"] for dialogue in group_dialogues(turns)]


def annotated_acts(split: Dataset) -> dict[tuple[str, str], set[str]]:
    """Return the acts that each corpus labels for each speaker. Its turns say nothing of any other act."""
    names = label_names(split)
    columns = split.select_columns(["corpus", "speaker", "labels"]).to_dict()
    annotated: dict[tuple[str, str], set[str]] = defaultdict(set)
    for corpus, speaker, labels in zip(*columns.values(), strict=True):
        annotated[corpus, speaker].update(names[index] for index in labels or ())
    return dict(annotated)
