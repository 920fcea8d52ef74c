"""What the configuration of every model of toda's holds."""

from typing import Any

from transformers import PreTrainedConfig

FORMAT_VERSION = 2  # 2 adds signals, outcomes and pieces, which a reader of version 1 would pass over


class TodaConfig(PreTrainedConfig):
    """
    Args:
        max_turn_tokens: A longer turn is read as its beginning and its end.
    """

    has_no_defaults_at_init = True

    max_turn_tokens: int = 128
    toda_format_version: int = FORMAT_VERSION

    def __post_init__(self, **kwargs: Any) -> None:
        if self.toda_format_version > FORMAT_VERSION:
            raise ValueError("This model was saved by a newer release of toda. Upgrade toda to use it.")
        if self._auto_class is None:
            # This class is the installed one, yet `pipeline` would insist on the repository's code.
            kwargs.pop("custom_pipelines", None)
        super().__post_init__(**kwargs)
