"""`fine_tune`: a model for a user's own labels or slots, with no recipe to write."""

from os import PathLike, fspath
from pathlib import Path
from typing import Any

from toda_hf.corpora.card import is_built_dataset
from toda_hf.data.errors import TodaError
from toda_hf.logs import layout
from toda_hf.logs.frames import as_log
from toda_hf.logs.reading import read_logs
from toda_hf.tasks.registry import AnyTask, all_tasks, make_recipe, task_of_keys
from toda_hf.training.job import Results
from toda_hf.training.output_folder import check_output_dir


def fine_tune(data: Any, out: str | PathLike[str], **keys: object) -> Results:
    """Train a tagger for your own labels, or a tracker for your own slots, and save it in the folder `out`.

    Args:
        data: A log with a `labels` or a `state` column: the path of a file or a folder, a list of dicts, a
            frame or a Dataset. With both columns it trains a tagger, unless you pass `model="trippy"`.
            With `outcome_column="reward"`, it learns that column of each conversation, for `review`.
        out: The folder to save the model in.
        keys: Any keys of a recipe, such as `holdout=0` to learn from every dialogue, and those that
            describe the log, such as `text_column="said"`.

    Returns:
        The run's figures, on held-out dialogues: a tagger's `eval_micro_f1`, `eval_macro_f1` and
        `eval_per_class`, or a tracker's `eval_joint_goal_accuracy`, `eval_slot_f1` and `eval_per_slot`.
        A model of an own outcome has cross-validated `scores`.

    Example:
        ```python
        results = fine_tune("examples/labelled_chats.csv", "my-tagger")
        print(results["eval_micro_f1"])
        ```
    """
    return train_on_own_data(data, out, keys)[1]


def train_on_own_data(
    data: Any, out: str | PathLike[str], keys: dict[str, object]
) -> tuple[AnyTask, Results]:
    """Do what `fine_tune` does, and also return the task that the data turned out to be for."""
    is_path = isinstance(data, str | PathLike)
    described = {key: keys[key] for key in layout.KEYS if key in keys}
    name = fspath(data) if is_path else "the given rows"
    keys = {key: value for key, value in keys.items() if key not in described}
    keys = {"data": name, "layout": described, "output_dir": fspath(out)} | keys
    if keys.get("config") or is_built_dataset(Path(name)):
        raise TodaError("To train on a built dataset or one of its configs, or to pre-train, write a recipe.")
    reading = make_recipe({key: keys[key] for key in ("layout", "output_dir")})
    check_output_dir(reading.output_dir)
    logs = read_logs([Path(data)], reading.layout) if is_path else [as_log(data, reading.layout)]

    task = task_of_keys(keys)
    if not task.claims_recipe(keys):
        task = next(task for task in all_tasks() if task.claims_logs(logs) or task.is_default)
    return task, task.train_on_logs(logs, keys, make_recipe)
