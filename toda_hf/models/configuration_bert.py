"""The settings of TODA-BERT, which tags each turn from its own text alone."""

from typing import Any, ClassVar

from transformers import AutoConfig
from transformers.configuration_utils import SubConfigSpec

from .configuration_tagger import TaggerConfig


class TodaBertConfig(TaggerConfig):
    """The settings of a `TodaBert`, beside those of every tagger.

    Args:
        encoder_config: The BERT-like encoder that reads the turn.
        classifier_dropout: The dropout on the pooled turn.
    """

    model_type = "toda-bert"
    reads_context = False
    sub_configs_defaults: ClassVar[dict[str, SubConfigSpec]] = {
        "encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert")
    }

    encoder_config: Any = None
    classifier_dropout: float = 0.3
