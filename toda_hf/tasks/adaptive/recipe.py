"""The keys of a recipe for adaptive pre-training."""

from typing import Annotated, Literal

from pydantic import Field

from toda_hf.training.recipe import Recipe

CORRUPTION = "span-corruption"  # T5's objective


class AdaptiveRecipe(Recipe):
    """A recipe that adapts a language model to dialogue. docs/training.md explains its keys."""

    objective: Literal["masked-tokens", "masked-spans", "span-corruption"] | None = None
    block_size: Annotated[int, Field(ge=8, le=512)] = 128

    @property
    def allows_fp16(self) -> bool:
        return self.objective != CORRUPTION
