"""Recipes: YAML files that hold toda's own keys beside those of `transformers.TrainingArguments`."""

import dataclasses
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_type_hints

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    field_validator,
)
from transformers import TrainingArguments

from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.logs.layout import USUAL, Layout, make_layout
from toda_hf.training.keys import parse_flags, read_keys

Augmentation = Literal["entity-replacement", "crop", "rotate", "sequential", "paraphrase", "translate"]
Share = Annotated[float, Field(ge=0, le=1)]
NULLS = ("", "~", "null", "None")
REFUSED_KEYS = {
    "hub_token": "a recipe is saved and shared, so it holds no token. Run `hf auth login`, or set HF_TOKEN",
    **dict.fromkeys(
        ("hub_strategy", "hub_always_push", "hub_revision"), "a run pushes once, at its end, to main. Drop it"
    ),
}
TAGGER, TRACKER, ENCODER = "tagger", "tracker", "adapted model"
_SUPERVISED = "model max_turn_tokens classifier_dropout augment augment_level augment_model"
# The keys that only some kinds of run read.
KEYS_OF = {
    TAGGER: f"{_SUPERVISED} head single_label word_vectors context_size thaw_embeddings_after batch_by "
    "lone_turn_weight tune_thresholds speakers labels mask_loss ignore_acts rare_acts rare_act_weight "
    "chat_noise",
    TRACKER: f"{_SUPERVISED} slot_heads max_tokens closed_values value_noise offer_dropout",
    ENCODER: "objective block_size",
}


class Recipe(BaseModel):
    """toda's own keys; docs/training.md explains them."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    model: Literal["context", "bert", "udat", "trippy", "mintl"] | None = None
    objective: Literal["masked-tokens", "masked-spans", "span-corruption"] | None = None
    base_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    head: Literal["auto", "filter", "add", "stable-add", "replace"] = "auto"
    single_label: bool | None = None
    word_vectors: str | None = None
    context_size: PositiveInt = 256
    max_turn_tokens: Annotated[int, Field(ge=8, le=512)] = 128
    encoder_dropout: Share | None = None
    classifier_dropout: Share | None = None
    freeze_embeddings: bool = True
    thaw_embeddings_after: PositiveInt | None = None
    head_learning_rate: PositiveFloat = 2e-3
    lone_turn_weight: Share = 0.0
    tune_thresholds: bool = False
    batch_by: Literal["dialogue", "turn"] | None = None
    slot_heads: Literal["shared", "published"] = "shared"
    max_tokens: Annotated[int, Field(ge=0, le=512)] = 180
    closed_values: bool = False
    block_size: Annotated[int, Field(ge=8, le=512)] = 128

    data: str = "toda"
    layout: Layout = USUAL
    config: dict[str, PositiveFloat] = {}
    speakers: list[str] = []
    labels: list[str] = []
    train_on_validation: bool = False
    max_eval_dialogues: PositiveInt = 200
    holdout: Annotated[float, Field(ge=0, le=0.5)] = 0.2
    mask_loss: bool = True
    ignore_acts: dict[str, list[str]] = {}
    rare_acts: list[str] = []
    rare_act_weight: NonNegativeFloat = 0.05
    chat_noise: Share = 0.0
    value_noise: Share | dict[str, Share] = 0.0
    offer_dropout: Share = 0.5
    augment: list[Augmentation] = []
    augment_level: Annotated[float, Field(gt=0, le=1)] = 1.0
    augment_model: list[str] | dict[Augmentation, list[str]] = []

    training_arguments: dict[str, Any]

    @field_validator("config", mode="before")
    @classmethod
    def _once_each(cls, value: Any) -> Any:
        names = [value] if isinstance(value, str) else value
        return dict.fromkeys(names, 1) if isinstance(names, list) and all(map(_is_text, names)) else value

    @field_validator("layout", mode="before")
    @classmethod
    def _as_layout(cls, value: Any) -> Any:
        return make_layout(value) if isinstance(value, dict) else value

    @field_validator("speakers", "labels", "rare_acts", "augment", "augment_model", mode="before")
    @classmethod
    def _as_list(cls, value: Any) -> Any:
        if isinstance(value, dict):
            return {key: [own] if isinstance(own, str) else own for key, own in value.items()}
        return [] if value is None else [value] if isinstance(value, str) else value

    @property
    def kind(self) -> str:
        """What the run makes."""
        return ENCODER if self.objective else TRACKER if self.model in ("trippy", "mintl") else TAGGER

    @property
    def data_seed(self) -> int:
        given = self.training_arguments
        return (
            given.get("seed", TrainingArguments.seed)
            if given.get("data_seed") is None
            else given["data_seed"]
        )

    @property
    def output_dir(self) -> Path:
        return Path(self.training_arguments["output_dir"])

    @property
    def hub_repo(self) -> str | None:
        """Where the trained model goes, if anywhere."""
        given = self.training_arguments
        return (
            (given.get("hub_model_id") or self.output_dir.resolve().name)
            if given.get("push_to_hub")
            else None
        )

    @property
    def foreign_keys(self) -> set[str]:
        return set(" ".join(KEYS_OF.values()).split()) - set(KEYS_OF[self.kind].split())

    def as_keys(self) -> dict[str, Any]:
        """The recipe as a file would hold it, defaults included."""
        keys = self.model_dump(mode="json", exclude=self.foreign_keys)
        keys["layout"] = self.model_dump(mode="json", exclude_defaults=True).get("layout", {})
        return keys.pop("training_arguments") | keys


OWN_KEYS = set(Recipe.model_fields) - {"training_arguments"}


def read_recipe(path: Path, flags: Sequence[str] = ()) -> Recipe:
    """Read a recipe, with `--key value` flags in place of its own values."""
    keys, overrides = read_keys(path), parse_flags(flags)
    places = {key: f"{path}, {key}" for key in keys} | {key: f"--{key}" for key in overrides}
    if Path(str(overrides.get("data", ""))).is_file():
        keys.pop("config", None)  # a file has none
    return make_recipe({"output_dir": f"runs/{path.stem}"} | keys | overrides, places)


def make_recipe(keys: dict[str, Any], places: dict[str, str] | None = None) -> Recipe:
    """Check the keys. `places` says where each came from, for messages."""
    places = {key: key for key in keys} | (places or {})
    keys = {key: None if value in NULLS else value for key, value in keys.items()}
    if keys.get("output_dir") is None:
        raise TodaError("output_dir is empty. Name a folder for the model.")
    hints = get_type_hints(TrainingArguments)
    types = {field.name: hints[field.name] for field in dataclasses.fields(TrainingArguments) if field.init}
    arguments = {}
    for key, value in keys.items():
        if key in OWN_KEYS:
            continue
        if key in REFUSED_KEYS:
            raise TodaError(f"{places[key]}: {REFUSED_KEYS[key]}.")
        if key not in types:
            raise TodaError(f"{places[key]}: no such key.{did_you_mean(key, [*OWN_KEYS, *types])}")
        try:
            arguments[key] = TypeAdapter(types[key]).validate_python(value)
        except ValidationError as error:
            raise TodaError(f"{places[key]}: {error.errors()[0]['msg']}, not {value!r}.") from error
    try:
        recipe = Recipe(**{key: keys[key] for key in OWN_KEYS & set(keys)}, training_arguments=arguments)
    except ValidationError as error:
        problem = error.errors()[0]
        key = str(problem["loc"][0])
        raise TodaError(f"{places[key]}: {problem['msg']}, not {problem['input']!r}.") from error
    for key in sorted(recipe.foreign_keys & recipe.model_dump(exclude_defaults=True).keys()):
        raise TodaError(f"{places[key]}: this recipe trains {_a(recipe.kind)}, which has no use for it.")
    return recipe


def _a(noun: str) -> str:
    return f"an {noun}" if noun[0] in "aeiou" else f"a {noun}"


def _is_text(value: Any) -> bool:
    return isinstance(value, str)
