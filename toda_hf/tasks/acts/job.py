"""What a run does for a tagger: its examples, its trainer and its card."""

from dataclasses import replace
from pathlib import Path
from typing import Any

from transformers import TrainingArguments

from toda_hf.data.errors import TodaError
from toda_hf.hub.model_card import write_model_card
from toda_hf.models.modeling_bert import TodaBert
from toda_hf.models.modeling_tagger import EncoderTagger, TaggerModel
from toda_hf.models.modeling_udat import UDat
from toda_hf.tasks.acts.chat_noise import ChatNoise, topic_words
from toda_hf.tasks.acts.collator import DialogueCollator
from toda_hf.tasks.acts.corpus_examples import corpus_examples
from toda_hf.tasks.acts.examples import Dialogue, Examples, by_turn
from toda_hf.tasks.acts.file_examples import file_examples
from toda_hf.tasks.acts.stable_head import fit_stable_head
from toda_hf.tasks.acts.starting import starting_model
from toda_hf.tasks.acts.trainer import TaggerTrainer
from toda_hf.training.epochs import EpochDataset
from toda_hf.training.recipe import Recipe
from toda_hf.training.sources import own_logs

__all__ = ["load_examples", "make_trainer", "save", "starting_model"]


def load_examples(recipe: Recipe) -> Examples:
    return corpus_examples(recipe) if recipe.config else file_examples(own_logs(recipe), recipe)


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
        tunes_thresholds=recipe.tune_thresholds,
        data_collator=collator,
        train_dataset=EpochDataset(train, [replace(train[0][0], weights={})], noise, recipe.data_seed),
        eval_dataset=validation or None,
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


def save(folder: Path, model: Any, recipe: Recipe, examples: Examples, results: dict[str, Any]) -> None:
    model.save_pretrained(folder)
    write_model_card(folder / "README.md", model.config, recipe.as_keys(), examples.sources, results)
