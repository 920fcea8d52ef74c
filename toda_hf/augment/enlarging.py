"""Runs a method over a share of the training dialogues, and records where each new one came from."""

import logging
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from importlib import import_module
from typing import Any

from toda_hf.augment.method import DialogueRows, TurnRow
from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.data.rows import group_dialogues
from toda_hf.logs.frames import is_dataset
from toda_hf.models.values import as_pairs, as_state

logger = logging.getLogger(__name__)

METHODS = ("entity-replacement", "crop", "rotate", "sequential", "paraphrase", "translate")
ORIGIN_COLUMNS = ("source_id", "augmentation")


def new_dialogues(
    dialogues: Sequence[DialogueRows],
    method: str,
    level: float = 1.0,
    seed: int = 0,
    models: Sequence[str] = (),
) -> tuple[list[DialogueRows], Counter[str]]:
    """Return the new dialogues, and the number of rewrites that were dropped for each reason."""
    check_method(method, level)
    module = import_module(f"{__package__}.{method.replace('-', '_')}")  # some take seconds to import
    worker = getattr(module, method.title().replace("-", ""))(dialogues, models)
    if models and not worker.default_models:
        logger.info("%s uses no model", method)
    # A lower level's dialogues are among a higher one's.
    sources = [turns for turns in dialogues if not turns[0].get("augmentation")]
    places = random.Random(seed).sample(range(len(sources)), len(sources))[: round(level * len(sources))]
    chosen = [sources[at] for at in sorted(places)]
    taken = {turns[0]["dialogue_id"] for turns in dialogues}
    made = []
    for old, new in zip(chosen, worker.apply(chosen, random.Random(f"{seed}/{method}")), strict=True):
        if new is not None:
            source = old[0]["dialogue_id"]
            name = f"{source}+{method}"
            while name in taken:
                name += "+"
            taken.add(name)
            origin = {"dialogue_id": name, "source_id": str(source), "augmentation": method}
            made.append([turn | origin | {"turn_id": at} for at, turn in enumerate(new)])
    logger.info("%s made %s dialogues of %s", method, f"{len(made):,}", f"{len(chosen):,}")
    for reason, count in worker.dropped.most_common():
        logger.info("Dropped %s rewrites: %s", f"{count:,}", reason)
    return made, worker.dropped


def check_method(method: str, level: float) -> None:
    """Raise a `TodaError` unless the method exists and the level is a share."""
    if method not in METHODS:
        raise TodaError(
            f"No method is named {method!r}.{did_you_mean(method, METHODS)} Choose from {', '.join(METHODS)}."
        )
    if not 0 < level <= 1:
        raise TodaError(f"The level is a share of the dialogues, above 0 and at most 1, not {level:g}.")


def augment_turns(
    turns: Any, method: str, *, level: float = 1.0, seed: int = 0, model: str | Sequence[str] = ()
) -> Any:
    """Return the training turns, followed by those of new dialogues whose `labels` or `state` stay true.

    Each new turn has the `source_id` of the dialogue that it came from, and its `augmentation`.

    Args:
        turns: A split of the dataset, or a list of dicts with its columns; the result is of the same kind.
        method: `entity-replacement`, `crop`, `rotate`, `sequential`, `paraphrase` or `translate`.
        level: The share of the dialogues that each give one new dialogue.
        seed: The same seed gives the same dialogues.
        model: A model to use in place of the method's own. `translate` also takes one for each direction.

    Example:
        ```python
        train = load_dataset("toda", "sim-m-states", split="train")
        larger = augment_turns(train, "entity-replacement", level=0.5)
        ```
    """
    return enlarged(turns, method, level, seed, [model] if isinstance(model, str) else model)[0]


def enlarged(
    turns: Any, method: str, level: float, seed: int, models: Sequence[str]
) -> tuple[Any, Counter[str]]:
    """Return what `augment_turns` does, and the number of rewrites that were dropped for each reason."""
    rows = turns.to_list() if is_dataset(turns) else _checked(turns)
    has_pairs = any(isinstance(row.get("state"), list) for row in rows)
    readable = [
        {**row, "state": as_state(row["state"])} if row.get("state") is not None else row for row in rows
    ]
    dialogues = [dialogue["turns"] for dialogue in group_dialogues(readable)]
    made, dropped = new_dialogues(dialogues, method, level, seed, models)
    result = [{**row, **{key: row.get(key) for key in ORIGIN_COLUMNS}} for row in rows] + [
        turn | {"state": as_pairs(turn["state"])} if has_pairs and turn.get("state") is not None else turn
        for own in made
        for turn in own
    ]
    if is_dataset(turns):
        from datasets import Dataset, Features, Value

        features = Features(turns.features | dict.fromkeys(ORIGIN_COLUMNS, Value("string")))
        return Dataset.from_list(result, features), dropped
    return result, dropped


def _checked(turns: object) -> list[TurnRow]:
    if isinstance(turns, str | Mapping) or not isinstance(turns, Iterable):
        raise TodaError("Give a list of turns, or one split of a dataset.")
    rows = list(turns)
    for position, row in enumerate(rows):
        if not isinstance(row, Mapping) or not isinstance(row.get("text"), str) or "speaker" not in row:
            raise TodaError(f"turns[{position}] should be a dict with a 'speaker' and a 'text'.")
    return rows
