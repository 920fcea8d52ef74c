"""Tells one model from another by its weights, in the same way on every machine and backend."""

import hashlib
from pathlib import Path
from typing import Any

from toda_hf.ready_models import locate
from toda_hf.tasks.annotator import Annotator

CHARACTERS = 16


def fingerprint_of(annotator: Annotator[Any, Any]) -> str:
    """Return a short hash of the weights of a tagger or a tracker."""
    arguments: dict[str, Any] = annotator.__getstate__()[0]  # those that would load it in another process
    model, digest = arguments["model"], hashlib.sha256()
    if isinstance(model, str):
        for path in sorted(_folder_of(model, arguments["revision"]).glob("*.safetensors")):
            with path.open("rb") as file:
                digest.update(hashlib.file_digest(file, "sha256").digest())
    else:
        for weights in model.state_dict().values():
            digest.update(weights.float().cpu().numpy().tobytes())
    return digest.hexdigest()[:CHARACTERS]


def fingerprint_of_slots(annotator: Annotator[Any, Any]) -> str:
    """Return a short hash of the slots that a tracker was given, or nothing if it was given none."""
    schema = annotator.__getstate__()[0].get("slots")
    return hashlib.sha256(ascii(schema).encode()).hexdigest()[:CHARACTERS] if schema else ""


def _folder_of(name: str, revision: str | None) -> Path:
    if (folder := Path(locate(name, revision))).exists():
        return folder
    from huggingface_hub import hf_hub_download

    return Path(hf_hub_download(name, "config.json", revision=revision, local_files_only=True)).parent
