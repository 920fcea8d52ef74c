"""Carries out one training run, from a recipe to a saved model."""

import json
import logging
import shlex
from contextlib import nullcontext
from pathlib import Path

from transformers import TrainingArguments, set_seed

from toda_hf.data.errors import TodaError
from toda_hf.hub.push import check_access, push
from toda_hf.outputs import sole_writer
from toda_hf.runtime.checkpoint import save_afresh
from toda_hf.training.job import Examples, Job, Model, OwnRecipe, Results
from toda_hf.training.output_folder import check_output_dir, checkpoint_to_resume, staged_model, write_recipe
from toda_hf.training.sources import own_logs
from toda_hf.training.trainer import make_arguments

logger = logging.getLogger(__name__)


def load_examples(job: Job[OwnRecipe, Examples, Model], recipe: OwnRecipe) -> Examples:
    """Return the recipe's examples, from a built dataset if it names configs, and otherwise from a log."""
    return job.corpus_examples(recipe) if recipe.config else job.file_examples(own_logs(recipe), recipe)


def train(
    job: Job[OwnRecipe, Examples, Model], recipe: OwnRecipe, examples: Examples | None = None
) -> Results:
    """Train, or carry on from the last checkpoint, and return the scores on the validation dialogues."""
    arguments = make_arguments(recipe.training_arguments, recipe.allows_fp16)
    is_first_process = arguments.process_index == 0  # it holds the folder for all processes of the run
    with sole_writer(recipe.output_dir) if is_first_process else nullcontext():
        check_output_dir(recipe.output_dir)
        if recipe.hub_repo:
            check_access(recipe.hub_repo)  # now, not after hours of training
        results = _train_and_save(job, recipe, arguments, examples)
    if recipe.hub_repo and is_first_process:
        _publish(recipe.output_dir, recipe.hub_repo, bool(arguments.hub_private_repo))
    return results


def _train_and_save(
    job: Job[OwnRecipe, Examples, Model],
    recipe: OwnRecipe,
    arguments: TrainingArguments,
    examples: Examples | None,
) -> Results:
    checkpoint = arguments.resume_from_checkpoint or checkpoint_to_resume(recipe)
    with arguments.main_process_first():
        examples = examples or load_examples(job, recipe)
    set_seed(arguments.seed)
    model = job.starting_model(recipe, examples)
    trainer = job.make_trainer(recipe, arguments, examples, model)

    if arguments.should_save and arguments.save_strategy != "no":
        write_recipe(recipe, recipe.output_dir)
    if checkpoint:
        logger.info("Resuming from %s", checkpoint)
    results: Results = trainer.train(resume_from_checkpoint=checkpoint).metrics
    if trainer.eval_dataset:
        results |= trainer.validate()

    if arguments.should_save:
        with staged_model(recipe.output_dir) as stage:
            job.save(stage, model, recipe, examples, results)
            write_recipe(recipe, stage)
            (stage / "results.json").write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
        logger.info("Saved the %s in %s", job.noun, recipe.output_dir)
    return results


def _publish(folder: Path, repo_id: str, private: bool) -> None:
    try:
        logger.info("Pushed it to %s", push(folder, repo_id, private, save_afresh))
    except TodaError as error:
        command = shlex.join(["toda", "push", str(folder), repo_id, *["--private"] * private])
        raise TodaError(f"{error} The model is saved, so use `{command}`.") from None
