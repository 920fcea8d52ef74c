"""A saved model's settings, weights and tokenizer, read without transformers."""

import json
from pathlib import Path
from typing import Generic, Literal, TypeVar

import numpy as np
from pydantic import BaseModel, FiniteFloat, NonNegativeInt, PositiveInt, TypeAdapter, ValidationError
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from toda_hf.data.errors import TodaError, first_line
from toda_hf.models.checks import check_settings, damaged, not_finite

CONFIG, WEIGHTS, TOKENIZER = FILES = ("config.json", "model.safetensors", "tokenizer.json")
# A key of the weights' own metadata, which is lost when they are saved again, and so is never out of date.
RANGES = "toda_ranges"
_RANGES = TypeAdapter(dict[str, FiniteFloat])


class UnsupportedError(TodaError):
    """The model is of a kind that ONNX Runtime cannot run, though torch may."""

    def __init__(self, name: object, reason: str) -> None:
        super().__init__(
            f"Cannot run {name} in ONNX Runtime: {reason}. That takes a context model, a TODA-BERT or a "
            "guided tracker, over an encoder of BERT's architecture. Use the backend `torch`."
        )


class EncoderSettings(BaseModel):
    """The settings of an encoder that `Encoder` can write as a graph."""

    model_type: Literal["bert"]
    hidden_act: Literal["gelu"]
    is_decoder: Literal[False] = False
    hidden_size: PositiveInt
    num_hidden_layers: PositiveInt
    num_attention_heads: PositiveInt
    layer_norm_eps: float


class Settings(BaseModel):
    """What tagging needs of a `TaggerConfig`, under the same names."""

    model_type: Literal["toda-context", "toda-bert"]
    architectures: list[Literal["ContextTagger", "TodaBert"]] = []  # a subclass has code of its own
    encoder_config: EncoderSettings
    id2label: dict[int, str]
    speaker_labels: dict[str, list[str]]
    problem_type: str
    max_turn_tokens: PositiveInt
    threshold: float
    head: Literal["filter", "add", "stable-add", "wide-add", "replace", None] = None
    pretrained_labels: list[str] | None = None
    context_size: int = 0
    signals: list[str] = []
    speaker_signals: dict[str, list[str]] = {}
    outcomes: list[str] = []
    outcome_size: int = 0
    piece_characters: NonNegativeInt = 0
    reads_system_acts: Literal[False] = False

    @property
    def labels(self) -> list[str]:
        return [name for _, name in sorted(self.id2label.items())]

    @property
    def outputs(self) -> list[str]:
        return [*self.labels, *self.signals, *self.outcomes]

    @property
    def speakers(self) -> list[str]:
        return sorted(self.speaker_labels)

    @property
    def is_single_label(self) -> bool:
        return self.problem_type == "single_label_classification"

    @property
    def reads_context(self) -> bool:
        return self.model_type == "toda-context"


OwnSettings = TypeVar("OwnSettings", bound=BaseModel)


class SavedModel(Generic[OwnSettings]):
    """A model's folder or Hub repository. Indexing it by a weight's name gives that in full precision."""

    settings_class: type[OwnSettings]

    def __init__(self, name: str, revision: str | None = None) -> None:
        self.name = name
        try:
            self.folder = _folder(name, revision, [CONFIG])
            settings = json.loads((self.folder / CONFIG).read_bytes())
            check_settings(settings, name)
            self.settings = self.settings_class.model_validate(settings)
            self.folder = _folder(name, revision, list(FILES))
            self._weights = safe_open(self.folder / WEIGHTS, framework="numpy")
            self.ranges = _RANGES.validate_json((self._weights.metadata() or {}).get(RANGES, "{}"))
            self.tokenizer = Tokenizer.from_buffer((self.folder / TOKENIZER).read_bytes())
        except ValidationError as error:
            problem = error.errors()[0]
            key = ".".join(map(str, problem["loc"])) or CONFIG
            raise UnsupportedError(name, f"{key}: {problem['msg'].lower()}") from error
        except TodaError:
            raise
        except (OSError, ValueError, SafetensorError) as error:
            raise TodaError(f"Cannot load the model {name!r}: {first_line(error)}.") from error
        self._unread = set(self._weights.keys())
        self.tokenizer.no_padding()
        self.tokenizer.no_truncation()
        self.tokenizer.encode_special_tokens = True  # a typed "[SEP]" is text

    def stored(self, key: str) -> np.ndarray:
        """Return a weight in the precision that the file has it in."""
        try:
            weight = self._weights.get_tensor(key)
        except TypeError as error:  # numpy has no bf16
            raise UnsupportedError(self.name, first_line(error)) from error
        except SafetensorError as error:
            raise TodaError(f"{self.name} lacks weights, such as {key}. Copy it again.") from error
        if not np.isfinite(weight).all():
            raise not_finite(self.name, key)
        self._unread.discard(key)
        return weight

    def check_all_read(self) -> None:
        """Refuse a file with weights that the graphs did not use, as when the config has too few layers."""
        if self._unread:
            raise damaged(self.name, f"it has no place for weights such as {min(self._unread)}")

    def __getitem__(self, key: str) -> np.ndarray:
        return self.stored(key).astype(np.float32)


class SavedTagger(SavedModel[Settings]):
    """A tagger's folder or Hub repository."""

    settings_class = Settings


def _folder(name: str, revision: str | None, files: list[str]) -> Path:
    if Path(name).exists():
        return Path(name)
    from httpx2 import HTTPError
    from huggingface_hub import snapshot_download

    try:
        return Path(snapshot_download(name, revision=revision, allow_patterns=files))
    except HTTPError as error:
        raise OSError(error) from error
