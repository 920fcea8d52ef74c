"""Stores a model as what it adds to a base, which is a public encoder or the bundled tagger.

`parts.json` names the base, and the weights and files that come from it. `additions.safetensors` has each
other weight in half precision. For a weight NAME that comes from the base, it may have:

    NAME:steps, NAME:scales   what training changed, as small integers and the size of a step in each row
    NAME:rows                 rows after the base's last, as for added tokens
    NAME:count                how many of the base's rows it has, where the base has added tokens of its own
"""

import hashlib
import json
import logging
import shutil
from functools import partial
from pathlib import Path

import numpy as np
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer

from toda_hf import DEFAULT_MODEL
from toda_hf.data.errors import TodaError
from toda_hf.ready_models.assembly import ADDITIONS, PARTS, WEIGHTS

logger = logging.getLogger(__name__)

TOKENIZER = "tokenizer.json"
ENCODER = "encoder."  # a model of toda's has this before the names that a public encoder gives its weights


class Base(BaseModel):
    """An encoder on the Hub at a fixed commit or, with neither, the bundled tagger."""

    repo: str | None = None
    revision: str | None = None

    def file(self, name: str, model: str) -> Path:
        """Return one of its files, downloaded if need be. `model` is what needs it, for messages."""
        if self.repo is None:
            return Path(DEFAULT_MODEL, name)
        from httpx2 import HTTPError
        from huggingface_hub import hf_hub_download, try_to_load_from_cache
        from tqdm.auto import tqdm

        if isinstance(cached := try_to_load_from_cache(self.repo, name, revision=self.revision), str):
            return Path(cached)
        logger.info("Downloading %s of %s, which the model %s needs once.", name, self.repo, model)
        try:
            bar = partial(tqdm, disable=None)  # commands turn the Hub's own bars off
            return Path(hf_hub_download(self.repo, name, revision=self.revision, tqdm_class=bar))  # type: ignore[call-overload]
        except (OSError, HTTPError) as error:
            raise TodaError(
                f"The model {model} builds on {self.repo}, which is not in the Hugging Face cache and could "
                f"not be downloaded ({type(error).__name__}). Run this once online, without "
                "HF_HUB_OFFLINE, or copy the folder HF_HOME from a machine that has."
            ) from error


class Parts(BaseModel):
    """The contents of `parts.json`."""

    base: Base
    files: list[str]
    weights: dict[str, str]  # each one's name in the model, and in the base
    digest: str  # of all that comes from the base, since additions to anything else would be nonsense


def split_off(run: Path, stored: Path, base: Base, bits: int | None) -> None:
    """Write `parts.json` and `additions.safetensors` for a saved model.

    Args:
        run: The model's folder.
        stored: The folder to write in. It also gets the tokenizer, unless that is the base's.
        base: What the model was trained from, or shares weights with.
        bits: Store a matrix that training changed as its difference from the base's, in 2 to 8 bits. With
            None, only what is unchanged comes from the base.
    """
    theirs = safe_open(base.file(WEIGHTS, stored.name), framework="numpy")
    known, digest = set(theirs.keys()), hashlib.sha256()
    additions, borrowed = {}, {}
    for name, weight in sorted(load_file(run / WEIGHTS).items()):
        source = name if base.repo is None else name.removeprefix(ENCODER)
        start = theirs.get_tensor(source) if name.startswith(ENCODER) and source in known else None
        if start is None or (added := _difference(weight, start, bits)) is None:
            additions[name] = weight.astype(np.float16)
            continue
        additions |= {f"{name}:{kind}": array for kind, array in added.items()}
        borrowed[name] = source
        digest.update(start[: len(weight)].data)
    tokenizer = base.file(TOKENIZER, stored.name)
    files = [TOKENIZER] if _rules_of(tokenizer) == _rules_of(run / TOKENIZER) else []
    if files:
        digest.update(tokenizer.read_bytes())
    else:
        shutil.copyfile(run / TOKENIZER, stored / TOKENIZER)
    save_file(additions, stored / ADDITIONS)
    parts = Parts(base=base, files=files, weights=borrowed, digest=digest.hexdigest())
    (stored / PARTS).write_text(parts.model_dump_json(indent=1) + "\n", encoding="utf-8")


def join_parts(stored: Path, folder: Path) -> None:
    """Write the model's weights in half precision, and the files that it borrows."""
    parts, digest = Parts.model_validate_json((stored / PARTS).read_bytes()), hashlib.sha256()
    origin = parts.base.file(WEIGHTS, stored.name)
    mend = "Install toda again." if parts.base.repo is None else f"Delete {origin.parents[2]}, and try again."
    damaged = TodaError(f"{origin.parent} is not what the model {stored.name} was made from. {mend}")
    weights = load_file(stored / ADDITIONS)
    try:
        theirs = safe_open(origin, framework="numpy")
        for name, source in parts.weights.items():
            weight = theirs.get_tensor(source)
            weight = weight[: weights.pop(f"{name}:count", [None])[0]]
            digest.update(weight.data)
            if f"{name}:steps" in weights:
                weight = weight + weights.pop(f"{name}:steps") * weights.pop(f"{name}:scales")
            if f"{name}:rows" in weights:
                weight = np.concatenate([weight, weights.pop(f"{name}:rows")])
            weights[name] = weight.astype(np.float16)
    except (SafetensorError, ValueError) as error:
        raise damaged from error
    for name in parts.files:
        digest.update(shutil.copyfile(parts.base.file(name, stored.name), folder / name).read_bytes())
    if digest.hexdigest() != parts.digest:
        raise damaged
    try:
        save_file(weights, folder / WEIGHTS, metadata={"format": "pt"})
    except SafetensorError as error:  # as when the disk is full
        raise OSError(error) from error
    shutil.copymode(stored / PARTS, folder / WEIGHTS)  # safetensors lets only the owner read it


def _difference(weight: np.ndarray, start: np.ndarray, bits: int | None) -> dict[str, np.ndarray] | None:
    """Return what must be stored to make the weight from `start`, or None if it is best stored whole."""
    if weight.shape[1:] != start.shape[1:]:
        return None
    if len(weight) < len(start):
        added = _difference(weight, start[: len(weight)], bits)
        return None if added is None else added | {"count": np.array([len(weight)])}
    shared, rows = np.split(weight, [len(start)])
    added = {"rows": rows.astype(np.float16)} if len(rows) else {}
    if np.array_equal(shared.astype(np.float16), start.astype(np.float16)):
        return added
    if bits is None or weight.ndim != 2:
        return None
    change = shared.astype(np.float32) - start
    scales = np.maximum(np.abs(change).max(1, keepdims=True), 1e-12) / np.float32(2 ** (bits - 1) - 1)
    return added | {"steps": np.rint(change / scales).astype(np.int8), "scales": scales}


def _rules_of(tokenizer: Path) -> object:
    """Return all of a tokenizer's file that decides a text's tokens."""
    rules = json.loads(Tokenizer.from_file(str(tokenizer)).to_str())
    return {key: own for key, own in rules.items() if key not in ("padding", "truncation")}
