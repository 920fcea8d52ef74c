"""Puts what a model says of each turn beside the input row that the turn came from."""

from collections.abc import Mapping, Sequence

from .dialogue import Dialogue

Result = Mapping[str, object]  # empty for a row that is not a turn


def results_by_row(dialogues: Sequence[Dialogue], results: Sequence[Sequence[Result]]) -> dict[int, Result]:
    """Return each turn's result under the position of its row."""
    return {
        turn.row: result
        for dialogue, own in zip(dialogues, results, strict=True)
        for turn, result in zip(dialogue.turns, own, strict=True)
    }


def named(result: Result, names: Mapping[str, str]) -> dict[str, object]:
    """Return the cells to add to a row. `names` gives the column for each key of the result."""
    return {name: result.get(key) for key, name in names.items()}
