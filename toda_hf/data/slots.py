"""A slot as a schema describes it, which is all that the schema-guided tracker knows of it."""

from dataclasses import dataclass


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


Schema = tuple[Slot, ...]
