"""Loads a saved model. It reads safetensors and JSON only, and never runs a repository's code."""

import os
from typing import Any

import torch
from huggingface_hub.errors import StrictDataclassError
from safetensors import SafetensorError

from toda_hf.data.errors import TodaError, first_line
from toda_hf.models.configuration_base import FORMAT_VERSION, TodaConfig
from toda_hf.models.families import TAGGERS, TRACKERS
from toda_hf.models.modeling_tagger import TaggerModel
from toda_hf.models.modeling_tracker import TrackerModel
from toda_hf.runtime.runners import locate

TAGGER, TRACKER = "tagger", "tracker"
MODEL_TYPES: dict[str, tuple[str, Any]] = {
    family.config_class.model_type: (kind, family)  # type: ignore[union-attr]
    for kind, families in ((TAGGER, TAGGERS), (TRACKER, TRACKERS))
    for family in families.values()
}
COMMANDS = {TAGGER: "toda tag", TRACKER: "toda track"}
# Through these, a config can have transformers fetch kernels, or read weights that are not safetensors.
UNSAFE_SETTINGS = (
    "attn_implementation",
    "experts_implementation",
    "quantization_config",
    "transformers_weights",
)

if hasattr(os, "register_at_fork"):
    # A forked worker, as of `datasets.map`, would wait for ever on its parent's OpenMP threads.
    os.register_at_fork(after_in_child=lambda: torch.set_num_threads(1))


def load_tagger(
    name: str, encoder_settings: dict[str, Any] | None = None, revision: str | None = None
) -> TaggerModel:
    return load_model(name, TAGGER, encoder_settings, revision)


def load_tracker(name: str, revision: str | None = None) -> TrackerModel:
    return load_model(name, TRACKER, revision=revision)


def load_model(
    name: str, kind: str, encoder_settings: dict[str, Any] | None = None, revision: str | None = None
) -> Any:
    """The model, in full precision on the CPU, with its tokenizer."""
    name = locate(name, revision)
    try:
        config = _read_config(name, kind, revision)
        encoder_config = getattr(config, "encoder_config", config)
        encoder_config.update(
            {k: v for k, v in (encoder_settings or {}).items() if hasattr(encoder_config, k)}
        )
        model, report = MODEL_TYPES[config.model_type][1].from_pretrained(
            name,
            config=config,
            revision=revision,
            dtype=torch.float32,
            use_safetensors=True,
            output_loading_info=True,
        )
    except TodaError:
        raise
    except (OSError, ValueError, RuntimeError, SafetensorError, StrictDataclassError) as error:
        raise _unloadable(name, error) from error
    # transformers makes up what is missing, and the results would be noise.
    if report["missing_keys"]:
        raise TodaError(f"{name} lacks weights, such as {min(report['missing_keys'])}. Copy it again.")
    if model.tokenizer is None:
        raise TodaError(f"{name} lacks its tokenizer's files, or they are damaged. Copy it again.")
    return model.eval()


def place_on(model: Any, device: str | None) -> None:
    try:
        model.to(device or torch.accelerator.current_accelerator(check_available=True) or "cpu")
    except (RuntimeError, AssertionError, ImportError) as error:
        raise TodaError(f"Cannot use the device {device!r}: {first_line(error)}.") from error


def model_type_of(name: str, revision: str | None = None) -> str:
    try:
        return TodaConfig.get_config_dict(locate(name, revision), revision=revision)[0].get("model_type", "")
    except TodaError:
        raise
    except (OSError, ValueError) as error:
        raise _unloadable(name, error) from error


def kind_of(name: str, revision: str | None = None) -> str | None:
    """Whether this is a tagger or a tracker that toda trained. None for any other model."""
    return MODEL_TYPES.get(model_type_of(name, revision), (None, None))[0]


def _unloadable(name: str, error: Exception) -> TodaError:
    return TodaError(f"Cannot load the model {name!r}, as a folder or as a Hub id: {first_line(error)}.")


def _read_config(name: str, kind: str, revision: str | None) -> TodaConfig:
    settings, _ = TodaConfig.get_config_dict(name, revision=revision)
    if settings.get("toda_format_version", 0) > FORMAT_VERSION:
        raise TodaError(f"{name} was saved by a newer release of toda. Upgrade toda to use it.")
    if settings.get("model_type") not in MODEL_TYPES:
        raise TodaError(f"{name} is not a {kind} that toda trained. To train one on it, see `toda train`.")
    found, family = MODEL_TYPES[settings["model_type"]]
    if found != kind:
        raise TodaError(f"{name} is a {found}, not a {kind}. It is for `{COMMANDS[found]}`.")
    return family.config_class.from_dict(_safe(settings))


def _safe(settings: dict[str, Any]) -> dict[str, Any]:
    return {
        key: _safe(value) if key == "encoder_config" and isinstance(value, dict) else value
        for key, value in settings.items()
        if key.strip("_") not in UNSAFE_SETTINGS
    }
