"""Chooses what runs a model: ONNX Runtime on a CPU where it can, and torch elsewhere."""

import os
import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from toda_hf import DEFAULT_MODEL
from toda_hf.data.errors import TodaError

BUNDLED = "bundled"  # stands for the bundled model's folder, wherever toda is installed
AUTO, ONNX, ONNX_FP32, TORCH = BACKENDS = ("auto", "onnx", "onnx-fp32", "torch")


class Runner(Protocol):
    config: Any

    def logits_of(self, dialogues: Sequence[Sequence[Mapping[str, Any]]]) -> np.ndarray:
        """`(dialogues, turns, labels)`, of dialogues that run from the longest to the shortest."""

    def next_logits(self, turn: Mapping[str, Any], state: Any) -> tuple[np.ndarray, Any]:
        """One row of logits, and the state to pass with the dialogue's next turn; None starts one."""


def locate(name: str, revision: str | None = None) -> str:
    """A folder or a Hub id."""
    name = DEFAULT_MODEL if name == BUNDLED and not Path(name).exists() else name
    if Path(name).exists() and not Path(name, "config.json").is_file():
        raise TodaError(f"{name} is not a model's folder: it has no config.json.")
    if Path(name).exists() and revision is not None:
        raise TodaError(f"{name} is a folder, which has no revisions. Name a Hub id, or drop the revision.")
    return name


def load_runner(name: str, revision: str | None, backend: str, device: str | None, cache_size: int) -> Runner:
    if backend not in BACKENDS:
        raise TodaError(f"The backend should be one of {', '.join(BACKENDS)}, not {backend!r}.")
    if backend in (ONNX, ONNX_FP32) and device not in (None, "cpu"):
        raise TodaError(f"The backend {backend} runs on the CPU only. For {device!r}, choose torch.")
    if backend == AUTO and (device not in (None, "cpu") or (device is None and _has_gpu())):
        backend = TORCH
    if backend != TORCH:
        from toda_hf.runtime.onnx.runner import OnnxRunner
        from toda_hf.runtime.onnx.saved import SavedTagger, UnsupportedError

        # Only of the bundled model is it known that 8 bits cost next to nothing.
        is_bundled = Path(name).resolve() == Path(DEFAULT_MODEL).resolve()
        try:
            quantised = backend == ONNX or (backend == AUTO and is_bundled)
            return OnnxRunner(SavedTagger(name, revision), quantised, cache_size)
        except UnsupportedError:
            if backend != AUTO:
                raise
    from toda_hf.runtime.torch_runner import TorchRunner

    return TorchRunner(name, revision, device)


def _has_gpu() -> bool:
    """torch takes seconds to import, so it is asked only where a GPU's driver is installed."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") == "" or not any(map(shutil.which, ("nvidia-smi", "rocm-smi"))):
        return False
    import torch

    return torch.cuda.is_available()
