"""Reads the model-written descriptions of the slots that their publishers leave undescribed."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from pathlib import Path

import yaml

from toda_hf.corpora.raw import Record
from toda_hf.corpora.services import Service
from toda_hf.data.slots import Schema, Slot


@cache
def described_services(corpus: str) -> dict[str, Service]:
    """Return a corpus's services by name, from `descriptions.yaml`."""
    corpora = yaml.safe_load(Path(__file__).with_name("descriptions.yaml").read_text(encoding="utf-8"))
    return {name: Service(name, tuple(_schemas(wordings))) for name, wordings in corpora[corpus].items()}


def described_slot(name: str, line: str, service: str) -> Slot:
    """Return the slot that a line describes as `description | value | value`."""
    description, *values = (part.strip() for part in line.split(" | "))
    return Slot(name, description, tuple(values), service)


def _schemas(wordings: list[Record]) -> Iterator[Schema]:
    first, *others = (
        [described_slot(name, line, wording["title"]) for name, line in wording["slots"].items()]
        for wording in wordings
    )
    for slots in (first, *others):
        yield tuple(replace(slot, values=own.values) for slot, own in zip(slots, first, strict=True))
