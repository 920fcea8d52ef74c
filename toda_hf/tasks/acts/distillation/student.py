"""The student before training: it has its teacher's outputs, and may be smaller than its base."""

import copy
from typing import cast

import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from toda_hf.data.errors import TodaError
from toda_hf.models.modeling_context import ContextTagger
from toda_hf.models.pooling import pool_turns
from toda_hf.models.precision import native_precision
from toda_hf.tasks.acts.recipe import TaggerRecipe

HEAD_WIDTH = 32  # of each attention head in a narrow encoder, as in MiniLM
FEED_FORWARD_TIMES = 3


class ProjectedWords(nn.Module):
    """A narrow table of words, learnt as a projection of a wide one that stays fixed.

    Training then also moves the words that the data lacks, as it does those that resemble them.
    """

    weight: Tensor

    def __init__(self, wide: Tensor, width: int) -> None:
        super().__init__()
        self.register_buffer("weight", wide, persistent=False)
        self.projection = nn.Linear(wide.shape[1], width, bias=False)
        main_axes = torch.linalg.eigh(wide.T @ wide).eigenvectors[:, -width:]
        self.projection.load_state_dict({"weight": main_axes.T})

    def forward(self, input_ids: Tensor) -> Tensor:
        distinct, places = input_ids.unique(return_inverse=True)
        return embedding(places, self.projection(self.weight[distinct]).float())

    @torch.no_grad()
    def as_table(self) -> nn.Embedding:
        """Return the ordinary table that gives the same vectors."""
        return nn.Embedding.from_pretrained(self.projection(self.weight))


def reshaped(model: ContextTagger, recipe: TaggerRecipe) -> ContextTagger:
    """Return the model with only its first layers or, if it is to be narrower, with only its words."""
    config = copy.deepcopy(model.config)
    encoder, width = config.encoder_config, recipe.encoder_width
    if encoder.model_type != "bert":
        raise TodaError("encoder_layers and encoder_width need a base_model of BERT's architecture.")
    if width is None and (recipe.encoder_layers or 0) > encoder.num_hidden_layers:
        raise TodaError(
            f"encoder_layers: the base_model has only {encoder.num_hidden_layers}. Ask for fewer."
        )
    if width is not None and (width > encoder.hidden_size or width % HEAD_WIDTH):
        raise TodaError(
            f"encoder_width: it should be a multiple of {HEAD_WIDTH}, up to the base's {encoder.hidden_size}."
        )
    encoder.num_hidden_layers = recipe.encoder_layers or encoder.num_hidden_layers
    if width is not None:
        encoder.hidden_size, encoder.num_attention_heads = width, width // HEAD_WIDTH
        encoder.intermediate_size = FEED_FORWARD_TIMES * width
        config.context_size = recipe.context_size
    student = ContextTagger(config)
    student.tokenizer = model.tokenizer
    if width is None:
        student.load_state_dict({name: model.state_dict()[name] for name in student.state_dict()})
    else:
        student.set_input_embeddings(ProjectedWords(_what_words_mean(model), width))
        # Positions start as large as the words, beside which they would otherwise go unseen.
        nn.init.normal_(student.get_parameter("encoder.embeddings.position_embeddings.weight"), std=0.3)
    return student


@torch.no_grad()
def _what_words_mean(model: ContextTagger) -> Tensor:
    """Return each token's embedding, beside the vector that the encoder gives a turn of that token alone."""
    table = model.get_input_embeddings().weight
    first, *_, last = cast(list[int], model.tokenizer("a")["input_ids"])
    turns = torch.tensor([[first, token, last] for token in range(len(table))])
    with torch.autocast("cpu", enabled=native_precision(on_cpu=True) == "bf16"):
        alone, _ = pool_turns(model.encoder.eval(), turns, torch.ones_like(turns), "mean")
    parts = [part - part.mean(0) for part in (table, alone)]
    return torch.cat([part / part.std() for part in parts], dim=1) / 2
