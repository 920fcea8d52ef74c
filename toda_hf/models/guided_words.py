"""Cuts the texts that the schema-guided tracker reads into tokens, and remembers the latest of them."""

import re
from functools import lru_cache
from typing import NamedTuple

from tokenizers import Tokenizer

from .values import VARIANTS, normalise, words_of

REMEMBERED_TEXTS = 4_096
# More than the model reads of a phrase. A server remembers the phrases of many requests' slots.
MAX_PHRASE_CHARACTERS, MAX_PHRASE_TOKENS = 600, 64
# Between the words of `checkInDate`, `check_in.date` or `Hotels2`.
NAME_BREAK = re.compile(r"[_./-]+|(?<=[a-z])(?=[A-Z\d])|(?<=[A-Z])(?=[A-Z][a-z])")
SURROGATE = re.compile("[\ud800-\udfff]")


class Token(NamedTuple):
    """A token, where it stands in its text, and whether a value can start or end with it."""

    id: int
    start: int
    end: int
    opens_word: bool
    closes_word: bool


class Words:
    """Tokenizes texts. Threads can share it.

    Args:
        tokenizer: An encoder's tokenizer, which is copied and left as it was.
    """

    def __init__(self, tokenizer: Tokenizer) -> None:
        self._tokenizer = Tokenizer.from_str(tokenizer.to_str())
        self._tokenizer.no_padding()
        self._tokenizer.no_truncation()
        self._tokenizer.encode_special_tokens = True  # a typed "[SEP]" is text
        self.opening, self.separator = self._tokenizer.encode("").ids
        self.tokens = lru_cache(REMEMBERED_TEXTS)(self._tokens)
        self._remembered_ids = lru_cache(8 * REMEMBERED_TEXTS)(self._ids)

    def ids(self, text: str) -> tuple[int, ...]:
        """Return the first tokens of a slot's name, description or value."""
        return self._remembered_ids(text[:MAX_PHRASE_CHARACTERS])

    def _ids(self, text: str) -> tuple[int, ...]:
        return tuple(token.id for token in self._tokens(text)[:MAX_PHRASE_TOKENS])

    def _tokens(self, text: str) -> tuple[Token, ...]:
        encoded = self._tokenizer.encode(SURROGATE.sub(" ", text), add_special_tokens=False)
        words = [None, *encoded.word_ids, None]
        return tuple(
            Token(id_, *offsets, words[at] != words[at + 1], words[at + 1] != words[at + 2])
            for at, (id_, offsets) in enumerate(zip(encoded.ids, encoded.offsets, strict=True))
        )


@lru_cache(REMEMBERED_TEXTS)
def as_words(name: str) -> str:
    """Return a name from code as plain words, such as `check in date`."""
    return NAME_BREAK.sub(" ", name).strip()


def form_of(value: str | None) -> str:
    """Return what two spellings of a value share. Here `none` is a value, since lists often have it."""
    return (normalise(value) or value.casefold()) if value else ""


@lru_cache(REMEMBERED_TEXTS)
def spoken(text: str) -> str:
    """Return a form of a text that holds the same form of each value that the text mentions."""
    keys = (VARIANTS.get(word.key, word.key).strip().removesuffix("s") for word in words_of(text))
    return f" {' '.join(filter(None, keys))} "
