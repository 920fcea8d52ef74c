"""Check a built dataset against the statistics that the thesis gives. A difference ends with status 1.

python dataset_scripts/audit.py --data toda
"""

from collections.abc import Iterator
from typing import NamedTuple

import typer
from datasets import get_dataset_config_names

from toda_hf.console import reporting
from toda_hf.corpora.loading import load_config, read_rows
from toda_hf.data.dialogue import Row
from toda_hf.terminal import print_table

Dialogues = list[list[Row]]

# Dialogues and turns, from the thesis's table 3.2.
SIZES = {
    "dstc": (5_510, 88_650),
    "m2m": (3_008, 27_120),
    "frames": (1_369, 19_986),
    "sgd": (22_825, 463_284),
    "e2e": (10_087, 74_686),
    "multiwoz": (10_438, 143_048),
}
# The percentage of first user turns with an act, from its section 4.1.
OPENINGS = {
    ("e2e", "original"): {"request": 91.9, "inform": 3.3},
    ("e2e", "universal"): {"request": 6.7, "inform": 88.4},
    ("frames", "universal"): {"request": 1.1, "inform": 93.7},
}
OPENING_TOLERANCE = 1.5  # points: the thesis does not say which dialogues it counted
FRAMES_GREETINGS, GREETING_TOLERANCE = 300, 30  # "about 300"


class Check(NamedTuple):
    """A statistic as this build has it and as the thesis gives it."""

    what: str
    found: float
    thesis: float
    tolerance: float = 0


def all_dialogues(data: str, config: str) -> Dialogues:
    """Return the dialogues of all splits of a config."""
    return [dialogue for split in load_config(data, config).values() for dialogue in read_rows(split)]


def checks(data: str, corpus: str) -> Iterator[Check]:
    """Yield each statistic that the thesis gives for the corpus."""
    universal = all_dialogues(data, f"{corpus}-universal")
    yield Check("dialogues", len(universal), SIZES[corpus][0])
    yield Check("turns", sum(map(len, universal)), SIZES[corpus][1])
    for (name, schema), shares in OPENINGS.items():
        if name == corpus:
            dialogues = all_dialogues(data, f"{corpus}-{schema}")
            firsts = [
                turn for turns in dialogues for turn in [t for t in turns if t["speaker"] == "user"][:1]
            ]
            for act, share in shares.items():
                found = round(100 * sum(act in turn["labels"] for turn in firsts) / len(firsts), 1)
                yield Check(f"% of first user turns with {act}, {schema}", found, share, OPENING_TOLERANCE)
    if corpus == "frames":
        original = all_dialogues(data, "frames-original")
        gained = count(universal, {"user-hi", "sys-hi"}) - count(original, {"greeting"})
        yield Check("turns that gain a greeting", gained, FRAMES_GREETINGS, GREETING_TOLERANCE)


def count(dialogues: Dialogues, acts: set[str]) -> int:
    """Return the number of turns that have any of the acts."""
    return sum(not acts.isdisjoint(turn["labels"]) for turns in dialogues for turn in turns)


def verdict(check: Check, is_partial: bool) -> str:
    """Return the word for how the two figures compare. A partial copy may differ."""
    if abs(check.found - check.thesis) <= check.tolerance:
        return "agrees"
    return "partial copy" if is_partial else "DIFFERS"


def main(data: str = "toda") -> None:
    """Audit a built dataset against the thesis."""
    with reporting():
        load_config(data, "universal")
        sections = []
        for corpus in SIZES:
            if f"{corpus}-universal" in get_dataset_config_names(data):
                found = list(checks(data, corpus))
                is_partial = found[0].found < found[0].thesis
                sections.append(
                    [(corpus, c.what, verdict(c, is_partial), f"{c.found:,}", f"{c.thesis:,}") for c in found]
                )
    print_table(["corpus", "statistic", "verdict", "found", "thesis"], sections, numbers=2)
    if any("DIFFERS" in row for rows in sections for row in rows):
        raise typer.Exit(1)


if __name__ == "__main__":
    typer.run(main)
