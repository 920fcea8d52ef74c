"""Sequential: each turn is joined with the next ones of its speaker, in a sliding window."""

import random
from collections.abc import Iterator, Sequence

from toda_hf.augment.method import Dialogue, Method, Turn

WINDOW = 3  # the paper's η


class Sequential(Method):
    def apply(self, dialogues: Sequence[Dialogue], rng: random.Random) -> Iterator[Dialogue | None]:
        for turns in dialogues:
            yield [_joined(window) for window in _windows(turns)] or None


def _windows(turns: Dialogue) -> Iterator[Dialogue]:
    """Up to the first turn whose speaker says too little more to fill one."""
    left = {
        speaker: [t for t in turns if t["speaker"] == speaker] for speaker in {t["speaker"] for t in turns}
    }
    for turn in turns:
        own = left[turn["speaker"]]
        if len(own) < WINDOW:
            return
        yield own[:WINDOW]
        del own[0]


def _joined(window: Dialogue) -> Turn:
    joined = window[-1] | {"text": " ".join(filter(None, (turn["text"] for turn in window)))}
    if "values" in joined:
        pairs = {(pair["slot"], pair["value"]): pair for turn in window for pair in turn["values"] or ()}
        joined["values"] = list(pairs.values())
    if "labels" in joined:  # with one turn unlabelled, the union is not known
        is_known = all(turn["labels"] is not None for turn in window)
        joined["labels"] = sorted({act for turn in window for act in turn["labels"]}) if is_known else None
    return joined
