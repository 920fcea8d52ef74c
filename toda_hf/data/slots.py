"""A slot as a schema describes it, which is all that the schema-guided tracker knows of it."""

from dataclasses import asdict, dataclass


@dataclass(frozen=True, slots=True)
class Slot:
    """One thing that a user can settle in a conversation.

    Attributes:
        name: Its key in a state.
        description: What it means, in words.
        values: The only values that it can take. If there are none, it takes the words that were typed.
        service: The name of the tool or the service that it belongs to, where a schema gives one.
    """

    name: str
    description: str = ""
    values: tuple[str, ...] = ()
    service: str = ""

    @property
    def bare_name(self) -> str:
        """Its name, without the service's before it."""
        return self.name.removeprefix(f"{self.service}-")


Schema = tuple[Slot, ...]


def as_fields(schema: Schema) -> list[dict[str, object]]:
    """Return a schema as a config or a recipe holds it, which `read_schema` reads back."""
    return [asdict(slot) | {"values": list(slot.values)} for slot in schema]
