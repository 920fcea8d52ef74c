"""Reads a `-slots` config of a built dataset back as dialogues, each with the services that it is about."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from toda_hf.corpora.card import is_built_dataset, read_header
from toda_hf.corpora.corpus import SLOTS
from toda_hf.corpora.services import SCHEMAS_FILE, Service, read_services
from toda_hf.data.errors import TodaError, first_line
from toda_hf.data.labels import SYSTEM

__all__ = ["DescribedDialogue", "DescribedTurn", "Service", "read_described"]


@dataclass(frozen=True, slots=True)
class DescribedTurn:
    """A turn whose slots are named by `Service.keys`.

    Attributes:
        speaker: `user` or `system`.
        text: What was said.
        state: After a user's turn, the whole state so far over all services. Each slot has every wording
            that the corpus accepts for its value. It is None for the system, and where nobody labelled it.
        offered: In a system's turn, the first value of each slot that it offers, informs of or reads back.
        services: The names of the services that the turn is about.
    """

    speaker: str
    text: str
    state: dict[str, tuple[str, ...]] | None
    offered: dict[str, str]
    services: tuple[str, ...]


@dataclass(frozen=True)
class DescribedDialogue:
    """A dialogue, with its services in the order in which they come up."""

    id: str
    services: tuple[Service, ...]
    turns: tuple[DescribedTurn, ...]


def read_described(data: str, config: str, split: str) -> list[DescribedDialogue]:
    """Return the dialogues of one split of a `-slots` config, in the built dataset at `data`."""
    files = _files(Path(data), config, split)
    try:
        services = read_services(files[0].with_name(SCHEMAS_FILE))
        table = pq.read_table(files)
        dialogues = []
        rows = zip(table["dialogue_id"].to_pylist(), _turns(table), strict=True)
        for id_, own in groupby(rows, itemgetter(0)):
            turns = tuple(turn for _, turn in own)
            names = dict.fromkeys(name for turn in turns for name in turn.services)
            dialogues.append(DescribedDialogue(id_, tuple(services[name] for name in names), turns))
    except (OSError, ValueError, LookupError, TypeError) as error:
        raise TodaError(
            f"{config} in {data} is damaged: {first_line(error)}. "
            f"Remove {files[0].parent}, and run `toda build --corpus {config} --out {data}`."
        ) from error
    return dialogues


def _files(folder: Path, config: str, split: str) -> list[Path]:
    if not config.endswith(f"-{SLOTS}"):
        raise TodaError(f"The slots of {config} have no descriptions. Name a config that ends in -{SLOTS}.")
    entries = read_header(folder).get("configs", []) if is_built_dataset(folder) else []
    entry = next((entry for entry in entries if entry["config_name"] == config), None)
    if entry is None:
        raise TodaError(f"{folder} has no {config}. Run `toda build --corpus {config} --out {folder}`.")
    splits = {files["split"]: files["path"] for files in entry["data_files"]}
    if split not in splits:
        raise TodaError(f"{config} in {folder} has no split {split!r}. Choose from {', '.join(splits)}.")
    return [folder / name for name in splits[split]]


def _turns(table: pa.Table) -> Iterator[DescribedTurn]:
    plain = (table[name].to_pylist() for name in ("speaker", "text", "services"))
    for speaker, text, services, state, values in zip(
        *plain, _by_slot(table["state"]), _by_slot(table["values"]), strict=True
    ):
        offered = {slot: own[0] for slot, own in values.items()} if values and speaker == SYSTEM else {}
        yield DescribedTurn(speaker, text, state, offered, tuple(services))


def _by_slot(column: pa.ChunkedArray) -> Iterator[dict[str, tuple[str, ...]] | None]:
    """Yield the values of each slot, for each row of a column of `{slot, value}` lists."""
    pairs = zip(*map(_shared_strings, pc.list_flatten(column).flatten()), strict=True)
    for length in pc.list_value_length(column).to_pylist():
        values: dict[str, tuple[str, ...]] = {}
        for slot, value in islice(pairs, length or 0):
            values[slot] = (*values.get(slot, ()), value)
        yield None if length is None else values


def _shared_strings(column: pa.ChunkedArray) -> list[str]:
    # States repeat from turn to turn, so one object for each string saves most of the time and memory.
    encoded = column.combine_chunks().dictionary_encode()
    return encoded.dictionary.to_numpy(zero_copy_only=False)[encoded.indices.to_numpy()].tolist()
