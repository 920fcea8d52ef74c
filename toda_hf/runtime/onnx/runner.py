"""Runs a tagger in ONNX Runtime. Its graphs are built from the checkpoint, so no ONNX file is kept."""

import os
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, contextmanager
from itertools import islice
from threading import Lock

import numpy as np
import onnxruntime
from cachetools import LRUCache

from toda_hf.data.dialogue import Turn
from toda_hf.data.errors import TodaError
from toda_hf.models.checks import damaged
from toda_hf.models.encoding import ends, readable_text
from toda_hf.runtime.onnx.encoder import Encoder
from toda_hf.runtime.onnx.graph import Graph
from toda_hf.runtime.onnx.head import Head
from toda_hf.runtime.onnx.saved import SavedTagger
from toda_hf.runtime.onnx.words import tokenizing

CALL_VALUES = 256 * 384  # a call's tokens times the encoder's width: more would not fit a core's cache
RUNTIME_ERRORS = (
    onnxruntime.capi.onnxruntime_pybind11_state.Fail,
    onnxruntime.capi.onnxruntime_pybind11_state.InvalidArgument,
)


class OnnxRunner:
    """Runs a saved context model or TODA-BERT on the CPU.

    Args:
        saved: The tagger's settings, weights and tokenizer.
        quantised: Run the encoder in 8 bits.
        cache_size: How many recent texts need not be encoded again.
    """

    def __init__(self, saved: SavedTagger, quantised: bool, cache_size: int) -> None:
        self.config = saved.settings
        self._tokenize = tokenizing(saved.tokenizer)
        self._cache: LRUCache[str, np.ndarray] = LRUCache(cache_size)
        self._lock = Lock()

        shape = ("turns", self.config.encoder_config.hidden_size)
        encoder, head = Graph(), Graph()
        try:
            input_ids = encoder.input("input_ids", np.int64, ["turns", "tokens"])
            encoder.output("vectors", Encoder(encoder, saved, quantised)(input_ids), shape)
            Head(head, saved, with_outcomes=True)(head.input("vectors", np.float32, shape))
            self._encoder, self._head = session_of(encoder), session_of(head)
            logits, _ = self.next_logits(Turn(self.config.speakers[0], "hello"), None)
            logits.reshape(len(self.config.outputs))
        except TodaError:
            raise
        except (*RUNTIME_ERRORS, ValueError, LookupError) as error:
            raise damaged(saved.name, "the weights do not fit it") from error
        saved.check_all_read()

    def logits_of(self, dialogues: Sequence[Sequence[Turn]]) -> np.ndarray:
        """Return `(dialogues, turns, outputs)` logits for dialogues that are sorted longest first."""
        turns = [turn for dialogue in dialogues for turn in dialogue]
        vectors, speaker_ids = self.vectors([turn.text for turn in turns]), self._speaker_ids(turns)
        lengths = np.array([len(dialogue) for dialogue in dialogues])
        starts = lengths.cumsum() - lengths
        logits = np.zeros((len(dialogues), lengths[0], len(self.config.outputs)), np.float32)
        state = None
        for position in range(lengths[0]):
            rows = starts[lengths > position] + position
            logits[: len(rows), position], state = self._step(vectors[rows], speaker_ids[rows], state)
        return logits

    def next_logits(self, turn: Turn, state: np.ndarray | None) -> tuple[np.ndarray, np.ndarray | None]:
        """Return one row of logits, and the state to pass with the dialogue's next turn."""
        return self._step(self.vectors([turn.text]), self._speaker_ids([turn]), state)

    def _speaker_ids(self, turns: Sequence[Turn]) -> np.ndarray:
        speakers = self.config.speakers
        return np.array([speakers.index(turn.speaker) for turn in turns], np.int64)

    def _step(
        self, vectors: np.ndarray, speaker_ids: np.ndarray, state: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray | None]:
        if not self.config.reads_context:
            return self._head.run(["logits"], {"vectors": vectors})[0], None
        config = self.config
        if state is None:
            size = config.context_size + config.outcome_size * bool(config.outcomes)
            state = np.zeros((len(vectors), size), np.float32)
        state = state[: len(vectors)]
        inputs = {"vectors": vectors, "speaker_ids": speaker_ids, "state": state[:, : config.context_size]}
        logits, states = ["logits", *["signal_logits"] * bool(config.signals)], ["next_state"]
        if config.outcomes:
            inputs["outcome_state"] = state[:, config.context_size :]
            logits, states = [*logits, "outcome_logits"], [*states, "next_outcome_state"]
        found = self._head.run(logits + states, inputs)
        return np.concatenate(found[: len(logits)], 1), np.concatenate(found[len(logits) :], 1)

    def vectors(self, texts: list[str]) -> np.ndarray:
        """Return the encoder's vector of each text."""
        texts = [readable_text(text, self.config.max_turn_tokens) for text in texts]
        if not self._cache.maxsize:
            with self._encoding(texts) as vectors:
                pass
            return vectors
        with self._caching(texts) as known:
            pass
        return np.stack([known[text] for text in texts])

    def preparing(self, turns: Iterable[Turn]) -> AbstractContextManager[object]:
        """Encode turns on other threads while the block runs, for a later call to find in the cache."""
        kept = islice(turns, int(self._cache.maxsize) // 2)
        return self._caching([readable_text(turn.text, self.config.max_turn_tokens) for turn in kept])

    @contextmanager
    def _caching(self, texts: list[str]) -> Iterator[dict[str, np.ndarray]]:
        """Give each text's vector. Those that the cache lacks are there once the block has ended."""
        with self._lock:
            known = {text: self._cache[text] for text in texts if text in self._cache}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        with self._encoding(new) as vectors:
            yield known
        # Copies, or one kept row would keep its whole batch.
        fresh = {text: vector.copy() for text, vector in zip(new, vectors, strict=True)}
        with self._lock:
            self._cache.update(fresh)
        known |= fresh

    @contextmanager
    def _encoding(self, texts: list[str]) -> Iterator[np.ndarray]:
        """Give an array that holds the texts' vectors once the block has ended."""
        tokens = [ends(self._tokenize(text), self.config.max_turn_tokens) for text in texts]
        width = self.config.encoder_config.hidden_size
        vectors = np.empty((len(texts), width), np.float32)

        def encode(rows: list[int]) -> None:
            input_ids = np.array([tokens[row] for row in rows], np.int64)
            vectors[rows] = self._encoder.run(None, {"input_ids": input_ids})[0]

        if len(texts) == 1:
            encode([0])
            yield vectors
            return
        # A batch for each core beats all cores on one batch, whose many small operators do not divide.
        pool = ThreadPoolExecutor(cores())
        try:
            encoded = pool.map(encode, _of_one_length(tokens, CALL_VALUES // width))
            yield vectors
            list(encoded)
        finally:
            pool.shutdown(cancel_futures=True)  # so that Ctrl-C need not wait for them


def cores() -> int:
    """Return how many threads to use: `OMP_NUM_THREADS`, as in torch, or else one for each usable core."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _of_one_length(tokens: list[list[int]], call_tokens: int) -> Iterator[list[int]]:
    by_length = defaultdict(list)
    for row, ids in enumerate(tokens):
        by_length[len(ids)].append(row)
    for length, rows in sorted(by_length.items(), reverse=True):
        size = max(call_tokens // length, 1)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


def session_of(graph: Graph) -> onnxruntime.InferenceSession:
    """Return a session that runs a graph on the calling thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would plan and keep memory for each of many shapes
    options.log_severity_level = 4  # its errors are raised too
    model, large = graph.in_parts()
    if values := [onnxruntime.OrtValue.ortvalue_from_numpy(array) for array in large.values()]:
        options.add_external_initializers(list(large), values)
    return onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
