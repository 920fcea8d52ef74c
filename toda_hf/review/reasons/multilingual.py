"""Topics in fifty languages, from the public sentence encoder that the multilingual tagger is built on.

It gives a sentence and its translation nearly one vector. Its word embeddings alone would be much cheaper,
but sums of them group conversations by their language.
"""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise

import numpy as np
import regex

from toda_hf.data.words import UNSPACED_RUN
from toda_hf.ready_models import MULTILINGUAL
from toda_hf.ready_models.assembly import WEIGHTS
from toda_hf.ready_models.parts import TOKENIZER, Base
from toda_hf.review.reasons.topics import Topics, units, wording
from toda_hf.runtime.onnx.saved import EncoderSettings
from toda_hf.runtime.onnx.sentences import SentenceEncoder

ENCODER = Base(
    repo="sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2",
    revision="e8f8c211226b894fcb81acc59f3b34ba3efd5f42",
)
SHAPE = EncoderSettings(
    model_type="bert",
    hidden_act="gelu",
    hidden_size=384,
    num_hidden_layers=12,
    num_attention_heads=12,
    layer_norm_eps=1e-12,
)
# What is said whatever the need. Its directions are taken out of every vector, and so in every language.
SMALL_TALK = (
    *("Hello.", "Goodbye.", "Yes.", "No.", "Okay, I understand.", "I will try that.", "My name is Kim."),
    *("Thank you very much.", "Thank you for waiting.", "One moment, please.", "I am sorry to hear that."),
    *("How can I help you?", "Can you help me?", "I have a problem.", "I will check that for you."),
    "What is your email address?",
)
CACHED_TEXTS = 20_000
COMMON_TOKENS = 5000  # the vocabulary runs from frequent to rare, and these are the languages' function words
# No word starts at a vowel sign, or after one of the Thai vowels that stand before their consonant.
INSIDE_A_LETTER = regex.compile(r"[\p{M}\u0e30\u0e32\u0e33\u30fc]|(?<=[\u0e40-\u0e44]).")


class MultilingualTopics(Topics):
    """Adds up the sentences' vectors, each by its number of tokens."""

    most_tokens = 250
    min_likeness = 0.3
    min_word_weight = 0.7
    min_phrase_likeness = 0.2

    def __init__(self, encoder: SentenceEncoder) -> None:
        self._encoder = encoder
        small_talk = np.stack([encoder.vector(encoder.tokens_of(text)) for text in SMALL_TALK])
        self._no_subject = np.linalg.qr(small_talk.T).Q
        self._subject = lru_cache(CACHED_TEXTS)(self._subject_of)

    def tokens_of(self, text: str) -> list[int]:
        words = wording(text)
        return self._encoder.tokens_of(words) if any(map(str.isalpha, words)) else []

    def topic_of(self, texts: Sequence[Sequence[int]], weights: Sequence[float]) -> np.ndarray:
        topic = np.zeros(len(self._no_subject), np.float32)
        for tokens, weight in zip(texts, weights, strict=True):
            if tokens:
                topic += weight * len(tokens) * self._subject(tuple(tokens))[0]
        return topic

    def weight_of(self, word: str) -> float:
        return self._subject(tuple(self.tokens_of(word)))[1] if len(word) > 1 and self._is_rare(word) else 0.0

    def words_in(self, clause: str) -> list[tuple[int, int]]:
        """Return where each word starts and ends. Where no spaces tell, the encoder's tokens do."""
        words: list[tuple[int, int]] = []
        for start, end in super().words_in(clause):
            cuts = {start, end}
            for run in UNSPACED_RUN.finditer(clause, start, end):
                starts = (run.start() + at for at in self._encoder.token_starts(run[0]))
                cuts |= {*run.span(), *(at for at in starts if not INSIDE_A_LETTER.match(clause, at))}
            for first, last in pairwise(sorted(cuts)):
                # Many Chinese words of two characters are two tokens.
                is_pair = words and words[-1] == (first - 1, first) and last == first + 1
                if is_pair and all(map(self._is_rare, clause[first - 1 : last])):
                    first = words.pop()[0]
                words.append((first, last))
        return words

    def described(self, name: str, description: str) -> np.ndarray:
        lines = [regex.sub("[-_]", " ", name), *description.splitlines()]  # each example is a line
        return units(self.topic_of(list(map(self.tokens_of, lines)), [1.0] * len(lines)))

    def _is_rare(self, word: str) -> bool:
        return max(self.tokens_of(word), default=0) >= COMMON_TOKENS

    def _subject_of(self, tokens: tuple[int, ...]) -> tuple[np.ndarray, float]:
        """Return a text's vector without its small talk, and the share of its length that is left."""
        whole = self._encoder.vector(tokens)
        rest = whole - self._no_subject @ (whole @ self._no_subject)
        return rest, float(np.linalg.norm(rest) / np.linalg.norm(whole))


@cache
def load_multilingual_topics() -> MultilingualTopics:
    """Return the one `MultilingualTopics`, whose encoder is downloaded if it is not in the cache."""
    weights, tokenizer = (ENCODER.file(name, MULTILINGUAL) for name in (WEIGHTS, TOKENIZER))
    return MultilingualTopics(SentenceEncoder(weights, tokenizer, SHAPE))
