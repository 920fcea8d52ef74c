"""Examples from a user's own labelled turns."""

import random
import warnings
from collections import Counter
from collections.abc import Sequence

from toda_hf.data.dialogue import Dialogue, Turn
from toda_hf.data.errors import TodaError
from toda_hf.data.labels import ACTS, SPEAKERS
from toda_hf.logs.detection.cells import respell_labels
from toda_hf.logs.dialogues import LABELS, SIGNALS, gather_dialogues
from toda_hf.logs.log import Log
from toda_hf.tasks.acts.examples import Example, Examples, teaches, weighted
from toda_hf.tasks.acts.own_signals import with_true_signals
from toda_hf.tasks.acts.recipe import TaggerRecipe
from toda_hf.training.sources import augmented, own_source

RARE = 5  # examples, below which a label is seldom learnt
MAX_LABELS = 1_000
FEW_HELD_OUT = 100  # labelled turns, below which a score can be ten points off by chance
RUN_TURNS = 20  # the length of the runs that a file of one dialogue is cut into
MAX_DIALOGUE_TURNS = 200  # a longer one is cut too, to bound a batch's memory


def file_examples(logs: Sequence[Log], recipe: TaggerRecipe) -> Examples:
    """Return the examples from a user's labelled logs, with some dialogues held out."""
    name, holdout = recipe.data, recipe.holdout
    whole = _unify_spellings(gather_dialogues(logs, reads=[SIGNALS], needs=LABELS))
    whole = with_true_signals(whole, name)
    turns = [turn for dialogue in whole for turn in dialogue.turns]
    counts = _count_labels(whole)
    _check_counts(counts, turns, name)
    labels = sorted(counts, key=ACTS.index if set(counts) <= set(ACTS) else str.casefold)
    used = {(turn.speaker, label) for turn in turns for label in turn.labels or ()}
    speaker_labels = {
        speaker: [label for label in labels if (speaker, label) in used] for speaker in SPEAKERS
    }
    weights = {speaker: dict.fromkeys(own, 1.0) for speaker, own in speaker_labels.items()}

    size = RUN_TURNS if len(whole) == 1 else MAX_DIALOGUE_TURNS
    runs = [run for dialogue in whole for run in _in_runs(dialogue, size) if teaches(run, weights)]
    held_in, held_out = _hold_out(runs, holdout, counts, random.Random(recipe.data_seed))
    if holdout and not held_out:
        warnings.warn(f"{name} has too few dialogues to hold some out, so there are no scores.", stacklevel=2)
    train, validation = (
        [_until_last_label(weighted(dialogue, weights)) for dialogue in part]
        for part in (held_in + augmented(held_in, recipe), held_out)
    )
    if 0 < (scored := sum(bool(turn.weights) for own in validation for turn in own)) < FEW_HELD_OUT:
        warnings.warn(
            f"The scores rest on only {scored} held-out turn(s), so they can be {100 / scored**0.5:.0f} "
            "points off by chance. Label more turns for a score to rely on.",
            stacklevel=2,
        )
    return Examples(labels, speaker_labels, train, validation, [own_source(recipe)])


def _count_labels(dialogues: Sequence[Dialogue]) -> Counter[str]:
    return Counter(label for dialogue in dialogues for turn in dialogue.turns for label in turn.labels or ())


def _unify_spellings(dialogues: list[Dialogue]) -> list[Dialogue]:
    """Make `Refund` and `refund` one label: a universal act if all are, else as it is most often typed."""
    spellings = {label.casefold(): label for label, _ in reversed(_count_labels(dialogues).most_common())}
    return respell_labels(dialogues, ACTS if set(spellings) <= set(ACTS) else list(spellings.values()))


def _in_runs(dialogue: Dialogue, size: int) -> list[Dialogue]:
    turns = tuple(dialogue.turns)
    return [Dialogue(f"{dialogue.id}/{at}", turns[at : at + size]) for at in range(0, len(turns), size)]


def _check_counts(counts: Counter[str], turns: list[Turn], name: str) -> None:
    if len(counts) < 2 and not (counts and any(turn.labels == () for turn in turns)):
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


def _until_last_label(turns: Example) -> Example:
    return turns[: 1 + max(at for at, turn in enumerate(turns) if turn.weights or turn.signal_weights)]


def _hold_out(
    dialogues: list[Dialogue], share: float, counts: Counter[str], rng: random.Random
) -> tuple[list[Dialogue], list[Dialogue]]:
    """Hold out whole dialogues, but never more than half of a label's examples."""
    wanted = max(round(share * len(dialogues)), share > 0)
    train: list[Dialogue] = []
    validation: list[Dialogue] = []
    taken: Counter[str] = Counter()
    for dialogue in rng.sample(dialogues, len(dialogues)):
        own = _count_labels([dialogue])
        if len(validation) < wanted and all(
            2 * (taken[label] + own[label]) <= counts[label] for label in own
        ):
            validation.append(dialogue)
            taken.update(own)
        else:
            train.append(dialogue)
    return train, validation
