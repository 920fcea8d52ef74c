"""What TripPy reads: the user's turn, the system's, then earlier ones, with marks on the values it knows."""

from dataclasses import dataclass

import numpy as np
from transformers import PreTrainedTokenizerBase

from .configuration_tracker import TripPyConfig
from .encoding import TOKENIZING, readable_text
from .known_values import KnownValues
from .tracking import USER, Memory
from .values import Word, loose, phrases, words_of

ROLES = OTHER, NEW_USER, NEW_SYSTEM, EARLIER_USER, EARLIER_SYSTEM = range(5)
# For a token and a slot. The last marks the slot's present value.
TOKEN_MARKS = KNOWN_START, KNOWN_INSIDE, KNOWN_END, PRESENT = range(4)
SLOT_MARKS = FILLED, TOPIC, OFFERED = range(3)


@dataclass
class Passage:
    """A turn's words that fit in the input, each with its first and last token there."""

    role: int
    text: str
    words: list[Word]
    tokens: list[tuple[int, int]]


@dataclass
class TripPyInput:
    """One example's tokens and marks, with the words that a span can be copied from."""

    memory: Memory
    ids: list[int]
    passages: list[Passage]
    roles: np.ndarray  # (tokens,)
    token_marks: np.ndarray  # (tokens, slots, marks)
    slot_marks: np.ndarray  # (slots, marks)


def read_memory(
    memory: Memory, tokenizer: PreTrainedTokenizerBase, config: TripPyConfig, known: KnownValues
) -> TripPyInput:
    """Return TripPy's input for the user's turn that this memory ends with."""
    user, system, earlier = memory.context()
    positions = config.encoder_config.max_position_embeddings - 2  # RoBERTa's start at 2
    limit, budget = min(config.max_turn_tokens, (positions - 3) // 2), min(config.max_tokens, positions)
    ids, roles, passages = [tokenizer.cls_token_id], [OTHER], []

    def add(role: int, text: str, room: int) -> None:
        text, own, offsets = _tokenize(text, tokenizer, limit)
        passages.append(_passage(role, text, offsets[:room], len(ids)))
        ids.extend([*own[:room], tokenizer.sep_token_id])
        roles.extend([role] * (len(ids) - len(roles)))

    add(NEW_USER, user, limit)
    add(NEW_SYSTEM, system, limit)
    for speaker, text in earlier:
        if len(ids) + 1 < budget:
            add(EARLIER_USER if speaker == USER else EARLIER_SYSTEM, text, budget - len(ids) - 1)

    slots = config.slots
    marks = [[slot in own for own in (memory.state, memory.topic, memory.offered)] for slot in slots]
    token_marks = _mark_values(passages, len(ids), [memory.state.get(slot) for slot in slots], known)
    return TripPyInput(memory, ids, passages, np.array(roles), token_marks, np.array(marks))


def _tokenize(
    text: str, tokenizer: PreTrainedTokenizerBase, limit: int
) -> tuple[str, list[int], list[tuple[int, int]]]:
    """Return the text, cut to its two ends if it is too long, with the ids and offsets of its tokens."""
    text = readable_text(text, limit)
    while True:
        with TOKENIZING:
            options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
            encoded = tokenizer(text, return_offsets_mapping=True, **options)
        offsets = encoded["offset_mapping"]
        if len(offsets) <= limit:
            return text, encoded["input_ids"], offsets
        kept = max(limit // 2 - 1, 1)
        shorter = f"{text[: offsets[kept - 1][1]]} {text[offsets[-kept][0] :]}"
        text = shorter if len(shorter) < len(text) else text[: len(text) // 2]


def _passage(role: int, text: str, offsets: list[tuple[int, int]], first_token: int) -> Passage:
    starts, ends = np.array(offsets, dtype=np.int64).reshape(-1, 2).T
    words, tokens = [], []
    for word in words_of(text):
        first, last = ends.searchsorted(word.start, "right"), starts.searchsorted(word.end) - 1
        if first <= last and ends[last] >= word.end:
            words.append(word)
            tokens.append((first_token + int(first), first_token + int(last)))
    return Passage(role, text, words, tokens)


def _mark_values(
    passages: list[Passage], size: int, state: list[str | None], known: KnownValues
) -> np.ndarray:
    marks = np.zeros((size, len(state), len(TOKEN_MARKS)), dtype=bool)
    present: dict[str, list[int]] = {}
    for slot, value in enumerate(state):
        if value:
            present.setdefault(loose(value), []).append(slot)
    for passage in passages:
        for (first, last), key in phrases(passage.words):
            if key in known.slots_of or key in present:
                start, end = passage.tokens[first][0], passage.tokens[last][1]
                slots = known.slots_of.get(key, [])
                marks[start, slots, KNOWN_START] = marks[end, slots, KNOWN_END] = True
                marks[start : end + 1, slots, KNOWN_INSIDE] = True
                marks[start : end + 1, present.get(key, []), PRESENT] = True
    return marks
