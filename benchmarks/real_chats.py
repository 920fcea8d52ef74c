"""Score a tagger's acts, signals, outcomes and calibration on real support chats.

    python benchmarks/real_chats.py wmt24chat/validation.jsonl

The file has a chat on each line, with an `outcome` and `turns`. A turn has `speaker` and `text` and, if it
is labelled, `acts` and `signals`. docs/results.md says where the chats and their labels come from.
"""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import typer

from toda_hf import Tagger
from toda_hf.console import reporting
from toda_hf.data.dialogue import Dialogue, Row, Turn
from toda_hf.data.labels import SYSTEM, USER
from toda_hf.metrics.counts import score_labels
from toda_hf.tasks.acts.examples import SPEAKER_SIGNALS

# The acts that the chats were labelled with. They say nothing of the others.
SHARED_ACTS = ("ack", "bye", "inform", "request", "thank_you")
LABELLED_ACTS = {
    USER: (*SHARED_ACTS, "user-hi", "affirm", "user-negate"),
    SYSTEM: (
        *SHARED_ACTS,
        *("sys-hi", "reqalts", "sys-expl-confirm", "sys-offer", "sys-notify-success", "sys-notify-failure"),
    ),
}
BINS = 10
PLAUSIBLE = 0.1  # most scores are near 0 and rightly so, which flatters a calibration error over all of them


def calibration_error(scores: np.ndarray, true: np.ndarray) -> float:
    """Return the mean gap between scores and how often they come true, in ten bins of equal width."""
    bins = np.minimum(scores * BINS, BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, scores - true)).sum() / len(scores))


def calibration(pairs: np.ndarray) -> Row:
    """Return the calibration errors of pairs of a score and whether it came true."""
    return {
        "calibration_error": calibration_error(*pairs.T),
        "calibration_error_of_plausible": calibration_error(*pairs[pairs[:, 0] >= PLAUSIBLE].T),
    }


def score_layer(turns: Sequence[Row], layer: str, scores: str, names: Mapping[str, Sequence[str]]) -> Row:
    """Return the F1 and the calibration of the acts, or of the signals, of turns that have a `tag`."""
    predicted = [set(turn["tag"][layer]).intersection(names[turn["speaker"]]) for turn in turns]
    pairs = np.array(
        [
            (turn["tag"][scores][name], name in turn[layer])
            for turn in turns
            for name in names[turn["speaker"]]
        ]
    )
    return {
        "turns": len(turns),
        **calibration(pairs),
        **score_labels(predicted, [turn[layer] for turn in turns]),
    }


def score_chats(tagger: Tagger, chats: Sequence[Row]) -> Row:
    """Tag the chats from their speakers and text alone, and compare the tags with their labels."""
    dialogues = [
        Dialogue(chat["dialogue_id"], tuple(Turn(turn["speaker"], turn["text"]) for turn in chat["turns"]))
        for chat in chats
    ]
    tags = tagger.annotate_dialogues(dialogues)
    turns = [
        turn | {"tag": tag}
        for chat, own in zip(chats, tags, strict=True)
        for turn, tag in zip(chat["turns"], own, strict=True)
        if turn.get("acts") is not None
    ]
    results = {"acts": score_layer(turns, "acts", "scores", LABELLED_ACTS)}
    if tagger.signals:
        results["signals"] = score_layer(turns, "signals", "signal_scores", SPEAKER_SIGNALS)
    if tagger.outcomes:
        endings = [own[-1]["outcome_scores"] or {} for own in tags]
        told = [[max(scores, key=scores.__getitem__)] for scores in endings]
        outcomes = score_labels(told, [[chat["outcome"]] for chat in chats])
        pairs = np.array(
            [
                (score, name == chat["outcome"])
                for chat, scores in zip(chats, endings, strict=True)
                for name, score in scores.items()
            ]
        )
        summary = {"chats": len(chats), "accuracy": outcomes["micro_f1"]}
        results["outcomes"] = {**summary, **calibration(pairs), **outcomes}
    return results


def main(chats: Path, model: str | None = None) -> None:
    """Print the scores of the bundled tagger, or of another, as JSON."""
    with reporting():
        lines = chats.read_text(encoding="utf-8").splitlines()
        print(json.dumps(score_chats(Tagger(model), [json.loads(line) for line in lines]), indent=2))


if __name__ == "__main__":
    typer.run(main)
