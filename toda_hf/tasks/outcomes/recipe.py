"""The keys of a recipe for a model of a user's own outcome."""

from typing import Annotated

from pydantic import Field

from toda_hf.ready_models import BUNDLED
from toda_hf.training.recipe import Recipe


class OutcomeRecipe(Recipe):
    """A recipe that learns a label or a rating of whole conversations. docs/training.md explains its keys."""

    base_model: str = BUNDLED
    outcome_column: str | None = None
    group_column: str | None = None
    folds: Annotated[int, Field(ge=2, le=20)] = 5

    def unused_keys(self) -> list[str]:
        """Return the keys that were set although they only steer the training of a neural network."""
        used = {"base_model", "data", "layout", "outcome_column", "group_column", "folds"}
        given = self.model_dump(exclude_defaults=True, exclude={"training_arguments"})
        return sorted({*given, *self.training_arguments} - used - {"output_dir", "seed"})
