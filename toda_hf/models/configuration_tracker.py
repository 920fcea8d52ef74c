"""The settings of the state trackers."""

from typing import Any, ClassVar

from transformers import AutoConfig
from transformers.configuration_utils import SubConfigSpec

from .configuration_base import TodaConfig


class TrackerConfig(TodaConfig):
    """The settings of the trackers that know their slots from training, TripPy and MinTL.

    Args:
        known_values: Each slot, with the values that training had for it, the commonest first.
        closed_values: Whether a misspelling or a part of a known value stands for that value.
        max_tokens: Earlier turns are read while the input fits in this many tokens. The last two always are.
        encoder_config: The pre-trained model inside.
    """

    known_values: dict[str, list[str]] | None = None
    closed_values: bool = False
    max_tokens: int = 180
    encoder_config: Any = None

    @property
    def slots(self) -> list[str]:
        """The slots, in the order that the model numbers them."""
        return sorted(self.known_values or ())


class TripPyConfig(TrackerConfig):
    """The settings of a `TripPy`, beside those of every tracker.

    Args:
        heads: `published` are the paper's linear layers for each slot. `shared` learn from less data.
        head_size: The width of the shared heads.
        gate_weight: The gate's share of the loss. The span and the referral have half of the rest each.
    """

    model_type = "toda-trippy"
    sub_configs_defaults: ClassVar[dict[str, SubConfigSpec]] = {
        "encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert")
    }

    heads: str = "shared"
    head_size: int = 128
    classifier_dropout: float = 0.1
    gate_weight: float = 0.8


class MinTLConfig(TrackerConfig):
    """The settings of a `MinTL`, beside those of every tracker.

    Args:
        max_change_tokens: The most tokens that T5 may write for one turn.
        separate_output_layer: T5 has output weights of its own, as Flan-T5 does, and not its embeddings.
    """

    model_type = "toda-mintl"
    keys_to_ignore_at_inference = ["logits", "encoder_hidden_states", "decoder_hidden_states"]  # noqa: RUF012
    sub_configs_defaults: ClassVar[dict[str, SubConfigSpec]] = {
        "encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="t5")
    }

    max_change_tokens: int = 96
    separate_output_layer: bool = False


class GuidedConfig(TodaConfig):
    """The settings of a `GuidedTracker`.

    Args:
        slots: The slots that it fills when it is given no others, each as the fields of a `Slot`.
        known_values: For some of those, the only values that are expected. A misspelling or a part of one
            then stands for it.
        head_size: The width in which a slot's pointers are compared with the input.
        encoder_config: The pre-trained model inside.
    """

    model_type = "toda-guided"
    sub_configs_defaults: ClassVar[dict[str, SubConfigSpec]] = {
        "encoder_config": SubConfigSpec(config_class=AutoConfig, model_type="bert")
    }

    slots: list[dict[str, Any]] | None = None
    known_values: dict[str, list[str]] | None = None
    head_size: int = 96
    encoder_config: Any = None
