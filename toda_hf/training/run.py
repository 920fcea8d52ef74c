"""One training run, from a recipe to a saved model."""

import json
import logging
import shlex
from pathlib import Path

import yaml
from transformers import set_seed

from toda_hf.data.errors import TodaError
from toda_hf.hub.push import check_access, push
from toda_hf.outputs import check_writable, staged_folder
from toda_hf.runtime.checkpoint import save_afresh
from toda_hf.training.job import Examples, Job, Model, OwnRecipe, Results
from toda_hf.training.recipe import Recipe
from toda_hf.training.sources import own_logs
from toda_hf.training.trainer import make_arguments

logger = logging.getLogger(__name__)

RECIPE_FILE = "recipe.yaml"


def load_examples(job: Job[OwnRecipe, Examples, Model], recipe: OwnRecipe) -> Examples:
    """Return the recipe's examples, from a built dataset if it names configs, and otherwise from a log."""
    return job.corpus_examples(recipe) if recipe.config else job.file_examples(own_logs(recipe), recipe)


def train(
    job: Job[OwnRecipe, Examples, Model], recipe: OwnRecipe, examples: Examples | None = None
) -> Results:
    """Train, or carry on from the last checkpoint, and return the scores on the validation dialogues."""
    arguments = make_arguments(recipe.training_arguments)
    check_output_dir(recipe.output_dir)
    if recipe.hub_repo:
        check_access(recipe.hub_repo)  # now, not after hours of training
    checkpoint = arguments.resume_from_checkpoint or _checkpoint_to_resume(recipe)
    with arguments.main_process_first():
        examples = examples or load_examples(job, recipe)
    set_seed(arguments.seed)
    model = job.starting_model(recipe, examples)
    trainer = job.make_trainer(recipe, arguments, examples, model)

    if arguments.should_save and arguments.save_strategy != "no":
        recipe.output_dir.mkdir(parents=True, exist_ok=True)
        _write_recipe(recipe, recipe.output_dir)
    if checkpoint:
        logger.info("Resuming from %s", checkpoint)
    results: Results = trainer.train(resume_from_checkpoint=checkpoint).metrics
    if trainer.eval_dataset:
        results |= trainer.validate()

    if arguments.should_save:
        with staged_folder(recipe.output_dir) as stage:
            job.save(stage, model, recipe, examples, results)
            _write_recipe(recipe, stage)
            (stage / "results.json").write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
        logger.info("Saved the %s in %s", job.noun, recipe.output_dir)
        if recipe.hub_repo and arguments.process_index == 0:
            _publish(recipe.output_dir, recipe.hub_repo, bool(arguments.hub_private_repo))
    return results


def _publish(folder: Path, repo_id: str, private: bool) -> None:
    try:
        logger.info("Pushed it to %s", push(folder, repo_id, private, save_afresh))
    except TodaError as error:
        command = shlex.join(["toda", "push", str(folder), repo_id, *["--private"] * private])
        raise TodaError(f"{error} The model is saved, so use `{command}`.") from None


def check_output_dir(folder: Path) -> None:
    if folder.is_file() or any((folder / name).exists() for name in ("config.json", "README.md")):
        raise TodaError(f"{folder} already holds a model or other work. Remove it, or name another folder.")
    check_writable(folder)


def _write_recipe(recipe: Recipe, folder: Path) -> None:
    (folder / RECIPE_FILE).write_text(yaml.safe_dump(recipe.as_keys(), sort_keys=False), encoding="utf-8")


def _checkpoint_to_resume(recipe: Recipe) -> str | None:
    folder = recipe.output_dir
    # The state is the last file that a checkpoint gets: one without it was cut off.
    whole = [state.parent for state in folder.glob("checkpoint-*/trainer_state.json")]
    if not whole:
        return None
    saved = folder / RECIPE_FILE
    earlier = yaml.safe_load(saved.read_text(encoding="utf-8")) if saved.is_file() else {}
    now = recipe.as_keys()
    defaults = type(recipe).model_construct().model_dump(mode="json")
    earlier = {key: defaults[key] for key in now.keys() & defaults} | earlier  # older releases had fewer keys
    changed = [key for key in sorted(earlier | now) if earlier.get(key) != now.get(key)]
    if changed:
        raise TodaError(
            f"{folder} holds an unfinished run with another {changed[0]}. "
            f"Resume it with `toda train {saved}`, or pass another --output_dir."
        )
    return str(max(whole, key=lambda checkpoint: int(checkpoint.name.removeprefix("checkpoint-"))))
