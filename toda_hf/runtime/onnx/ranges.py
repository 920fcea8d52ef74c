"""Measures how large an encoder's values get, so that 8 bits need not find each token's scale as they run."""

from collections import defaultdict
from collections.abc import Iterable

import numpy as np

from toda_hf.models.encoding import ends
from toda_hf.runtime.onnx.encoder import Encoder
from toda_hf.runtime.onnx.graph import Graph, Value
from toda_hf.runtime.onnx.runner import session_of
from toda_hf.runtime.onnx.saved import SavedTagger

COVERED = 0.999  # the share of tokens that are not clipped; covering all would coarsen the rest


class _Probe(Encoder):
    """An encoder whose graph also gives, for each product, the largest value of each token that goes in."""

    def _multiply(self, tokens: Value, weight: np.ndarray, name: str, after_gelu: bool = False) -> Value:
        self.op.output(name, self.op("ReduceMax", self.op("Abs", tokens), np.array([1])), ["rows", 1])
        return super()._multiply(tokens, weight, name, after_gelu)


def measure_ranges(saved: SavedTagger, texts: Iterable[str]) -> dict[str, float]:
    """Return the range of the values that each of the encoder's matrices meets in these texts."""
    graph = Graph()
    _Probe(graph, saved, quantised=False)(graph.input("input_ids", np.int64, ["turns", "tokens"]))
    session, largest = session_of(graph), defaultdict(list)
    for text in texts:
        ids = ends(saved.tokenizer.encode(text).ids, saved.settings.max_turn_tokens)
        found = session.run(None, {"input_ids": np.array([ids], np.int64)})
        for output, values in zip(session.get_outputs(), found, strict=True):
            largest[output.name].append(values)
    return {name: round(float(np.quantile(np.concatenate(own), COVERED)), 4) for name, own in largest.items()}
