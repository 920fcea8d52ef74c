"""The keys of a recipe that trains a tagger."""

from typing import Literal

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt

from toda_hf.training.recipe import Names, Share, SupervisedRecipe


class TaggerRecipe(SupervisedRecipe):
    """A recipe for a tagger. docs/training.md explains its keys."""

    model: Literal["context", "bert", "udat"] | None = None
    head: Literal["auto", "filter", "add", "stable-add", "wide-add", "replace"] = "auto"
    single_label: bool | None = None
    word_vectors: str | None = None
    context_size: PositiveInt = 256
    thaw_embeddings_after: PositiveInt | None = None
    lone_turn_weight: Share = 0.0
    piece_characters: NonNegativeInt | None = None
    emoji: bool = False
    topic_encoder: str | None = None
    topic_weight: NonNegativeFloat = 0.05
    tune_thresholds: bool = False
    calibrate: bool = False
    signal_odds: PositiveFloat = 1.0
    outcome_temperature: PositiveFloat = 1.0
    batch_by: Literal["dialogue", "turn"] | None = None

    speakers: Names = Field(default=[])
    labels: Names = Field(default=[])
    mask_loss: bool = True
    ignore_acts: dict[str, list[str]] = Field(default={})
    rare_acts: Names = Field(default=[])
    rare_act_weight: NonNegativeFloat = 0.05
    chat_noise: Share = 0.0

    teacher: str | None = None
    teacher_weight: Share = 0.5
    vector_weight: NonNegativeFloat = 0.05
    unlabelled: dict[str, PositiveFloat] = Field(default={})
    rewording: Share = 0.0
    encoder_layers: PositiveInt | None = None
    encoder_width: PositiveInt | None = None
    frozen_layers: NonNegativeInt = 0
