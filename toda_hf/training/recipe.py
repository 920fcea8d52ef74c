"""Recipes: YAML files that hold toda's own keys beside those of `transformers.TrainingArguments`."""

import dataclasses
from pathlib import Path
from typing import Annotated, Literal, get_type_hints

from pydantic import (
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    TypeAdapter,
    ValidationError,
    field_validator,
)
from transformers import TrainingArguments

from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.logs.layout import USUAL, Layout, make_layout
from toda_hf.training.keys import Keys

Augmentation = Literal["entity-replacement", "crop", "rotate", "sequential", "paraphrase", "translate"]
Share = Annotated[float, Field(ge=0, le=1)]
NULLS = ("", "~", "null", "None")
REFUSED_KEYS = {
    "hub_token": "a recipe is saved and shared, so it holds no token. Run `hf auth login`, or set HF_TOKEN",
    **dict.fromkeys(
        ("hub_strategy", "hub_always_push", "hub_revision"), "a run pushes once, at its end, to main. Drop it"
    ),
}


def _as_list(value: object) -> object:
    if isinstance(value, dict):
        return {key: [own] if isinstance(own, str) else own for key, own in value.items()}
    return [] if value is None else [value] if isinstance(value, str) else value


OneOrMore = BeforeValidator(_as_list)  # lets one name stand for a list of it
Names = Annotated[list[str], OneOrMore]


class Recipe(BaseModel):
    """The keys that every task reads. Each task's recipe adds its own; see docs/training.md."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    base_model: str = "sentence-transformers/all-MiniLM-L6-v2"
    encoder_dropout: Share | None = None
    freeze_embeddings: bool = True
    head_learning_rate: PositiveFloat = 2e-3

    data: str = "toda"
    layout: Layout = USUAL
    config: dict[str, PositiveFloat] = {}
    train_on_validation: bool = False
    max_eval_dialogues: PositiveInt = 200
    holdout: Annotated[float, Field(ge=0, le=0.5)] = 0.2

    training_arguments: Keys

    @field_validator("config", mode="before")
    @classmethod
    def _once_each(cls, value: object) -> object:
        names = [value] if isinstance(value, str) else value
        return dict.fromkeys(names, 1) if isinstance(names, list) and all(map(_is_text, names)) else value

    @field_validator("layout", mode="before")
    @classmethod
    def _as_layout(cls, value: object) -> object:
        return make_layout(value) if isinstance(value, dict) else value

    @classmethod
    def own_keys(cls) -> set[str]:
        """Return the keys that are toda's own, and not those of `TrainingArguments`."""
        return set(cls.model_fields) - {"training_arguments"}

    @classmethod
    def is_default(cls, key: str, value: object) -> bool:
        """Return whether this kind of recipe has the key, and would have this value without it."""
        if key not in cls.model_fields:
            return False
        field = cls.model_fields[key]
        try:
            return TypeAdapter(field.rebuild_annotation()).validate_python(value) == field.default
        except ValidationError:
            return False

    @property
    def data_seed(self) -> int:
        """The seed that chooses, orders and changes the examples."""
        given = self.training_arguments
        return (
            given.get("seed", TrainingArguments.seed)
            if given.get("data_seed") is None
            else given["data_seed"]
        )

    @property
    def allows_fp16(self) -> bool:
        """Whether the model can train in fp16. T5 cannot: its values overflow, and the loss is NaN."""
        return True

    @property
    def output_dir(self) -> Path:
        """The folder that the run writes."""
        return Path(self.training_arguments["output_dir"])

    @property
    def hub_repo(self) -> str | None:
        """The repository on the Hub that the trained model is pushed to, if any."""
        given = self.training_arguments
        return (
            (given.get("hub_model_id") or self.output_dir.resolve().name)
            if given.get("push_to_hub")
            else None
        )

    def as_keys(self) -> Keys:
        """Return the recipe as a file would hold it, defaults included."""
        keys = self.model_dump(mode="json")
        keys["layout"] = self.model_dump(mode="json", exclude_defaults=True).get("layout", {})
        return keys.pop("training_arguments") | keys


class SupervisedRecipe(Recipe):
    """The keys of the tasks that learn from labelled turns."""

    max_turn_tokens: Annotated[int, Field(ge=8, le=512)] = 128
    classifier_dropout: Share | None = None
    augment: Annotated[list[Augmentation], OneOrMore] = Field(default=[])
    augment_level: Annotated[float, Field(gt=0, le=1)] = 1.0
    augment_model: Annotated[list[str] | dict[Augmentation, list[str]], OneOrMore] = Field(default=[])


def without_nulls(keys: Keys) -> Keys:
    """Return the keys with None in place of each of YAML's spellings of nothing."""
    return {key: None if value in NULLS else value for key, value in keys.items()}


def checked_recipe(kind: type[Recipe], keys: Keys, places: dict[str, str]) -> Recipe:
    """Return the keys as a recipe of this kind. `places` says where each came from, for messages."""
    own = kind.own_keys()
    if keys.get("output_dir") is None:
        raise TodaError("output_dir is empty. Name a folder for the model.")
    hints = get_type_hints(TrainingArguments)
    types = {field.name: hints[field.name] for field in dataclasses.fields(TrainingArguments) if field.init}
    arguments = {}
    for key, value in keys.items():
        if key in own:
            continue
        if key in REFUSED_KEYS:
            raise TodaError(f"{places[key]}: {REFUSED_KEYS[key]}.")
        if key not in types:
            raise TodaError(f"{places[key]}: no such key.{did_you_mean(key, [*own, *types])}")
        try:
            arguments[key] = TypeAdapter(types[key]).validate_python(value)
        except ValidationError as error:
            raise TodaError(f"{places[key]}: {error.errors()[0]['msg']}, not {value!r}.") from error
    try:
        return kind(**{key: keys[key] for key in own & set(keys)}, training_arguments=arguments)
    except ValidationError as error:
        problem = error.errors()[0]
        key = str(problem["loc"][0])
        raise TodaError(f"{places[key]}: {problem['msg']}, not {problem['input']!r}.") from error


def _is_text(value: object) -> bool:
    return isinstance(value, str)
