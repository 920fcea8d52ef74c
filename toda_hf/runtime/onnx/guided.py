"""Runs a schema-guided tracker in ONNX Runtime, one input at a time, which needs no padding."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import numpy as np
from onnx import TensorProto
from pydantic import BaseModel, PositiveInt

from toda_hf.data.errors import TodaError
from toda_hf.data.slots import Slot
from toda_hf.models.checks import damaged
from toda_hf.models.guided_choices import GATES, NEVER, POINTERS
from toda_hf.models.guided_input import BAG, GuidedInput, Mark, read_exchange
from toda_hf.models.guided_memory import GuidedMemory
from toda_hf.models.guided_words import Words
from toda_hf.models.known_values import KnownValues
from toda_hf.runtime.onnx.encoder import Encoder
from toda_hf.runtime.onnx.graph import Graph, Value
from toda_hf.runtime.onnx.runner import RUNTIME_ERRORS, cores, session_of
from toda_hf.runtime.onnx.saved import EncoderSettings, SavedModel

EMBEDDINGS = "encoder.embeddings.{}_embeddings.weight".format


class GuidedSettings(BaseModel):
    """What tracking needs of a `GuidedConfig`."""

    model_type: Literal["toda-guided"]
    architectures: list[Literal["GuidedTracker"]] = []  # a subclass has code of its own
    encoder_config: EncoderSettings
    head_size: PositiveInt
    slots: list[dict[str, Any]] | None = None
    known_values: dict[str, list[str]] | None = None


class SavedGuided(SavedModel[GuidedSettings]):
    """A schema-guided tracker's folder or Hub repository."""

    settings_class = GuidedSettings


class OnnxGuided:
    """A schema-guided tracker's network on the CPU.

    Args:
        saved: The tracker's settings, weights and tokenizer.
        quantised: Run the encoder in 8 bits.
    """

    def __init__(self, saved: SavedGuided, quantised: bool) -> None:
        self.config = saved.settings
        self.words = Words(saved.tokenizer)
        known = saved.settings.known_values
        self.known = KnownValues(known, closed=True) if known else None
        try:
            self._session = session_of(_graph_of(saved, quantised))
            self._run(read_exchange("hello", GuidedMemory(), [Slot("name")], self.words))
        except TodaError:
            raise
        except (*RUNTIME_ERRORS, ValueError, LookupError) as error:
            raise damaged(saved.name, "the weights do not fit it") from error
        saved.check_all_read()

    def logits_of(self, inputs: Sequence[GuidedInput]) -> list[tuple[np.ndarray, np.ndarray]]:
        """Return the pointers' logits and the topic's, for each input."""
        if len(inputs) < 2:
            return list(map(self._run, inputs))
        with ThreadPoolExecutor(cores()) as pool:
            return list(pool.map(self._run, inputs))

    def _run(self, read: GuidedInput) -> tuple[np.ndarray, np.ndarray]:
        logits, topic = self._session.run(None, read.arrays())
        return logits, topic[:, 0]


def _graph_of(saved: SavedGuided, quantised: bool) -> Graph:
    op, size = Graph(), saved.settings.head_size

    def linear(value: Value, name: str) -> Value:
        return op("Gemm", value, saved[f"{name}.weight"], saved[f"{name}.bias"], transB=1)

    def by_pointer(value: Value, width: int) -> Value:
        return op("Reshape", value, np.array([-1, len(POINTERS), width]))

    is_seen = op.input("attention_mask", np.bool_, ["places", "places"])
    bias = op("Unsqueeze", op("Where", is_seen, np.float32(0), np.float32(NEVER)), np.array([0, 1]))
    shape = op("Concat", np.array([1]), op("Shape", is_seen, end=1), np.array([-1]), axis=0)
    places = Encoder(op, saved, quantised).layers(_embedded(op, saved), shape, bias)
    slots = op("MatMul", op.input("pooling", np.float32, ["slots", "places"]), places)
    slots = op("Add", slots, op("Gelu", linear(slots, "slot_mixer")))

    queries = op("Transpose", by_pointer(linear(slots, "queries"), size), perm=[1, 0, 2])
    keys = op("Transpose", by_pointer(linear(places, "keys"), size), perm=[1, 2, 0])
    pointed = op("Div", op("Transpose", op("MatMul", queries, keys), perm=[1, 0, 2]), np.float32(size**0.5))
    owned = op("Unsqueeze", op.input("owned", np.float32, ["slots", "places"]), np.array([1]))
    pointed = op("Add", pointed, op("Mul", owned, op("Transpose", linear(places, "own_bonus"))))
    gates = by_pointer(linear(slots, "gates"), len(GATES))
    op.output("logits", op("Concat", gates, pointed, axis=2), ["slots", len(POINTERS), "choices"])
    op.output("topic_logits", linear(slots, "topic"), ["slots", 1])
    return op


def _embedded(op: Graph, saved: SavedGuided) -> Value:
    """Return the sum of each place's tokens, marks, position and type."""
    ids = op.input("input_ids", np.int64, ["places", BAG])
    words = op("Cast", op("Gather", saved.stored(EMBEDDINGS("word")), ids), to=TensorProto.FLOAT)
    weights = op("Unsqueeze", op.input("word_weights", np.float32, ["places", BAG]), np.array([1]))
    return op(
        "Sum",
        op("Squeeze", op("MatMul", weights, words), np.array([1])),
        op("MatMul", op.input("marks", np.float32, ["places", len(Mark)]), saved["mark_embedding.weight"].T),
        *(
            op("Gather", saved[EMBEDDINGS(kind)], op.input(f"{kind}_ids", np.int64, ["places"]))
            for kind in ("position", "token_type")
        ),
    )
