"""Reads a built dataset back as dialogues whose labels are names."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from datasets import Dataset, DatasetDict, load_dataset

from toda_hf.corpora import CORPORA
from toda_hf.corpora.card import PARTIAL_KEY, read_header
from toda_hf.corpora.corpus import Source
from toda_hf.data.errors import TodaError, first_line
from toda_hf.data.rows import group_dialogues
from toda_hf.models.values import as_state


def load_config(data: str, config: str, column: str = "text") -> DatasetDict:
    """Of a config that has this column."""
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
    splits = load_config(data, config, column)
    if split not in splits:
        raise TodaError(f"{config} in {data} has no split {split!r}. Choose from {', '.join(splits)}.")
    return splits[split]


def partial_corpora(data: str) -> list[str]:
    return read_header(Path(data)).get(PARTIAL_KEY, [])


def read_sources(data: str, corpora: Iterable[str]) -> dict[str, Source]:
    partial = partial_corpora(data)
    return {
        corpus.name: Source(
            corpus.title + " (a partial copy)" * (corpus.name in partial), corpus.terms, corpus.citation
        )
        for corpus in (CORPORA[name] for name in corpora if name in CORPORA)
    }


def label_names(split: Dataset) -> list[str]:
    return list(split.features["labels"].feature.names)


def read_dialogues(split: Dataset) -> list[list[dict[str, Any]]]:
    """With names as `labels`, and a mapping as `state`."""
    names = label_names(split) if "labels" in split.features else []
    turns = split.to_list()
    for turn in turns:
        if turn.get("labels") is not None:
            turn["labels"] = [names[index] for index in turn["labels"]]
        if turn.get("state") is not None:
            turn["state"] = as_state(turn["state"])
    return [dialogue["turns"] for dialogue in group_dialogues(turns)]


def annotated_acts(split: Dataset) -> dict[tuple[str, str], set[str]]:
    """The acts that each corpus labels for each speaker. Of any other act, its turns say nothing."""
    names = label_names(split)
    columns = split.select_columns(["corpus", "speaker", "labels"]).to_dict()
    annotated: dict[tuple[str, str], set[str]] = defaultdict(set)
    for corpus, speaker, labels in zip(*columns.values(), strict=True):
        annotated[corpus, speaker].update(names[index] for index in labels or ())
    return dict(annotated)
