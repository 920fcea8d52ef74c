"""The settings of the context model, which tags a turn from its text and the turns before it."""

from typing import Any, ClassVar

from transformers import AutoConfig
from transformers.configuration_utils import SubConfigSpec

from .configuration_tagger import TaggerConfig


class ContextTaggerConfig(TaggerConfig):
    """The settings of a `ContextTagger`, beside those of every tagger.

    Args:
        encoder_config: The BERT-like encoder that reads each turn.
        context_size: The width of the GRU that carries the dialogue so far.
        lone_turn_weight: The share of the training loss that comes from tagging each turn without its
            context, which keeps the model right on a turn that stands alone.
        outcome_size: The width of the GRU that follows the dialogue towards its outcome.
    """

    model_type = "toda-context"
    sub_configs_defaults: ClassVar[dict[str, SubConfigSpec]] = {
        "encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert")
    }

    encoder_config: Any = None
    context_size: int = 256
    lone_turn_weight: float = 0.0
    outcome_size: int = 64
