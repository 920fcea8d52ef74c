"""Decides whether a log's `signals` column holds true labels, which can be learnt from and scored on."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

from toda_hf.data.dialogue import Dialogue, Turn
from toda_hf.data.labels import SIGNALS, may_perform


def with_true_signals(dialogues: Sequence[Dialogue], source: str) -> list[Dialogue]:
    """Return the dialogues with their signals in toda's spelling, or with none if any is not toda's."""
    for dialogue in dialogues:
        for turn in dialogue.turns:
            for name in _spelt(turn).signals or ():
                if name not in SIGNALS or not may_perform(turn.speaker, name):
                    warnings.warn(
                        f"{source}: the signals column is left out, because {name[:40]!r} is no signal of "
                        f"the {turn.speaker}. `toda acts` lists them.",
                        stacklevel=2,
                    )
                    return [own.with_turns(replace(t, signals=None) for t in own.turns) for own in dialogues]
    return [dialogue.with_turns(map(_spelt, dialogue.turns)) for dialogue in dialogues]


def _spelt(turn: Turn) -> Turn:
    if not turn.signals:
        return turn
    names = ("-".join(name.casefold().replace("_", " ").split()) for name in turn.signals)
    return replace(turn, signals=tuple(names))
