"""Counts and compares words, also in scripts that put no spaces between them."""

from math import ceil
from unicodedata import normalize

import regex  # unlike `re`, it knows scripts, and that a Thai or Hindi vowel sign is part of its word

EAST_ASIAN = r"\p{Han}\p{Hiragana}\p{Katakana}\u30fc\uff70"  # with the marks of a long vowel
SOUTHEAST_ASIAN = r"\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
UNSPACED = EAST_ASIAN + SOUTHEAST_ASIAN
UNSPACED_RUN = regex.compile(rf"[{EAST_ASIAN}]+|(?P<alphabetic>[{SOUTHEAST_ASIAN}]+)")
TERM = regex.compile(rf"(?P<unspaced>[{UNSPACED}]+)|[^\W{UNSPACED}]+")
CHARACTERS_PER_WORD, LETTERS_PER_WORD = 2, 4


def count_words(text: str) -> int:
    """Return how many words a text has, which is an estimate where no spaces part them."""
    if text.isascii() or not (runs := list(UNSPACED_RUN.finditer(text))):
        return len(text.split())
    spaced = sum(any(map(str.isalnum, word)) for word in UNSPACED_RUN.sub(" ", text).split())
    return spaced + sum(
        ceil(len(run[0]) / (LETTERS_PER_WORD if run["alphabetic"] else CHARACTERS_PER_WORD)) for run in runs
    )


def terms_of(text: str) -> list[str]:
    """Return a text's words in lower case. Without spaces, each two neighbouring characters stand for one."""
    terms: list[str] = []
    for match in TERM.finditer(text.casefold()):
        run = match[0]
        terms += [run[at : at + 2] for at in range(max(len(run) - 1, 1))] if match["unspaced"] else [run]
    return terms


def folded(text: str) -> str:
    """Return a text in the form that it shares with any other case, width, spacing or spelling of accents."""
    plain = text if text.isascii() else normalize("NFKC", text).replace("\u200b", "").replace("\u0130", "i")
    return " ".join(plain.casefold().split())
