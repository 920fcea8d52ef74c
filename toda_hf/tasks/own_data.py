"""`fine_tune`: a model for a user's own labels or slots, with no recipe to write."""

import logging
from os import PathLike, fspath
from pathlib import Path
from typing import Any

from toda_hf.corpora.card import is_built_dataset
from toda_hf.data.errors import TodaError
from toda_hf.logs import layout
from toda_hf.logs.dialogues import has_labels
from toda_hf.logs.frames import as_log
from toda_hf.logs.log import Log
from toda_hf.logs.reading import read_logs
from toda_hf.runtime.checkpoint import model_type_of
from toda_hf.runtime.runners import BUNDLED
from toda_hf.tasks.acts import file_examples as labelled_turns
from toda_hf.tasks.states import examples as states
from toda_hf.training.recipe import TRACKER, Recipe, make_recipe
from toda_hf.training.run import check_output_dir, train

logger = logging.getLogger(__name__)

Keys = dict[str, Any]

QUIET = {"base_model": BUNDLED, "save_strategy": "no", "logging_strategy": "no"}
TAGGER_DEFAULTS = {
    "encoder_dropout": 0.1,
    "lone_turn_weight": 0.15,
    "learning_rate": 1e-4,
    "head_learning_rate": 1e-3,
}
TRACKER_DEFAULTS = {"model": "trippy", "encoder_dropout": 0, "max_tokens": 48, "value_noise": 0.3}
MINTL_DEFAULTS = {"base_model": "google-t5/t5-small", "learning_rate": 6e-4}
LABELLED_TURNS_PER_BATCH = 16
TURNS_TO_READ = 6_000  # over all epochs, unless that would be too few or too many
MIN_EPOCHS, MAX_EPOCHS = 3, 12
MAX_TRACKER_EPOCHS = 40  # its heads start from nothing


def fine_tune(data: Any, out: str | PathLike[str], **keys: Any) -> dict[str, Any]:
    """Train a tagger for your own labels, or a tracker for your own slots, and save it in the folder `out`.

    Args:
        data: A log with a `labels` or a `state` column: the path of a file or a folder, a list of dicts, a
            frame or a Dataset. With both columns it trains a tagger, unless you pass `model="trippy"`.
        keys: Any keys of a recipe, such as `holdout=0` to learn from every dialogue, and those that
            describe the log, such as `text_column="said"`.

    Returns:
        The run's figures, on held-out dialogues: a tagger's `eval_micro_f1`, `eval_macro_f1` and
        `eval_per_class`, or a tracker's `eval_joint_goal_accuracy`, `eval_slot_f1` and `eval_per_slot`.
    """
    is_path = isinstance(data, str | PathLike)
    described = {key: keys.pop(key) for key in layout.KEYS if key in keys}
    name = fspath(data) if is_path else "the given rows"
    keys = {"data": name, "layout": described, "output_dir": fspath(out)} | keys
    if keys.get("config") or keys.get("objective") or is_built_dataset(Path(name)):
        raise TodaError("To train on a built dataset or one of its configs, or to pre-train, write a recipe.")
    reading = make_recipe({key: keys[key] for key in ("layout", "output_dir")})
    check_output_dir(reading.output_dir)
    logs = read_logs([Path(data)], reading.layout) if is_path else [as_log(data, reading.layout)]

    keys = _defaults(logs, keys, reading.layout) | keys
    recipe = make_recipe(keys)
    examples, schedule = (_for_tracker if recipe.kind == TRACKER else _for_tagger)(logs, recipe)
    return train(make_recipe(schedule | keys), examples)


def _defaults(logs: list[Log], keys: Keys, described: layout.Layout) -> Keys:
    model = keys.get("model")
    if model is None and any(has_labels(log, "state") for log in logs):
        if described.state_column or not any(map(has_labels, logs)):
            is_t5 = model_type_of(str(keys.get("base_model", BUNDLED))) in ("t5", "toda-mintl")
            model = "mintl" if is_t5 else "trippy"
        else:
            logger.info("Training a tagger on the labels. For a tracker of the state, add --model trippy.")
    if model == "mintl":
        return QUIET | TRACKER_DEFAULTS | MINTL_DEFAULTS | {"model": model}
    return QUIET | (TRACKER_DEFAULTS if model == "trippy" else TAGGER_DEFAULTS)


def _for_tagger(logs: list[Log], recipe: Recipe) -> tuple[Any, Keys]:
    examples = labelled_turns.file_examples(logs, recipe)
    turns = [turn for dialogue in examples.train for turn in dialogue]
    labelled_per_dialogue = sum(bool(turn.weights) for turn in turns) / len(examples.train)
    return examples, {
        "per_device_train_batch_size": max(round(LABELLED_TURNS_PER_BATCH / labelled_per_dialogue), 1),
        "num_train_epochs": _epochs(len(turns), MAX_EPOCHS),
    }


def _for_tracker(logs: list[Log], recipe: Recipe) -> tuple[Any, Keys]:
    examples = states.file_examples(logs, recipe)
    return examples, {
        "per_device_train_batch_size": LABELLED_TURNS_PER_BATCH,
        "num_train_epochs": _epochs(len(examples.train), MAX_TRACKER_EPOCHS),
    }


def _epochs(turns: int, most: int) -> int:
    return min(max(round(TURNS_TO_READ / turns), MIN_EPOCHS), most)
