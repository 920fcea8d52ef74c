"""Compare the support corpus's labels with a second, blind labelling of 80 random conversations.

    python benchmarks/agreement.py --data toda

The same language model made both, so agreement shows that the guide is consistent, and not that people would
agree with it.
"""

import json
from pathlib import Path

import typer

from toda_hf.console import reporting
from toda_hf.corpora.loading import load_config, read_dialogues
from toda_hf.corpora.support.files import labellings_in
from toda_hf.data.labels import ACTS, SIGNALS
from toda_hf.metrics.counts import score_labels

SECOND = Path(__file__).with_name("second_labelling.txt")


def main(data: str = "toda") -> None:
    """Print the F1 of one labelling against the other, and how many outcomes are equal, as JSON."""
    with reporting():
        second = {f"support-{name}": own for name, own in labellings_in([SECOND]).items()}
        splits = load_config(data, "support").values()
        dialogues = [own for split in splits for own in read_dialogues(split) if own.id in second]
    first_labels = [(*(turn.labels or ()), *(turn.signals or ())) for own in dialogues for turn in own.turns]
    second_labels = [labels for own in dialogues for _, labels in second[own.id].turns]
    ended = [own for own in dialogues if own.fields.get("outcome")]
    results = {
        "conversations": len(dialogues),
        "turns": len(first_labels),
        "acts_micro_f1": score_labels(second_labels, first_labels, ACTS)["micro_f1"],
        "signals_micro_f1": score_labels(second_labels, first_labels, SIGNALS)["micro_f1"],
        "outcomes": len(ended),
        "equal_outcomes": sum(own.fields["outcome"] == second[own.id].outcome for own in ended),
    }
    print(json.dumps(results, indent=2))


if __name__ == "__main__":
    typer.run(main)
