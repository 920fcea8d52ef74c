"""The layers after the encoder, as ONNX operators. One run tags the next turn of several dialogues."""

import numpy as np

from toda_hf.runtime.onnx.graph import Graph, Shape, Value
from toda_hf.runtime.onnx.saved import SavedTagger


class Head:
    """Adds a tagger's heads to a graph.

    Args:
        graph: The graph to add to.
        saved: The tagger's settings and weights.
        with_outcomes: Follow the outcome too, if the model can, with an `outcome_state` of its own.
    """

    def __init__(self, graph: Graph, saved: SavedTagger, with_outcomes: bool = False) -> None:
        self.op = graph
        self.saved = saved
        self.with_outcomes = with_outcomes

    def __call__(self, vectors: Value) -> None:
        """Add the output `logits` and, for a context model, `speaker_ids`, `state` and `next_state`."""
        op, settings = self.op, self.saved.settings
        if settings.reads_context:
            features, turns = self._with_context(vectors)
        else:
            features = op("Tanh", self._linear(vectors, "pooler"))
        logits = [self._linear(features, "classifier")]
        seen = op("Concat", features, turns, axis=1) if settings.head == "wide-add" else features
        op.output("logits", self._read_out(seen, logits[0]), ["turns", len(settings.labels)])
        if settings.signals:
            logits.append(self._linear(features, "signal_classifier"))
            op.output("signal_logits", logits[1], ["turns", len(settings.signals)])
        if settings.outcomes and self.with_outcomes:
            gist = op("Tanh", self._linear(features, "outcome_gist"))
            inputs = op("Concat", gist, *(op("Sigmoid", own) for own in logits), axis=1)
            state = self._recur(inputs, "outcome_context", "outcome_state", settings.outcome_size)
            shape: Shape = ["turns", len(settings.outcomes)]
            op.output("outcome_logits", self._linear(state, "outcome_classifier"), shape)

    def _with_context(self, vectors: Value) -> tuple[Value, Value]:
        """Return what the classifier sees of each turn, and the vector of the turn alone."""
        op, saved = self.op, self.saved
        speakers = op(
            "Gather", saved["speaker_embedding.weight"], op.input("speaker_ids", np.int64, ["turns"])
        )
        turns = op("LayerNormalization", vectors, saved["turn_norm.weight"], saved["turn_norm.bias"])
        turns = op("Add", turns, speakers)
        state = self._recur(turns, "context", "state", saved.settings.context_size)
        return op("Gelu", self._linear(op("Concat", turns, state, axis=1), "mixer")), turns

    def _recur(self, turns: Value, layer: str, name: str, size: int) -> Value:
        """Take one step of torch's GRU, from the graph's input `name` to its output `next_` and that name."""
        op = self.op
        state = op.input(name, np.float32, ["turns", size])

        def gates(value: Value, side: str) -> list[Value]:
            weight, bias = (self.saved[f"{layer}.{kind}_{side}_l0"] for kind in ("weight", "bias"))
            return op("Split", op("Gemm", value, weight, bias, transB=1), axis=1, num_outputs=3)

        new, old = gates(turns, "ih"), gates(state, "hh")
        reset, keep = (op("Sigmoid", op("Add", new[at], old[at])) for at in (0, 1))
        candidate = op("Tanh", op("Add", new[2], op("Mul", reset, old[2])))
        after = op("Add", candidate, op("Mul", keep, op("Sub", state, candidate)))
        op.output(f"next_{name}", after, ["turns", size])
        return after

    def _read_out(self, features: Value, logits: Value) -> Value:
        op, settings = self.op, self.saved.settings
        if settings.head == "filter":
            outputs = settings.pretrained_labels or settings.labels
            return op("Gather", logits, np.array([outputs.index(label) for label in settings.labels]), axis=1)
        if settings.head in ("stable-add", "wide-add"):
            shortcut = op("MatMul", features, self.saved["shortcut.weight"].T)
            return op("Add", self._linear(logits, "adapter"), shortcut)
        return self._linear(logits, "adapter") if settings.head == "add" else logits

    def _linear(self, value: Value, name: str) -> Value:
        return self.op("Gemm", value, self.saved[f"{name}.weight"], self.saved[f"{name}.bias"], transB=1)
