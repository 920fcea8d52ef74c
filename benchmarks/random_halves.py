"""Count how often `toda compare` marks a difference between two random halves of one log.

    python benchmarks/random_halves.py wmt24chat/validation.jsonl examples/help_desk.csv

Each log is reviewed once. Trial number N shuffles its reviews with the seed N, and compares the halves on all
the usual measures. Any mark is a false one.
"""

import json
import random
from collections.abc import Sequence
from pathlib import Path

import typer

from toda_hf.console import reporting
from toda_hf.logs.layout import USUAL
from toda_hf.logs.reading import read_logs
from toda_hf.review import Review, Reviewer
from toda_hf.review.compare import Estimate, compare_groups, usual_measures

RESULTS = Path(__file__).with_name("results") / "random-halves.json"


def excludes_zero(difference: Estimate | None) -> bool:
    """Return whether a difference would look real to someone who read its interval alone."""
    _, low, high = difference or (0, None, None)
    return low is not None and high is not None and not low <= 0 <= high


def false_marks(reviews: Sequence[Review], trials: int) -> dict[str, float]:
    """Return the share of trials with a mark, and of those with an interval that excludes 0."""
    measures, half = usual_measures(reviews), len(reviews) // 2
    marked = uncorrected = 0
    for seed in range(trials):
        shuffled = random.Random(seed).sample(reviews, len(reviews))
        figures = compare_groups({"one": shuffled[:half], "other": shuffled[half:]}, measures=measures)
        marked += any(figure.marked for figure in figures)
        uncorrected += any(excludes_zero(figure.difference) for figure in figures)
    return {
        "conversations": len(reviews),
        "measures": len(measures),
        "trials": trials,
        "marked": marked / trials,
        "uncorrected": uncorrected / trials,
    }


def main(logs: list[Path], model: str = "bundled", trials: int = 200, out: Path = RESULTS) -> None:
    """Print the figures of each log, and write them to a file."""
    with reporting():
        reviewer = Reviewer(model)
        figures = {
            path.name: false_marks(reviewer.review_logs(read_logs([path], USUAL)).reviews, trials)
            for path in logs
        }
        out.write_text(json.dumps(figures, indent=2) + "\n", encoding="utf-8")
        print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    typer.run(main)
