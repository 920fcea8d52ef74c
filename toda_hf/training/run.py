"""One training run, from a recipe to a saved tagger."""

import json
import logging
import shlex
from pathlib import Path
from typing import Any

import yaml
from transformers import TrainingArguments, set_seed

from toda_hf.corpora.card import is_built_dataset
from toda_hf.errors import TodaError
from toda_hf.hub.model_card import write_model_card
from toda_hf.hub.push import check_access, push
from toda_hf.logs.reading import STANDARD_INPUT, read_logs
from toda_hf.models.modeling_bert import TodaBert
from toda_hf.models.modeling_tagger import EncoderTagger, TaggerModel
from toda_hf.models.modeling_udat import UDat
from toda_hf.outputs import check_writable, staged_folder
from toda_hf.training.chat_noise import ChatNoise, topic_words
from toda_hf.training.collator import DialogueCollator
from toda_hf.training.corpus_examples import corpus_examples
from toda_hf.training.examples import Dialogue, DialogueDataset, Examples, by_turn
from toda_hf.training.file_examples import file_examples
from toda_hf.training.recipe import Recipe
from toda_hf.training.stable_head import fit_stable_head
from toda_hf.training.starting import starting_model
from toda_hf.training.thresholds import tune_thresholds
from toda_hf.training.trainer import TaggerTrainer, make_arguments

logger = logging.getLogger(__name__)

RECIPE_FILE = "recipe.yaml"


def train(recipe: Recipe, examples: Examples | None = None) -> dict[str, Any]:
    """Train, or carry on from the last checkpoint, and give the scores on the validation dialogues."""
    arguments = make_arguments(recipe.training_arguments)
    check_output_dir(recipe.output_dir)
    if recipe.hub_repo:
        check_access(recipe.hub_repo)  # now, not after hours of training
    checkpoint = arguments.resume_from_checkpoint or _checkpoint_to_resume(recipe)
    with arguments.main_process_first():
        examples = examples or load_examples(recipe)
    set_seed(arguments.seed)
    model = starting_model(recipe, examples)
    trainer = make_trainer(recipe, arguments, examples, model)

    if arguments.should_save and arguments.save_strategy != "no":
        recipe.output_dir.mkdir(parents=True, exist_ok=True)
        _write_recipe(recipe, recipe.output_dir)
    if checkpoint:
        logger.info("Resuming from %s", checkpoint)
    results: dict[str, Any] = trainer.train(resume_from_checkpoint=checkpoint).metrics
    if examples.validation:
        results |= trainer.validate()
    if recipe.tune_thresholds and trainer.scored:
        tune_thresholds(model, *trainer.scored)

    if arguments.should_save:
        with staged_folder(recipe.output_dir) as stage:
            model.save_pretrained(stage)
            _write_recipe(recipe, stage)
            write_model_card(stage / "README.md", model.config, recipe.as_keys(), examples.sources, results)
            (stage / "results.json").write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
        logger.info("Saved the tagger in %s", recipe.output_dir)
        if recipe.hub_repo and arguments.process_index == 0:
            _publish(recipe.output_dir, recipe.hub_repo, bool(arguments.hub_private_repo))
    return results


def _publish(folder: Path, repo_id: str, private: bool) -> None:
    try:
        logger.info("Pushed it to %s", push(folder, repo_id, private))
    except TodaError as error:
        command = shlex.join(["toda", "push", str(folder), repo_id, *["--private"] * private])
        raise TodaError(f"{error} The model is saved, so use `{command}`.") from None


def load_examples(recipe: Recipe) -> Examples:
    if recipe.config:
        return corpus_examples(recipe)
    path = Path(recipe.data)
    if is_built_dataset(path) or not (path.exists() or path == STANDARD_INPUT):
        raise TodaError("The recipe lacks the key 'config'. Name a config of the dataset, or a file as data.")
    return file_examples(read_logs([path], recipe.layout), recipe.data, recipe.holdout, recipe.data_seed)


def make_trainer(
    recipe: Recipe, arguments: TrainingArguments, examples: Examples, model: TaggerModel
) -> TaggerTrainer:
    if recipe.tune_thresholds and (model.config.is_single_label or not examples.validation):
        raise TodaError("tune_thresholds needs validation dialogues, and turns that can have several labels.")
    tokenizer = model.tokenizer
    if arguments.device.type == "cpu" and isinstance(model, EncoderTagger):
        model.encoder.set_attn_implementation("eager")  # on short turns, its backward pass is faster
    if recipe.freeze_embeddings and recipe.thaw_embeddings_after is None:
        model.get_input_embeddings().requires_grad_(False)
    collator = DialogueCollator(tokenizer, model.config)
    train, validation = _units(recipe, model, examples)
    if model.config.head == "stable-add":
        fit_stable_head(model.to(arguments.device), train, collator)
    noise = None
    if recipe.chat_noise:
        noise = ChatNoise(recipe.chat_noise, examples.train, recipe.rare_acts, topic_words(tokenizer))
    return TaggerTrainer(
        model=model,
        args=arguments,
        head_learning_rate=recipe.head_learning_rate,
        frozen_epochs=recipe.thaw_embeddings_after or 0,
        data_collator=collator,
        train_dataset=DialogueDataset(train, noise, recipe.data_seed),
        eval_dataset=DialogueDataset(validation) if validation else None,
        processing_class=tokenizer,
    )


def _units(recipe: Recipe, model: TaggerModel, examples: Examples) -> tuple[list[Dialogue], list[Dialogue]]:
    """What a batch counts in training and in validation: dialogues, or turns with their context."""
    if isinstance(model, TodaBert):
        if recipe.batch_by == "dialogue":
            raise TodaError("batch_by: bert reads no context, so its batches count turns.")
        return by_turn(examples.train, 0), by_turn(examples.validation, 0)
    if recipe.batch_by != "turn":
        return examples.train, examples.validation
    if not isinstance(model, UDat):
        raise TodaError("batch_by: the context model reads whole dialogues, so its batches count those.")
    return by_turn(examples.train, model.config.memory), examples.validation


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
    changed = [key for key in sorted(earlier | now) if earlier.get(key) != now.get(key)]
    if changed:
        raise TodaError(
            f"{folder} holds an unfinished run with another {changed[0]}. "
            f"Resume it with `toda train {saved}`, or pass another --output_dir."
        )
    return str(max(whole, key=lambda checkpoint: int(checkpoint.name.removeprefix("checkpoint-"))))
