"""All that follows the encoder, as ONNX operators: one more turn of each of several dialogues."""

import numpy as np

from toda_hf.runtime.onnx.graph import Graph, Shape, Value
from toda_hf.runtime.onnx.saved import SavedTagger


class Head:
    def __init__(self, graph: Graph, saved: SavedTagger) -> None:
        self.op = graph
        self.saved = saved

    def __call__(self, vectors: Value) -> None:
        """Adds the output `logits` and, for a context model, `speaker_ids`, `state` and `next_state`."""
        op, settings = self.op, self.saved.settings
        if settings.reads_context:
            features = self._with_context(vectors)
        else:
            features = op("Tanh", self._linear(vectors, "pooler"))
        op.output("logits", self._read_out(features), ["turns", len(settings.labels)])

    def _with_context(self, vectors: Value) -> Value:
        op, saved = self.op, self.saved
        state_shape: Shape = ["turns", saved.settings.context_size]
        speakers = op(
            "Gather", saved["speaker_embedding.weight"], op.input("speaker_ids", np.int64, ["turns"])
        )
        turns = op("LayerNormalization", vectors, saved["turn_norm.weight"], saved["turn_norm.bias"])
        turns = op("Add", turns, speakers)
        state = self._recur(turns, op.input("state", np.float32, state_shape))
        op.output("next_state", state, state_shape)
        return op("Gelu", self._linear(op("Concat", turns, state, axis=1), "mixer"))

    def _recur(self, turns: Value, state: Value) -> Value:
        """One step of torch's GRU."""
        op = self.op

        def gates(value: Value, side: str) -> list[Value]:
            weight, bias = (self.saved[f"context.{kind}_{side}_l0"] for kind in ("weight", "bias"))
            return op("Split", op("Gemm", value, weight, bias, transB=1), axis=1, num_outputs=3)

        new, old = gates(turns, "ih"), gates(state, "hh")
        reset, keep = (op("Sigmoid", op("Add", new[at], old[at])) for at in (0, 1))
        candidate = op("Tanh", op("Add", new[2], op("Mul", reset, old[2])))
        return op("Add", candidate, op("Mul", keep, op("Sub", state, candidate)))

    def _read_out(self, features: Value) -> Value:
        op, settings = self.op, self.saved.settings
        logits = self._linear(features, "classifier")
        if settings.head == "filter":
            outputs = settings.pretrained_labels or settings.labels
            return op("Gather", logits, np.array([outputs.index(label) for label in settings.labels]), axis=1)
        if settings.head == "stable-add":
            shortcut = op("MatMul", features, self.saved["shortcut.weight"].T)
            return op("Add", self._linear(logits, "adapter"), shortcut)
        return self._linear(logits, "adapter") if settings.head == "add" else logits

    def _linear(self, value: Value, name: str) -> Value:
        return self.op("Gemm", value, self.saved[f"{name}.weight"], self.saved[f"{name}.bias"], transB=1)
