"""Table 8: how large each method's dialogues are, and how much of their sources' wording they keep."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from sacrebleu.metrics import BLEU

from toda_hf.augment.method import DialogueRows
from toda_hf.corpora.card import AUGMENTED_KEY, is_built_dataset, read_header
from toda_hf.corpora.loading import load_split, read_rows
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SYSTEM

HEADER = ("method", "dialogues", "user turns", "turns a dialogue", "words a turn", "BLEU-2")
ORIGINAL = "original"


def statistics(folders: Sequence[Path]) -> list[list[str]]:
    """Return a row for the original dialogues and one for each method, counting only users' turns."""
    rows: list[list[str]] = []
    for folder in folders:
        if not is_built_dataset(folder) or AUGMENTED_KEY not in (header := read_header(folder)):
            raise TodaError(f"{folder} is not a dataset that `toda augment` wrote.")
        dialogues = read_rows(load_split(str(folder), header["configs"][0]["config_name"], "train"))
        by_id = {turns[0]["dialogue_id"]: turns for turns in dialogues}
        groups: dict[str, list[DialogueRows]] = {}
        for turns in dialogues:
            groups.setdefault(turns[0]["augmentation"] or ORIGINAL, []).append(turns)
        for method, own in groups.items():
            bleu = "-" if method == ORIGINAL else _bleu(own, [by_id[turns[0]["source_id"]] for turns in own])
            row = [method, *_sizes(own), bleu]
            rows += [row] * (row not in rows)
    return rows


def _texts(turns: DialogueRows) -> list[str]:
    return [turn["text"] for turn in turns if turn["speaker"] != SYSTEM]


def _sizes(dialogues: list[DialogueRows]) -> list[str]:
    words = [len(text.split()) for turns in dialogues for text in _texts(turns)]
    means = (len(words) / len(dialogues), fmean(words or [0]))
    return [f"{len(dialogues):,}", f"{len(words):,}", *(f"{mean:.1f}" for mean in means)]


def _bleu(new: list[DialogueRows], sources: list[DialogueRows]) -> str:
    """Return the BLEU-2, from 0 to 1, of the new turns against their sources' turns in the same places."""
    pairs = [
        pair
        for turns, source in zip(new, sources, strict=True)
        for pair in zip(_texts(turns), _texts(source), strict=False)
    ]
    scorer = BLEU(lowercase=True, force=True, max_ngram_order=2)
    return (
        f"{scorer.corpus_score([text for text, _ in pairs], [[text for _, text in pairs]]).score / 100:.3f}"
    )
