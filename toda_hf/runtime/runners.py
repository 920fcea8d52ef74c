"""Chooses what runs a model: ONNX Runtime on a CPU where it can, and torch elsewhere."""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any, Protocol, TypedDict

import numpy as np

from toda_hf.data.dialogue import Turn
from toda_hf.data.errors import TodaError
from toda_hf.models.decoding import TaggerSettings, check_threshold
from toda_hf.ready_models import ready_name

if TYPE_CHECKING:
    from toda_hf.models.modeling_tagger import TaggerModel

AUTO, ONNX, ONNX_FP32, TORCH = BACKENDS = ("auto", "onnx", "onnx-fp32", "torch")


class TaggerOptions(TypedDict, total=False):
    """The arguments of `Tagger` that say how to load and run its model, for callers that pass them on."""

    revision: str | None
    threshold: float | None
    backend: str
    device: str | None
    cache_size: int


class Runner(Protocol):
    """Runs a tagger's network."""

    @property
    def config(self) -> TaggerSettings: ...

    def logits_of(self, dialogues: Sequence[Sequence[Turn]]) -> np.ndarray:
        """Return `(dialogues, turns, outputs)` logits for dialogues that are sorted longest first."""

    def next_logits(self, turn: Turn, state: Any) -> tuple[np.ndarray, Any]:
        """Return one row of logits, and the state to pass with the dialogue's next turn. None starts one."""

    def preparing(self, turns: Iterable[Turn]) -> AbstractContextManager[object]:
        """Do on other threads, while the block runs, what can be done ahead for these turns."""


def load_runner(
    model: "str | TaggerModel",
    revision: str | None,
    backend: str,
    device: str | None,
    cache_size: int,
    threshold: float | None,
) -> Runner:
    """Return what runs a tagger, which is a folder, a Hub id or a model in memory."""
    backend = usable_backend(model, backend, device)
    if isinstance(model, str) and backend != TORCH:
        from toda_hf.runtime.onnx.runner import OnnxRunner
        from toda_hf.runtime.onnx.saved import SavedTagger

        try:
            quantised = backend == ONNX or (backend == AUTO and suits_8_bits(model))
            saved = SavedTagger(model, revision)
            if threshold is not None:
                saved.settings.threshold = check_threshold(threshold, saved.settings)
            return OnnxRunner(saved, quantised, cache_size)
        except TodaError:  # torch reads more kinds of model, and refuses a damaged one in its turn
            if backend != AUTO:
                raise
    from toda_hf.runtime.torch_runner import TorchRunner

    return TorchRunner(model, revision, device, threshold)


def suits_8_bits(folder: str) -> bool:
    """Return whether 8 bits are known to cost this model next to nothing, as they are of toda's own."""
    return ready_name(folder) is not None


def usable_backend(model: object, backend: str, device: str | None) -> str:
    """Return the backend, or torch where `auto` finds a GPU. One that cannot run the model is refused."""
    if backend not in BACKENDS:
        raise TodaError(f"The backend should be one of {', '.join(BACKENDS)}, not {backend!r}.")
    if backend in (ONNX, ONNX_FP32) and device not in (None, "cpu"):
        raise TodaError(f"The backend {backend} runs on the CPU only. For {device!r}, choose torch.")
    if not isinstance(model, str) and backend in (ONNX, ONNX_FP32):
        raise TodaError(f"The backend {backend} reads a saved model. Save this one, and give its folder.")
    if backend == AUTO and (device not in (None, "cpu") or (device is None and _has_gpu())):
        return TORCH
    return backend


def _has_gpu() -> bool:
    """Ask torch, which takes seconds to import, only where a GPU's driver is installed."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") == "" or not any(map(shutil.which, ("nvidia-smi", "rocm-smi"))):
        return False
    import torch

    return torch.cuda.is_available()
