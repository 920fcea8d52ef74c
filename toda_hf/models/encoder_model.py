"""What the models that are built around a pre-trained transformer share."""

import re
from collections.abc import Mapping
from os import PathLike
from pathlib import PurePath
from typing import Any, ClassVar, Self, cast

import torch
from torch import nn
from transformers import AutoModel, AutoTokenizer, PreTrainedModel

from .checks import MULTILINGUAL
from .portable import PortableModel

# An encoder's config does not say what it reads, but its name may, or a vocabulary too large for English.
MULTILINGUAL_NAME = re.compile(r"multilingual|xlm|labse|\bmt5", re.IGNORECASE)
MULTILINGUAL_TOKENS = 200_000


class EncoderModel(PortableModel):
    """A model that keeps its pre-trained part in `encoder`, and that part's config in `encoder_config`."""

    encoder: PreTrainedModel
    encoder_class: ClassVar[Any] = AutoModel  # the Auto class that loads the pre-trained part
    _supports_sdpa = True

    @classmethod
    def from_encoder(
        cls,
        name: str | PathLike[str] | PreTrainedModel,
        encoder_settings: Mapping[str, object] | None = None,
        **settings: object,
    ) -> Self:
        """Return a new model, with untrained heads, around a pre-trained encoder or, for MinTL, a T5.

        Args:
            name: The encoder's folder or Hub id. If you give a loaded encoder, set `model.tokenizer` too.
            encoder_settings: Changes to the encoder's config, such as `{"hidden_dropout_prob": 0}`.
            settings: The new model's config: a tagger's `id2label`, a tracker's `known_values`, and so on.

        Example:
            ```python
            model = ContextTagger.from_encoder("google-bert/bert-base-uncased", id2label={0: "ask", 1: "say"})
            ```
        """
        if isinstance(name, PreTrainedModel):
            return cls._around(name, **settings)
        options = {"use_safetensors": True, "trust_remote_code": False, "dtype": torch.float32}
        encoder = cls.encoder_class.from_pretrained(name, **options, **(encoder_settings or {}))
        model = cls._around(encoder, **settings)
        model.tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        return model

    @classmethod
    def _around(cls, encoder: PreTrainedModel, **settings: Any) -> Self:
        assert cls.config_class is not None
        settings["encoder_config"] = encoder.config
        name = PurePath(encoder.config.name_or_path or "").name
        if MULTILINGUAL_NAME.search(name) or encoder.config.vocab_size >= MULTILINGUAL_TOKENS:
            settings.setdefault("languages", [MULTILINGUAL])
        model = cls(cls.config_class(**settings))
        weights = {f"encoder.{key}": value for key, value in encoder.state_dict().items()}
        weights |= {key.replace("encoder.pooler.dense", "pooler"): value for key, value in weights.items()}
        model.load_state_dict({key: weights.get(key, value) for key, value in model.state_dict().items()})
        return model

    def _build_encoder(self) -> int:
        """Make `encoder` from its config, and return the width of its output."""
        self.encoder = self.encoder_class.from_config(self.config.encoder_config, trust_remote_code=False)
        if hasattr(self.encoder, "pooler"):
            self.encoder.pooler = None  # each model pools in its own way
        return self.config.encoder_config.hidden_size

    def get_input_embeddings(self) -> nn.Embedding:
        return cast(nn.Embedding, self.encoder.get_input_embeddings())

    def set_input_embeddings(self, value: nn.Module) -> None:
        self.encoder.set_input_embeddings(value)

    def resize_token_embeddings(self, *args: Any, **kwargs: Any) -> nn.Embedding:
        """Resize the encoder's table of tokens, as after `model.tokenizer.add_tokens`."""
        embeddings = self.encoder.resize_token_embeddings(*args, **kwargs)
        self.config.encoder_config.vocab_size = embeddings.num_embeddings
        return embeddings
