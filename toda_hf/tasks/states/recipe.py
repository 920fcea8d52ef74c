"""The keys of a recipe that trains a tracker."""

from typing import Annotated, Literal

from pydantic import Field

from toda_hf.training.recipe import Share, SupervisedRecipe

OFFER_DROPOUT = 0.5
OWN_DATA_VALUE_NOISE = 0.3


class TrackerRecipe(SupervisedRecipe):
    """A recipe for a tracker. docs/training.md explains its keys."""

    model: Literal["trippy", "mintl"]
    slot_heads: Literal["shared", "published"] = "shared"
    max_tokens: Annotated[int, Field(ge=0, le=512)] = 180
    closed_values: bool = False
    value_noise: Share | dict[str, Share] = 0.0
    offer_dropout: Share = OFFER_DROPOUT

    @property
    def allows_fp16(self) -> bool:
        return self.model != "mintl"
