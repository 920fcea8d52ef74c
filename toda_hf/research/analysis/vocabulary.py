"""Figure 1: how far the commonest words of general English, of DialoGLUE and of the target are the same."""

import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from toda_hf.corpora.card import TEXT_CONFIG
from toda_hf.corpora.loading import load_split
from toda_hf.data.errors import TodaError
from toda_hf.research.analysis.pictures import picture

TOP = 10_000


def commonest(texts: Iterable[str]) -> set[str]:
    """Return the `TOP` commonest words of the texts, whatever their case."""
    counts = Counter(word for text in texts for word in re.findall(r"[^\W\d_]+", text.casefold()))
    # `most_common` would settle ties by order, in favour of the corpus that DialoGLUE starts with.
    return set(sorted(counts, key=lambda word: (-counts[word], word))[:TOP])


def overlaps(vocabularies: list[set[str]]) -> np.ndarray:
    """Return a matrix with the percentage of each row's words that each column's vocabulary has too."""
    return np.array([[100 * len(row & column) / len(row) for column in vocabularies] for row in vocabularies])


def draw_overlap(books: Path, data: str, config: str, out: Path) -> None:
    """Draw the overlaps among the words of `books`, of DialoGLUE and of a config's training split."""
    try:
        with books.open(encoding="utf-8-sig") as file:
            vocabularies = {books.name: commonest(file)}
    except UnicodeDecodeError as error:
        raise TodaError(f"{books} is not UTF-8 text. Save it as that.") from error
    if not vocabularies[books.name]:
        raise TodaError(f"{books} has no words.")
    for name, own in ((f"DAPT: {TEXT_CONFIG}", TEXT_CONFIG), (f"TAPT: {config}", config)):
        vocabularies[name] = commonest(load_split(data, own, "train").to_dict()["text"])
    shares = overlaps(list(vocabularies.values()))

    with picture(out, (7, 5)) as axes:
        axes.imshow(shares, cmap="Blues", vmin=0, vmax=100)
        names = [name.replace(": ", "\n")[:40] for name in vocabularies]
        sizes = [
            f"{name}\n{len(words):,} words" for name, words in zip(names, vocabularies.values(), strict=True)
        ]
        axes.set_xticks(range(len(names)), names)
        axes.set_yticks(range(len(names)), sizes)
        for (row, column), share in np.ndenumerate(shares):
            axes.text(column, row, f"{share:.1f}", ha="center", va="center", color="w" if share > 60 else "k")
        axes.set_title("Of each row's commonest words,\nthe % that the column has")
