"""Runs a tagger in ONNX Runtime. Its graphs are built from the checkpoint, so no ONNX file is kept."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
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

CALL_TOKENS = 256  # more would not fit a core's cache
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
        self._tokenizer = saved.tokenizer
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
        state, outcome_state = np.split(state[: len(vectors)], [config.context_size], axis=1)
        inputs = {"vectors": vectors, "speaker_ids": speaker_ids, "state": state}
        logits, states = ["logits", *["signal_logits"] * bool(config.signals)], ["next_state"]
        if config.outcomes:
            inputs["outcome_state"] = outcome_state
            logits, states = [*logits, "outcome_logits"], [*states, "next_outcome_state"]
        found = self._head.run(logits + states, inputs)
        return np.hstack(found[: len(logits)]), np.hstack(found[len(logits) :])

    def vectors(self, texts: list[str]) -> np.ndarray:
        """Return the encoder's vector of each text."""
        texts = [readable_text(text, self.config.max_turn_tokens) for text in texts]
        if not self._cache.maxsize:
            return self._encode(texts)
        with self._lock:
            known = {text: self._cache[text] for text in texts if text in self._cache}
        new = [text for text in dict.fromkeys(texts) if text not in known]
        # Copies, or one kept row would keep its whole batch.
        fresh = {text: vector.copy() for text, vector in zip(new, self._encode(new), strict=True)}
        with self._lock:
            self._cache.update(fresh)
        known |= fresh
        return np.stack([known[text] for text in texts])

    def _encode(self, texts: list[str]) -> np.ndarray:
        tokens = [ends(self._tokenizer.encode(text).ids, self.config.max_turn_tokens) for text in texts]
        vectors = np.empty((len(texts), self.config.encoder_config.hidden_size), np.float32)

        def encode(rows: list[int]) -> None:
            input_ids = np.array([tokens[row] for row in rows], np.int64)
            vectors[rows] = self._encoder.run(None, {"input_ids": input_ids})[0]

        if len(texts) == 1:
            encode([0])
        else:
            # A batch for each core beats all cores on one batch, whose many small operators do not divide.
            with ThreadPoolExecutor(cores()) as pool:
                list(pool.map(encode, _of_one_length(tokens)))
        return vectors


def cores() -> int:
    """Return how many threads to use: `OMP_NUM_THREADS`, as in torch, or else one for each usable core."""
    asked = os.environ.get("OMP_NUM_THREADS", "")
    if asked.isdecimal() and int(asked):
        return int(asked)
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _of_one_length(tokens: list[list[int]]) -> Iterator[list[int]]:
    by_length = defaultdict(list)
    for row, ids in enumerate(tokens):
        by_length[len(ids)].append(row)
    for length, rows in sorted(by_length.items(), reverse=True):
        size = max(CALL_TOKENS // length, 1)
        yield from (rows[start : start + size] for start in range(0, len(rows), size))


def session_of(graph: Graph) -> onnxruntime.InferenceSession:
    """Return a session that runs a graph on the calling thread."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.enable_mem_pattern = False  # it would plan and keep memory for each of many shapes
    options.log_severity_level = 4  # its errors are raised too
    return onnxruntime.InferenceSession(graph.to_bytes(), options, providers=["CPUExecutionProvider"])
