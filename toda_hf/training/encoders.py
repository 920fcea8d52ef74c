"""Loads the pre-trained part that a tracker or adaptive pre-training starts from."""

from typing import NamedTuple, cast

import torch
from transformers import (
    AutoConfig,
    AutoModel,
    AutoModelForMaskedLM,
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    PreTrainedConfig,
    PreTrainedModel,
    PreTrainedTokenizerBase,
)

from toda_hf.data.errors import TodaError, first_line
from toda_hf.models.portable import PortableModel
from toda_hf.runtime.checkpoint import family_of, load_model
from toda_hf.training.recipe import Recipe

# What encoders call their dropout.
DROPOUT_SETTINGS = (
    "hidden_dropout_prob",
    "attention_probs_dropout_prob",
    "dropout",
    "attention_dropout",
    "dropout_rate",
)
# Vocabularies run from frequent words to rare ones. The first are function words, not topics.
TOPIC_WORDS = slice(300, 12_000)


def topic_words(tokenizer: PreTrainedTokenizerBase, ranks: slice = TOPIC_WORDS) -> list[str]:
    """Return whole words of a tokenizer's vocabulary, to put in place of a turn's own."""
    pieces = (str(tokenizer.decode([index])).strip() for index in range(len(tokenizer)))
    words = [piece for piece in pieces if piece.isascii() and piece.isalpha() and len(piece) > 3]
    return words[ranks] or words or ["thing"]


def dropouts_of(recipe: Recipe) -> dict[str, float]:
    """Return the recipe's dropout under every name that an encoder's config may have for it."""
    return {} if recipe.encoder_dropout is None else dict.fromkeys(DROPOUT_SETTINGS, recipe.encoder_dropout)


class Base(NamedTuple):
    """A pre-trained encoder or T5, its tokenizer, and the model of toda's that it was taken from, if any."""

    model: PreTrainedModel
    tokenizer: PreTrainedTokenizerBase
    whole: PortableModel | None = None


def load_base(
    recipe: Recipe, auto_class: type[AutoModel | AutoModelForMaskedLM | AutoModelForSeq2SeqLM]
) -> Base:
    """Load the recipe's `base_model` with this Auto class, or take the pre-trained part out of it."""
    name, dropouts, is_t5 = recipe.base_model, dropouts_of(recipe), auto_class is AutoModelForSeq2SeqLM
    try:
        if family := family_of(name):
            whole = load_model(name, family, dropouts)
            _check_architecture(getattr(whole.config, "encoder_config", None), name, is_t5)
            return Base(cast(PreTrainedModel, whole.encoder), whole.tokenizer, whole)
        config = AutoConfig.from_pretrained(name, trust_remote_code=False)
        _check_architecture(config, name, is_t5)
        config.update({key: value for key, value in dropouts.items() if hasattr(config, key)})
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = auto_class.from_pretrained(
            name, config=config, use_safetensors=True, trust_remote_code=False, dtype=torch.float32
        )
        return Base(model, tokenizer)
    except TodaError as error:
        raise TodaError(f"base_model: {error}") from error
    except (OSError, ValueError) as error:
        raise TodaError(f"base_model: Cannot load {name!r}: {first_line(error)}.") from error


def _check_architecture(config: PreTrainedConfig | None, name: str, is_t5: bool) -> None:
    if config is None or bool(getattr(config, "is_encoder_decoder", False)) != is_t5:
        wanted = "a T5, such as google-t5/t5-small" if is_t5 else "a BERT-like encoder"
        raise TodaError(f"This recipe needs {wanted}, and {name} is not one.")
