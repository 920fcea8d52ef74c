"""Trains and scores the cells that have no result yet."""

import json
import logging
import shutil
import time
from pathlib import Path

import torch

from toda_hf.corpora.loading import load_config, partial_corpora
from toda_hf.data.errors import TodaError
from toda_hf.research.grids.plan import Cell, Keys, digest
from toda_hf.research.grids.results import DEFAULT_DATA, Run, add_result, data_name, read_results
from toda_hf.tasks.registry import make_recipe, task_of_keys, train
from toda_hf.tasks.task import EvaluationRequest
from toda_hf.training.trainer import make_arguments

logger = logging.getLogger(__name__)


def run_cells(cells: list[Cell], data: str, split: str, work: Path, results: Path, keep: bool) -> None:
    """Train and score each cell that has no result on this data yet, adding each result as it comes.

    Args:
        cells: The runs that are wanted.
        data: The folder of the built dataset.
        split: The split to score.
        work: The folder for the models.
        results: The JSON Lines file of results.
        keep: Whether a cell's model stays once it is scored. Pre-trained models always stay, and so do
            those that an earlier run kept.
    """
    finished = read_results(results, split, data)
    pending = [cell for cell in cells if cell.digest not in finished]
    if split == "validation" and any(
        make_recipe(c.keys | {"output_dir": "-"}).train_on_validation for c in cells
    ):
        raise TodaError(
            "These cells train on the validation split. To score it, add --train_on_validation false."
        )
    logger.info("%d of %d cells are finished", len(cells) - len(pending), len(cells))
    for config in dict.fromkeys(cell.config for cell in pending):
        load_config(data, config)  # a missing corpus stops the grid now, not hours in
    for number, cell in enumerate(pending, start=1):
        logger.info("Cell %d of %d: %s", number, len(pending), cell.name)
        keys = _on_pretrained(cell.keys, cell.pretraining, data, work)
        folder = _folder(work, f"{cell.name}-{cell.digest}", data)
        was_kept = _is_trained(folder)
        _train_once(keys, data, folder)
        run = json.loads((folder / "results.json").read_text(encoding="utf-8"))
        started = time.monotonic() - run["train_runtime"]  # a kept model was trained earlier
        request = EvaluationRequest(str(folder), data, config=cell.config, split=split)
        scores = task_of_keys(keys).grid_scores(request, run)
        row = cell.place | {
            "data": data_name(data),
            "split": split,
            "digest": cell.digest,
            "partial_copy": cell.place["corpus"] in partial_corpora(data),
            "hardware": _hardware(keys, folder),
            "seconds": round(time.monotonic() - started),
        }
        add_result(results, row | _rounded(scores))
        if not (keep or was_kept):
            shutil.rmtree(folder)


def _on_pretrained(keys: Keys, pretraining: Keys | None, data: str, work: Path) -> Keys:
    """Run any pre-training, and return the keys with its model as their `base_model`."""
    if pretraining is None:
        return keys
    own = dict(pretraining)
    own = _on_pretrained(own, own.pop("pretraining", None), data, work)
    folder = _folder(work, f"pretrained-{digest(pretraining)}", data)
    _train_once(own, data, folder)
    return keys | {"base_model": str(folder)}


def _folder(work: Path, name: str, data: str) -> Path:
    """Return the folder for a model of this name. Each dataset gets folders of its own."""
    return work / (name if data_name(data) == DEFAULT_DATA else f"{name}-{digest(data_name(data))}")


def _is_trained(folder: Path) -> bool:
    return (folder / "tokenizer_config.json").is_file()  # the last file of a finished run


def _train_once(keys: Keys, data: str, folder: Path) -> None:
    if not _is_trained(folder):
        train(make_recipe(keys | {"data": data, "output_dir": str(folder)}))


def _hardware(keys: Keys, folder: Path) -> str:
    """Describe the device and the precision that a run with these keys trains on."""
    recipe = make_recipe(keys | {"output_dir": str(folder)})
    arguments = make_arguments(recipe.training_arguments, recipe.allows_fp16)
    precision = "bf16" if arguments.bf16 else "fp16" if arguments.fp16 else "fp32"
    if arguments.device.type == "cuda":
        return f"{torch.cuda.get_device_name()}, {precision}"
    name = (
        torch.cpu.get_capabilities().get("cpu_name") if arguments.device.type == "cpu" else arguments.device
    )
    return f"{name}, {torch.get_num_threads()} thread(s), {precision}"


def _rounded(scores: Run) -> Run:
    return json.loads(json.dumps(scores), parse_float=lambda digits: round(float(digits), 5))
