"""Sequential: each turn is joined with the next ones of its speaker, in a sliding window."""

import random
from collections.abc import Iterator, Sequence

from toda_hf.augment.method import DialogueRows, Method, TurnRow

WINDOW = 3  # the paper's η


class Sequential(Method):
    """Makes longer turns, each of three turns of one speaker, with all their labels and the last state."""

    def apply(self, dialogues: Sequence[DialogueRows], rng: random.Random) -> Iterator[DialogueRows | None]:
        for turns in dialogues:
            yield [_joined(window) for window in _windows(turns)] or None


def _windows(turns: DialogueRows) -> Iterator[DialogueRows]:
    """Yield each turn with its speaker's next ones, until a speaker has too few left."""
    left = {
        speaker: [t for t in turns if t["speaker"] == speaker] for speaker in {t["speaker"] for t in turns}
    }
    for turn in turns:
        own = left[turn["speaker"]]
        if len(own) < WINDOW:
            return
        yield own[:WINDOW]
        del own[0]


def _joined(window: DialogueRows) -> TurnRow:
    joined = window[-1] | {"text": " ".join(filter(None, (turn["text"] for turn in window)))}
    if "values" in joined:
        pairs = {(pair["slot"], pair["value"]): pair for turn in window for pair in turn["values"] or ()}
        joined["values"] = list(pairs.values())
    if "labels" in joined:  # with one turn unlabelled, the union is not known
        is_known = all(turn["labels"] is not None for turn in window)
        joined["labels"] = sorted({act for turn in window for act in turn["labels"]}) if is_known else None
    # Only the dataset's lists are signals. A user's own column of that name may hold anything.
    if any(isinstance(turn.get("signals"), list) for turn in window):
        is_known = all(turn["signals"] is not None for turn in window)
        joined["signals"] = (
            sorted({sign for turn in window for sign in turn["signals"]}) if is_known else None
        )
    if isinstance(joined.get("judged"), list):
        joined["judged"] = [name for name in joined["judged"] if all(name in t["judged"] for t in window)]
    return joined
