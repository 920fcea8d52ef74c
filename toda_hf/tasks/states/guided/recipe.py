"""The keys of a recipe that trains a schema-guided tracker."""

from typing import Any, Literal

from pydantic import PositiveInt, field_validator

from toda_hf.data.slots import as_fields
from toda_hf.tasks.states.slot_files import load_slots
from toda_hf.training.recipe import Recipe, Share


class GuidedRecipe(Recipe):
    """A recipe for a schema-guided tracker. docs/training.md explains its keys."""

    model: Literal["guided"] = "guided"
    slots: list[dict[str, Any]] | None = None
    keep_schema: bool = False
    closed_values: bool = False
    value_noise: Share = 0.0
    schema_noise: Share = 0.0
    list_noise: Share = 0.0
    other_talk: Share = 0.0
    quiet_turns: Share = 1.0
    max_service_turns: PositiveInt | None = None

    @field_validator("slots", mode="before")
    @classmethod
    def _as_fields(cls, value: object) -> object:
        """Keep the slots themselves and not their file's path, so that a saved recipe runs anywhere."""
        return None if value is None else as_fields(load_slots(value))
