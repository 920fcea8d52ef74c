"""Prints a tagger's scores on a terminal."""

from collections.abc import Mapping, Sequence

from toda_hf.metrics.types import ClassScores, GroupScores
from toda_hf.terminal import percents, print_table

SCORE_NAMES = {
    "micro_f1": "micro F1",
    "macro_f1": "macro F1",
    "thesis_macro_f1": "macro F1, thesis's form",
    "accuracy": "accuracy",
}


def show_scores(results: Sequence[GroupScores]) -> None:
    """Print each label's scores for each corpus and speaker, and then a summary of them all."""
    for result in results:
        show_classes(result["per_class"], f"{result['corpus']}, {result['speaker']} turns")
    figures = [{key: own for key, own in result.items() if isinstance(own, float)} for result in results]
    names = {key: name for key, name in SCORE_NAMES.items() if all(key in own for own in figures)}
    rows = [
        (result["corpus"], result["speaker"], f"{result['turns']:,}", *percents(*map(own.__getitem__, names)))
        for result, own in zip(results, figures, strict=True)
    ]
    print_table(["data", "speaker", "turns", *names.values()], [rows], numbers=len(names) + 1)


def show_classes(per_class: Mapping[str, ClassScores], title: str) -> None:
    """Print each label's precision, recall and F1."""
    rows = [
        (
            label,
            *(percents(row["precision"], row["recall"], row["f1"]) if row["support"] else "---"),
            f"{row['support']:,}",
        )
        for label, row in per_class.items()
    ]
    print_table(["label", "precision", "recall", "F1", "turns"], [rows], title, numbers=4)
