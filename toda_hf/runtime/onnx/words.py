"""Tokenizes a word at a time where that gives the same tokens, since most words have come up before."""

from collections.abc import Callable
from functools import lru_cache, partial

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

KEPT_WORDS, KEPT_CHARACTERS = 30_000, 24  # about 7 MB


def tokenizing(tokenizer: Tokenizer) -> Callable[[str], list[int]]:
    """Return a function that gives `tokenizer.encode(text).ids`, several times as fast for BERT's."""
    if not _keeps_words_apart(tokenizer):
        return lambda text: tokenizer.encode(text).ids
    first, last = tokenizer.encode("").ids
    encode = partial(tokenizer.encode, add_special_tokens=False)
    recall = lru_cache(KEPT_WORDS)(lambda word: encode(word).ids)

    def tokenize(text: str) -> list[int]:
        ids = [first]
        for word in text.split(" "):
            ids += recall(word) if len(word) <= KEPT_CHARACTERS else encode(word).ids
        return [*ids, last]

    return tokenize


def _keeps_words_apart(tokenizer: Tokenizer) -> bool:
    """Return whether no token reaches over a space, or depends on what lies beyond one."""
    added = "".join(own.content for own in tokenizer.get_added_tokens_decoder().values())
    return (
        isinstance(tokenizer.normalizer, normalizers.BertNormalizer)
        and isinstance(tokenizer.pre_tokenizer, pre_tokenizers.BertPreTokenizer)
        and isinstance(tokenizer.model, models.WordPiece)
        and tokenizer.encode("a").special_tokens_mask == [1, 0, 1]
        and " " not in tokenizer.normalizer.normalize_str(added)
    )
