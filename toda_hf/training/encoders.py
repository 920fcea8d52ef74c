"""Loads the pre-trained part that a tracker or adaptive pre-training starts from."""

from typing import Any

import torch
from transformers import AutoConfig, AutoTokenizer

from toda_hf.data.errors import TodaError, first_line
from toda_hf.runtime.checkpoint import kind_of, load_model
from toda_hf.training.recipe import Recipe

# What encoders call their dropout.
DROPOUT_SETTINGS = (
    "hidden_dropout_prob",
    "attention_probs_dropout_prob",
    "dropout",
    "attention_dropout",
    "dropout_rate",
)


def dropouts_of(recipe: Recipe) -> dict[str, float]:
    return {} if recipe.encoder_dropout is None else dict.fromkeys(DROPOUT_SETTINGS, recipe.encoder_dropout)


def load_base(recipe: Recipe, auto_class: Any, is_t5: bool) -> tuple[Any, Any, Any]:
    """The pre-trained part, its tokenizer, and the model of toda's that it was taken from, if any."""
    name, dropouts = recipe.base_model, dropouts_of(recipe)
    try:
        if kind := kind_of(name):
            whole = load_model(name, kind, dropouts)
            _check_architecture(getattr(whole.config, "encoder_config", None), name, is_t5)
            return whole.encoder, whole.tokenizer, whole
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        _check_architecture(config, name, is_t5)
        config.update({key: value for key, value in dropouts.items() if hasattr(config, key)})
        options = {"use_safetensors": True, "trust_remote_code": False, "dtype": torch.float32}
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        return auto_class.from_pretrained(name, config=config, **options), tokenizer, None
    except TodaError as error:
        raise TodaError(f"base_model: {error}") from error
    except (OSError, ValueError) as error:
        raise TodaError(f"base_model: Cannot load {name!r}: {first_line(error)}.") from error


def _check_architecture(config: Any, name: str, is_t5: bool) -> None:
    if config is None or bool(getattr(config, "is_encoder_decoder", False)) != is_t5:
        wanted = "a T5, such as google-t5/t5-small" if is_t5 else "a BERT-like encoder"
        raise TodaError(f"This recipe needs {wanted}, and {name} is not one.")
