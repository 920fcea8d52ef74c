"""Score the rule "the user says yes before a write" against verdicts on 100 writes of tau-bench.

    python benchmarks/yes_before_write.py tau-bench/historical_trajectories/gpt-4o-airline.json

yes_before_write.csv names each write by its run and its place among the run's tool calls, from 0. The
verdicts are model-labelled, and docs/check.md explains them.
"""

import csv
import json
from collections import Counter
from pathlib import Path

import typer

from toda_hf import Tagger
from toda_hf.console import reporting
from toda_hf.logs.layout import USUAL
from toda_hf.logs.reading import read_logs
from toda_hf.review.rules.events import Conversation, Event
from toda_hf.review.rules.kinds import BEFORE, Rule
from toda_hf.runtime.streaming import annotating

VERDICTS = Path(__file__).with_suffix(".csv")
RESULTS = Path(__file__).with_name("results") / "yes-before-write.json"
WRITES = ("tool book_*", "tool cancel_*", "tool update_*", "tool send_*")
NEEDS = ("user affirm", "user says yes")  # the example's rule, and what a search for the word would do


def read_verdicts(runs: Path, tagger: Tagger) -> list[tuple[Conversation, int, str]]:
    """Return each judged write as its tagged conversation, its position in that, and its verdict."""
    with annotating(read_logs([runs], USUAL), tagger) as pieces:
        conversations = {
            (str(dialogue.fields["task_id"]), str(dialogue.fields["trial"])): Conversation(dialogue, tags)
            for piece in pieces
            for _, dialogue, tags in piece
        }
    writes = []
    for row in csv.DictReader(VERDICTS.read_text(encoding="utf-8").splitlines()):
        conversation = conversations[row["task_id"], row["trial"]]
        writes.append((conversation, list(conversation.calls)[int(row["call"])], row["verdict"]))
    return writes


def score(rule: Rule, writes: list[tuple[Conversation, int, str]]) -> dict[str, object]:
    """Return how many writes of each verdict the rule flags, and how often it agrees that there was a yes."""
    flagged = Counter(
        verdict
        for conversation, position, verdict in writes
        if any(fault.position == position for fault in rule.faults(conversation) or ())
    )
    totals = Counter(verdict for _, _, verdict in writes)
    agreed = totals["yes"] - flagged["yes"] + flagged["chose"] + flagged["no"]
    return {
        "agreement": agreed / len(writes),
        "flagged": {verdict: f"{flagged[verdict]} of {total}" for verdict, total in totals.items()},
    }


def main(runs: Path, model: str = "bundled", out: Path = RESULTS) -> None:
    """Print the figures, and write them to a file."""
    with reporting():
        tagger = Tagger(model)
        writes, figures = read_verdicts(runs, tagger), {}
        for need in NEEDS:
            triggers, needs = tuple(map(Event.parse, WRITES)), (Event.parse(need),)
            rule = Rule(name=need, place=need, kind=BEFORE, triggers=triggers, needs=needs, within=1)
            figures[need] = score(rule.bound(tagger.speaker_labels), writes)
        out.write_text(json.dumps(figures, indent=2) + "\n", encoding="utf-8")
        print(json.dumps(figures, indent=2))


if __name__ == "__main__":
    typer.run(main)
