"""Keeps a tagger's encoder aware of what a turn is about.

Acts do not depend on the topic, so training for them erases it, and a user's own intents then have little to
be learnt from. A pull towards a frozen sentence encoder's vectors prevents that.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from torch import Tensor
from torch.nn.functional import cosine_similarity
from transformers import AutoModel, AutoTokenizer

from toda_hf.data.errors import TodaError, first_line
from toda_hf.models.modeling_context import ContextTagger
from toda_hf.models.pooling import pool_turns


class TopicAnchor:
    """Measures how far a context model's vectors of turns lie from those of the encoder with this name."""

    def __init__(self, name: str, model: ContextTagger) -> None:
        try:
            self._encoder = AutoModel.from_pretrained(name, use_safetensors=True, trust_remote_code=False)
            vocabulary = AutoTokenizer.from_pretrained(name, trust_remote_code=False).get_vocab()
        except (OSError, ValueError) as error:
            raise TodaError(f"topic_encoder: Cannot load {name!r}: {first_line(error)}.") from error
        is_as_wide = self._encoder.config.hidden_size == model.encoder.config.hidden_size
        if not is_as_wide or not vocabulary.items() <= model.tokenizer.get_vocab().items():
            raise TodaError(f"topic_encoder: {name} has another width or other tokens than the base_model.")
        self._model, self._known_tokens = model, len(vocabulary)

    @contextmanager
    def watching(self) -> Iterator[list[Tensor]]:
        """Give a list, whose first item becomes the vectors of the turns that the model reads meanwhile."""
        seen: list[Tensor] = []
        with self._model.turn_norm.register_forward_pre_hook(lambda _, inputs: seen.append(inputs[0])):
            yield seen

    def distance(self, vectors: Tensor, input_ids: Tensor, attention_mask: Tensor) -> Tensor:
        """Return the mean cosine distance over the turns of half of a batch, which is enough and cheaper."""
        half = slice((len(vectors) + 1) // 2)
        # The frozen encoder cannot read a turn with an added token, such as an emoji.
        compared = attention_mask[half].any(-1) & (input_ids[half] < self._known_tokens).all(-1)
        if not compared.any():
            return vectors.new_zeros(())
        with torch.no_grad():
            encoder = self._encoder.to(vectors.device)
            anchors, _ = pool_turns(
                encoder, input_ids[half][compared], attention_mask[half][compared], "mean"
            )
        return 1 - cosine_similarity(vectors[half][compared], anchors).mean()
