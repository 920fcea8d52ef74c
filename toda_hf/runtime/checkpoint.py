"""Loads a saved model. It reads safetensors and JSON only, and never runs a repository's code."""

from collections.abc import Mapping
from pathlib import Path
from typing import TypeVar

import torch
from huggingface_hub.errors import StrictDataclassError
from safetensors import SafetensorError
from transformers import PreTrainedConfig

from toda_hf.data.errors import TodaError, first_line
from toda_hf.models.checks import NOT_A_MAPPING, check_settings, damaged, not_finite
from toda_hf.models.families import family_of_type
from toda_hf.models.portable import PortableModel
from toda_hf.ready_models import locate

Model = TypeVar("Model", bound=PortableModel)

# Through these, a config can have transformers fetch kernels, or read weights that are not safetensors.
UNSAFE_SETTINGS = (
    "attn_implementation",
    "experts_implementation",
    "quantization_config",
    "transformers_weights",
)


def ready_model(model: str | Model, kind: type[Model], revision: str | None, device: str | None) -> Model:
    """Return a model on the given device. With none, a saved one goes to a GPU, and one in memory stays."""
    if isinstance(model, str):
        loaded = load_model(model, kind, revision=revision)
        _place_on(loaded, device)
        return loaded
    if not isinstance(model, kind):
        raise TodaError(f"Give a {kind.kind}, or its folder or Hub id, not a {type(model).__name__}.")
    if revision is not None:
        raise TodaError("A model in memory has no revisions. Name a Hub id, or drop the revision.")
    if model.tokenizer is None:
        raise TodaError(f"This {kind.kind} has no tokenizer. Set `model.tokenizer` first.")
    if device is not None:
        _place_on(model, device)
    return model


def load_model(
    name: str,
    kind: type[Model],
    encoder_settings: Mapping[str, object] | None = None,
    revision: str | None = None,
) -> Model:
    """Return a saved model in full precision on the CPU, with its tokenizer.

    Args:
        name: Its folder or Hub id.
        kind: The class that it must be an instance of, such as `TaggerModel`.
        encoder_settings: Changes to its encoder's config. Keys that the encoder lacks are passed over.
        revision: A branch, tag or commit of the Hub repository.
    """
    name = locate(name, revision)
    try:
        family, config = _read_config(name, kind, revision)
        encoder_config = getattr(config, "encoder_config", config)
        encoder_config.update(
            {k: v for k, v in (encoder_settings or {}).items() if hasattr(encoder_config, k)}
        )
        model, report = family.from_pretrained(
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
    if report["unexpected_keys"]:
        raise damaged(name, f"it has no place for weights such as {min(report['unexpected_keys'])}")
    for key, weight in model.named_parameters():
        if not weight.isfinite().all():
            raise not_finite(name, key)
    if model.tokenizer is None:
        raise TodaError(f"{name} lacks its tokenizer's files, or they are damaged. Copy it again.")
    return model.eval()


def _place_on(model: torch.nn.Module, device: str | None) -> None:
    try:
        model.to(device or torch.accelerator.current_accelerator(check_available=True) or "cpu")
    except (RuntimeError, AssertionError, ImportError) as error:
        raise TodaError(f"Cannot use the device {device!r}: {first_line(error)}.") from error


def model_type_of(name: str, revision: str | None = None) -> str:
    """Return the `model_type` in a saved model's config, which need not be one of toda's."""
    return str(_read_settings(locate(name, revision), revision).get("model_type", ""))


def family_of(name: str, revision: str | None = None) -> type[PortableModel] | None:
    """Return the class of a saved model that toda trained, or None for any other model."""
    return family_of_type(model_type_of(name, revision))


def save_afresh(folder: Path, scratch: Path) -> bool:
    """Save a model of toda's again in `scratch`, with this release's code. Return False for any other."""
    if family := family_of(str(folder)):
        load_model(str(folder), family).save_pretrained(scratch)
    return family is not None


def _unloadable(name: str, error: Exception) -> TodaError:
    return TodaError(f"Cannot load the model {name!r}, as a folder or as a Hub id: {first_line(error)}.")


def _read_settings(name: str, revision: str | None) -> dict[str, object]:
    try:
        settings = PreTrainedConfig.get_config_dict(name, revision=revision)[0]
    except (OSError, ValueError) as error:
        raise _unloadable(name, error) from error
    except (TypeError, AttributeError) as error:
        raise damaged(name, NOT_A_MAPPING) from error
    if not isinstance(settings, dict):
        raise damaged(name, NOT_A_MAPPING)
    return settings


def _read_config(name: str, kind: type[Model], revision: str | None) -> tuple[type[Model], PreTrainedConfig]:
    settings = _read_settings(name, revision)
    check_settings(settings, name)
    family = family_of_type(str(settings.get("model_type")))
    if family is None:
        raise TodaError(
            f"{name} is not a {kind.kind} that toda trained. To train one on it, see `toda train`."
        )
    if not issubclass(family, kind):
        raise TodaError(f"{name} is a {family.kind}, not a {kind.kind}. It is for `{family.command}`.")
    assert family.config_class is not None
    return family, family.config_class.from_dict(_safe(settings))


def _safe(settings: dict[str, object]) -> dict[str, object]:
    return {
        key: _safe(value) if key == "encoder_config" and isinstance(value, dict) else value
        for key, value in settings.items()
        if key.strip("_") not in UNSAFE_SETTINGS
    }
