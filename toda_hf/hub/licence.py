"""Finds whether a new model derives from the bundled weights, and so must carry their licence."""

from contextlib import suppress
from pathlib import Path

import yaml
from httpx2 import HTTPError
from huggingface_hub import hf_hub_download, metadata_load

from toda_hf import DEFAULT_MODEL
from toda_hf.data.errors import TodaError
from toda_hf.ready_models import locate

SHARE_ALIKE = "cc-by-sa-4.0"
MAX_GENERATIONS = 20  # cards can name each other in a circle


def folder_of(name: str) -> Path | None:
    """Return the folder that a model's name stands for, or None if it is a Hub id."""
    with suppress(TodaError):
        name = locate(name)
    return Path(name).resolve() if Path(name).exists() else None


def is_bundled_model(name: str) -> bool:
    """Return whether this is the bundled model, named by its word or by any path to its folder."""
    return folder_of(name) == Path(DEFAULT_MODEL).resolve()


def is_share_alike(name: str) -> bool:
    """Return whether the weights in this folder or Hub repository are under CC BY-SA 4.0.

    They are if they are the bundled ones, if their card says so, or if either is true of a model that their
    cards and saved recipes lead back to.
    """
    for _ in range(MAX_GENERATIONS):
        header = _card_header(name)
        if is_bundled_model(name) or SHARE_ALIKE in _names(header.get("license")):
            return True
        parents = _local_parent(name) + _names(header.get("base_model"))
        if not parents:
            break
        name = parents[0]
    return False


def _names(value: object) -> list[str]:
    """Return a header's value as a list. The Hub allows one name or several."""
    return [own for own in (value if isinstance(value, list) else [value]) if isinstance(own, str) and own]


def _card_header(name: str) -> dict[str, object]:
    folder = folder_of(name)
    try:
        return metadata_load(folder / "README.md" if folder else hf_hub_download(name, "README.md")) or {}
    except (OSError, ValueError, HTTPError, yaml.YAMLError):  # a model need not have a card
        return {}


def _local_parent(name: str) -> list[str]:
    """Return the `base_model` of the folder's saved recipe, if that model is still on this machine."""
    try:
        parent = str(yaml.safe_load(Path(name, "recipe.yaml").read_bytes())["base_model"])
    except (OSError, ValueError, KeyError, TypeError, yaml.YAMLError):
        return []
    return [parent] if folder_of(parent) else []
