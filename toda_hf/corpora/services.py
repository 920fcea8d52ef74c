"""A service whose slots have descriptions, and the file in which a built dataset keeps its services."""

import json
from collections.abc import Collection, Iterable
from dataclasses import asdict, dataclass, replace
from pathlib import Path

from toda_hf.data.slots import Schema, Slot

SCHEMAS_FILE = "schemas.json"


@dataclass(frozen=True)
class Service:
    """One task or API that a dialogue can be about.

    Attributes:
        name: What stands before the hyphen in the keys of a state.
        wordings: Its slots as first described, and then reworded. Each has the same slots in the same order,
            with the same values.
        is_in_training: Whether the training split has it. The build finds that out.
        complete: Whether a slot without a value proves that the user gave none.
    """

    name: str
    wordings: tuple[Schema, ...]
    is_in_training: bool = True
    complete: bool = True

    @property
    def keys(self) -> tuple[str, ...]:
        """The key of each of its slots in a state."""
        return tuple(f"{self.name}-{slot.name}" for slot in self.wordings[0])


def write_services(services: Iterable[Service], in_training: Collection[str], path: Path) -> None:
    """Write services as JSON, given the names of those that the training split has."""
    records = [asdict(replace(service, is_in_training=service.name in in_training)) for service in services]
    path.write_text(json.dumps(records, indent=1, ensure_ascii=False) + "\n", encoding="utf-8", newline="\n")


def read_services(path: Path) -> dict[str, Service]:
    """Return the services that `write_services` wrote, by name."""
    services = {}
    for record in json.loads(path.read_text(encoding="utf-8-sig")):
        wordings = tuple(
            tuple(Slot(**slot | {"values": tuple(slot["values"])}) for slot in wording)
            for wording in record["wordings"]
        )
        services[record["name"]] = Service(**record | {"wordings": wordings})
    return services
