"""The base of every model's configuration."""

from dataclasses import field
from typing import Any

from transformers import PreTrainedConfig

from .checks import FORMAT_VERSION, check_settings
from .errors import TodaError


class TodaConfig(PreTrainedConfig):
    """The settings that taggers and trackers share.

    Args:
        max_turn_tokens: A longer turn is read as its beginning and its end.
        languages: What the model reads, as ISO 639-1 codes such as `["en", "de"]`, or `["multilingual"]`. A
            model that does not say is taken to read English.
    """

    has_no_defaults_at_init = True
    # `Trainer` gathers the other outputs for `compute_metrics`.
    keys_to_ignore_at_inference = ["hidden_states", "turn_vectors"]  # noqa: RUF012

    max_turn_tokens: int = 128
    languages: list[str] = field(default_factory=list)
    toda_format_version: int = FORMAT_VERSION

    @classmethod
    def from_dict(cls, config_dict: dict[str, Any], **kwargs: Any) -> Any:
        """Return the config for a saved model's settings, unless this class would make nonsense of them."""
        saved = config_dict.get("model_type", cls.model_type)
        is_own = any(saved == getattr(base, "model_type", None) for base in cls.__mro__)
        if not is_own and not ("encoder_config" in config_dict and hasattr(cls, "encoder_config")):
            raise TodaError(
                f"This model is a {saved}, not a {cls.model_type}, so none of its weights would be used. "
                "To build on a pre-trained encoder, call `from_encoder` in place of `from_pretrained`."
            )
        check_settings(config_dict)
        return super().from_dict(config_dict, **kwargs)

    def __post_init__(self, **kwargs: Any) -> None:
        if self._auto_class is None:
            # With this key, `pipeline` would ask to run the repository's code, though toda is installed.
            kwargs.pop("custom_pipelines", None)
        super().__post_init__(**kwargs)
