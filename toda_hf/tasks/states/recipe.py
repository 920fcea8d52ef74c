"""The keys of a recipe that trains a tracker."""

from typing import Annotated, Literal

from pydantic import Field

from toda_hf.training.recipe import Share, SupervisedRecipe


class TrackerRecipe(SupervisedRecipe):
    """A recipe for a tracker. docs/training.md explains its keys."""

    model: Literal["trippy", "mintl"]
    slot_heads: Literal["shared", "published"] = "shared"
    max_tokens: Annotated[int, Field(ge=0, le=512)] = 180
    closed_values: bool = False
    value_noise: Share | dict[str, Share] = 0.0
    offer_dropout: Share = 0.5
