"""Runs a public sentence encoder of BERT's architecture in ONNX Runtime, straight from its own files."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from toda_hf.runtime.onnx.encoder import Encoder
from toda_hf.runtime.onnx.graph import Graph
from toda_hf.runtime.onnx.runner import session_of
from toda_hf.runtime.onnx.saved import EncoderSettings, SavedTagger, Settings

MAX_TOKENS = 64  # the rest of a text is not read


class SentenceEncoder:
    """Gives a vector for what a text means, in 8 bits.

    Args:
        weights: Its `model.safetensors`.
        tokenizer: Its `tokenizer.json`.
        settings: Its shape, as its `config.json` has it.
    """

    def __init__(self, weights: Path, tokenizer: Path, settings: EncoderSettings) -> None:
        self._tokenizer = Tokenizer.from_file(str(tokenizer))
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # a typed "</s>" is text
        self._first, self._last = self._tokenizer.encode("").ids
        saved, graph = _SavedEncoder(weights, settings), Graph()
        name = "embeddings.{}_embeddings.weight".format
        self._words = saved.file.get_slice(name("word"))  # 400 MB, which can stay on the disk
        self._positions = saved[name("position")] + saved[name("token_type")][0]
        shape = ("tokens", settings.hidden_size)
        embedded = graph.input("embedded", np.float32, shape)
        one_text = graph("Concat", np.array([1]), graph("Shape", embedded, end=1), np.array([-1]), axis=0)
        graph.output("states", Encoder(graph, saved, quantised=True).layers(embedded, one_text), shape)
        self._session = session_of(graph)

    def tokens_of(self, text: str) -> list[int]:
        """Return the ids of a text's first tokens."""
        return self._tokenizer.encode(text, add_special_tokens=False).ids[:MAX_TOKENS]

    def token_starts(self, text: str) -> list[int]:
        """Return the position in a text at which each of its tokens starts."""
        return [start for start, _ in self._tokenizer.encode(text, add_special_tokens=False).offsets]

    def vector(self, tokens: Sequence[int]) -> np.ndarray:
        """Return the vector of the text with these tokens."""
        words = np.stack([self._words[token] for token in (self._first, *tokens, self._last)])
        embedded = np.add(words, self._positions[: len(words)], dtype=np.float32)
        return self._session.run(None, {"embedded": embedded})[0].mean(0)


class _SavedEncoder(SavedTagger):
    """Gives a bare encoder's weights by the names that they have in a model of toda's."""

    def __init__(self, weights: Path, settings: EncoderSettings) -> None:
        self.name, self.file = str(weights), safe_open(weights, framework="numpy")
        self.settings = Settings.model_construct(encoder_config=settings)
        self.ranges = {}

    def stored(self, key: str) -> np.ndarray:
        return self.file.get_tensor(key.removeprefix("encoder."))
