"""Examples from a user's own labelled turns."""

import random
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import Any

from toda_hf.data.errors import TodaError
from toda_hf.data.labels import ACTS, SPEAKERS
from toda_hf.data.rows import group_dialogues
from toda_hf.logs.dialogues import gather_turns
from toda_hf.logs.log import Log
from toda_hf.tasks.acts.augmenting import augmented_examples
from toda_hf.tasks.acts.examples import Dialogue, Examples, label_dialogues
from toda_hf.training.recipe import Recipe
from toda_hf.training.sources import own_source

RARE = 5  # examples, below which a label is seldom learnt
MAX_LABELS = 1_000
RUN_TURNS = 20  # the length of the runs that a file of one dialogue is cut into
MAX_DIALOGUE_TURNS = 200  # a longer one is cut too, to bound a batch's memory


def file_examples(logs: Sequence[Log], recipe: Recipe) -> Examples:
    name, holdout = recipe.data, recipe.holdout
    turns = gather_turns(logs, labelled=True)
    _unify_spellings(turns)
    counts = Counter(label for turn in turns for label in turn["labels"] or ())
    _check_counts(counts, turns, name)
    labels = sorted(counts, key=ACTS.index if set(counts) <= set(ACTS) else str.casefold)
    used = {(turn["speaker"], label) for turn in turns for label in turn["labels"] or ()}
    speaker_labels = {
        speaker: [label for label in labels if (speaker, label) in used] for speaker in SPEAKERS
    }
    weights = {speaker: dict.fromkeys(own, 1.0) for speaker, own in speaker_labels.items()}

    whole = [dialogue["turns"] for dialogue in group_dialogues(turns)]
    size = RUN_TURNS if len(whole) == 1 else MAX_DIALOGUE_TURNS
    runs = [turns[start : start + size] for turns in whole for start in range(0, len(turns), size)]
    dialogues = [
        _until_last_label(turns) for turns in label_dialogues(runs, lambda turn: weights[turn["speaker"]])
    ]
    train, validation = _hold_out(dialogues, holdout, counts, random.Random(recipe.data_seed))
    if holdout and not validation:
        warnings.warn(f"{name} has too few dialogues to hold some out, so there are no scores.", stacklevel=2)
    train += augmented_examples(train, recipe)
    return Examples(labels, speaker_labels, train, validation, [own_source(recipe)])


def _unify_spellings(turns: list[dict[str, Any]]) -> None:
    """`Refund` and `refund` are one label: a universal act if all are, else as it is most often typed."""
    counts = Counter(label for turn in turns for label in turn["labels"] or ())
    spellings = {label.casefold(): label for label, _ in reversed(counts.most_common())}
    if set(spellings) <= set(ACTS):
        spellings = {act: act for act in ACTS}
    for turn in turns:
        if turn["labels"]:
            turn["labels"] = list(dict.fromkeys(spellings[label.casefold()] for label in turn["labels"]))


def _check_counts(counts: Counter[str], turns: list[dict[str, Any]], name: str) -> None:
    if len(counts) < 2 and not (counts and any(turn["labels"] == [] for turn in turns)):
        raise TodaError(
            f"{name} has {len(counts)} label(s), and nothing to tell apart. Use at least two, or mark "
            "turns that have none with []; an empty cell means not labelled."
        )
    if len(counts) > MAX_LABELS:
        raise TodaError(f"{name} has {len(counts):,} different labels, over the limit of {MAX_LABELS:,}.")
    if rare := [f"{label} ({count})" for label, count in sorted(counts.items()) if count < RARE]:
        warnings.warn(
            f"{len(rare)} label(s) have under {RARE} examples, too few to learn: {', '.join(rare[:20])}.",
            stacklevel=3,
        )


def _until_last_label(turns: Dialogue) -> Dialogue:
    return turns[: 1 + max(at for at, turn in enumerate(turns) if turn.weights)]


def _hold_out(
    dialogues: list[Dialogue], share: float, counts: Counter[str], rng: random.Random
) -> tuple[list[Dialogue], list[Dialogue]]:
    """Hold out whole dialogues, but never more than half of a label's examples."""
    wanted = max(round(share * len(dialogues)), share > 0)
    train: list[Dialogue] = []
    validation: list[Dialogue] = []
    taken: Counter[str] = Counter()
    for turns in rng.sample(dialogues, len(dialogues)):
        own = Counter(label for turn in turns for label in turn.labels)
        if len(validation) < wanted and all(
            2 * (taken[label] + own[label]) <= counts[label] for label in own
        ):
            validation.append(turns)
            taken.update(own)
        else:
            train.append(turns)
    return train, validation
