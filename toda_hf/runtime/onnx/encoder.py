"""BERT as ONNX operators, for turns of one length, which need neither padding nor a mask."""

from typing import Any

import numpy as np
from onnx import TensorProto

from toda_hf.runtime.onnx.graph import Graph, Value
from toda_hf.runtime.onnx.saved import SavedModel

# Seven bits: with eight, a CPU without VNNI overflows as it adds pairs of products.
WEIGHT_STEPS = 63
# GELU gives nothing below -0.17, so its results get all but a few of the 256 steps for the positive side.
GELU_ZERO, GELU_STEPS, GELU_MIN_RANGE = 15, 240, 2.8
ACROSS = np.array([1])


class Encoder:
    """Adds a model's encoder to a graph.

    Args:
        graph: The graph to add to.
        saved: The model's settings and weights.
        quantised: Multiply in 8-bit integers. Each token gets a scale of its own, so that its result does not
            depend on the rest of the batch, as it would with one scale for a whole tensor. Where the
            weights come with `ranges`, those fix the scales, which is faster.
    """

    def __init__(self, graph: Graph, saved: SavedModel[Any], quantised: bool) -> None:
        self.op = graph
        self.saved = saved
        self.settings = saved.settings.encoder_config
        self.quantised = quantised

    def __call__(self, input_ids: Value) -> Value:
        """Return a vector for each turn, from `(turns, tokens)` ids."""
        op = self.op
        by_turn = op("Concat", op("Shape", input_ids), np.array([-1]), axis=0)
        tokens = op("Reshape", self.layers(self._embed(input_ids), by_turn), by_turn)
        if self.saved.settings.reads_context:
            return op("ReduceMean", tokens, ACROSS, keepdims=0)
        return op("Gather", tokens, np.int64(0), axis=1)

    def layers(self, embedded: Value, by_turn: Value | np.ndarray, attention_bias: Value = "") -> Value:
        """Return a row for each token, from the sums of its embeddings.

        Args:
            embedded: Those sums.
            by_turn: The shape that groups the rows by turn.
            attention_bias: What to add to the logits of attention, if anything.
        """
        tokens = self._norm(self._by_token(embedded), "encoder.embeddings")
        for number in range(self.settings.num_hidden_layers):
            tokens = self._layer(tokens, by_turn, f"encoder.encoder.layer.{number}", attention_bias)
        return tokens

    def _embed(self, input_ids: Value) -> Value:
        op, saved, name = self.op, self.saved, "encoder.embeddings.{}_embeddings.weight".format
        words = op("Cast", op("Gather", saved.stored(name("word")), input_ids), to=TensorProto.FLOAT)
        positions = saved[name("position")] + saved[name("token_type")][0]
        return op("Add", words, op("Slice", positions, np.array([0]), op("Shape", input_ids, start=1)))

    def _layer(self, tokens: Value, by_turn: Value | np.ndarray, name: str, attention_bias: Value) -> Value:
        op = self.op
        weight, bias = (
            np.concatenate(
                [self.saved[f"{name}.attention.self.{part}.{kind}"] for part in ("query", "key", "value")]
            )
            for kind in ("weight", "bias")
        )
        product = self._multiply(tokens, weight, f"{name}.attention.self")
        parts = op("Split", op("Reshape", product, by_turn), axis=2, num_outputs=3)
        masks = ("", attention_bias) if attention_bias else ()  # the first would be a mask of padding
        attended = op("MultiHeadAttention", *parts, bias, *masks, num_heads=self.settings.num_attention_heads)
        change = self._dense(self._by_token(attended), f"{name}.attention.output")
        tokens = self._norm(op("Add", change, tokens), f"{name}.attention.output")
        wide = op("Gelu", self._dense(tokens, f"{name}.intermediate"))
        change = self._dense(wide, f"{name}.output", after_gelu=True)
        return self._norm(op("Add", change, tokens), f"{name}.output")

    def _by_token(self, value: Value) -> Value:
        return self.op("Reshape", value, np.array([-1, self.settings.hidden_size]))

    def _norm(self, tokens: Value, name: str) -> Value:
        weight, bias = (self.saved[f"{name}.LayerNorm.{kind}"] for kind in ("weight", "bias"))
        return self.op("LayerNormalization", tokens, weight, bias, epsilon=self.settings.layer_norm_eps)

    def _dense(self, tokens: Value, name: str, after_gelu: bool = False) -> Value:
        product = self._multiply(tokens, self.saved[f"{name}.dense.weight"], name, after_gelu)
        return self.op("Add", product, self.saved[f"{name}.dense.bias"])

    def _multiply(self, tokens: Value, weight: np.ndarray, name: str, after_gelu: bool = False) -> Value:
        op = self.op
        if not self.quantised:
            return op("MatMul", tokens, weight.T)
        weight_scales = np.maximum(np.abs(weight).max(1), 1e-12) / WEIGHT_STEPS
        integers = np.rint(weight / weight_scales[:, None]).astype(np.int8).T

        zero, steps, least = (GELU_ZERO, GELU_STEPS, GELU_MIN_RANGE) if after_gelu else (128, 127, 1e-12)
        if name in self.saved.ranges:
            scale = np.float32(max(self.saved.ranges[name], least) / steps)
            rounded = op("QuantizeLinear", tokens, scale, np.uint8(zero))
            return op("MatMulIntegerToFloat", rounded, integers, scale, weight_scales, np.uint8(zero))
        largest = op("ReduceMax", tokens if after_gelu else op("Abs", tokens), ACROSS)
        scales = op("Div", op("Max", largest, np.float32(least)), np.float32(steps))
        flat = op("Reshape", scales, np.array([-1]))
        rounded = op("QuantizeLinear", tokens, flat, op("Expand", np.uint8(zero), op("Shape", flat)), axis=0)
        product = op("MatMulIntegerToFloat", rounded, integers, np.float32(1), weight_scales, np.uint8(zero))
        return op("Mul", product, scales)
