"""Sets up the training of a tagger: what is frozen, what a batch counts, and how examples are varied."""

import random
from collections.abc import Callable

from transformers import TrainingArguments

from toda_hf.data.errors import TodaError
from toda_hf.models.modeling_bert import TodaBert
from toda_hf.models.modeling_context import ContextTagger
from toda_hf.models.modeling_tagger import FITTED_HEADS, EncoderTagger, TaggerModel
from toda_hf.models.modeling_udat import UDat
from toda_hf.runtime.checkpoint import load_model
from toda_hf.tasks.acts.chat_noise import ChatNoise
from toda_hf.tasks.acts.collator import TaggerCollator
from toda_hf.tasks.acts.distillation.rewording import Rewording
from toda_hf.tasks.acts.distillation.trainer import StudentTrainer
from toda_hf.tasks.acts.examples import Example, Examples, by_turn
from toda_hf.tasks.acts.recipe import TaggerRecipe
from toda_hf.tasks.acts.stable_head import fit_stable_head
from toda_hf.tasks.acts.tagger_trainer import TaggerTrainer
from toda_hf.training.encoders import topic_words
from toda_hf.training.epochs import EpochDataset


def make_trainer(
    recipe: TaggerRecipe, arguments: TrainingArguments, examples: Examples, model: TaggerModel
) -> TaggerTrainer:
    """Return a trainer for these examples, after fitting the head to them if it is one that is fitted."""
    if recipe.tune_thresholds and (model.config.is_single_label or not examples.validation):
        raise TodaError("tune_thresholds needs validation dialogues, and turns that can have several labels.")
    if recipe.calibrate and (recipe.tune_thresholds or not examples.validation):
        raise TodaError("calibrate needs validation dialogues, and tune_thresholds off, which would undo it.")
    if (recipe.signal_odds, recipe.outcome_temperature) != (1, 1) and not (
        recipe.calibrate or recipe.teacher
    ):
        raise TodaError(
            "signal_odds and outcome_temperature are steps of calibration. Set calibrate to true."
        )
    if (recipe.signal_odds, recipe.outcome_temperature) != (1, 1) and not examples.validation:
        raise TodaError(
            "signal_odds and outcome_temperature apply after validation, so hold some dialogues out."
        )
    if arguments.device.type == "cpu" and isinstance(model, EncoderTagger):
        model.encoder.set_attn_implementation("eager")  # on short turns, its backward pass is faster
    if recipe.freeze_embeddings and recipe.thaw_embeddings_after is None:
        model.get_input_embeddings().requires_grad_(False)
    if recipe.frozen_layers:
        _freeze_layers(model, recipe.frozen_layers)
    collator = TaggerCollator(model)
    train, validation = _units(recipe, model, examples)
    if model.config.head in FITTED_HEADS:
        fit_stable_head(model.to(arguments.device), train, collator)
    noise = _noise(recipe, model, examples)
    return (StudentTrainer if recipe.teacher else TaggerTrainer)(
        model=model,
        args=arguments,
        recipe=recipe,
        data_collator=collator,
        train_dataset=EpochDataset(train, [train[0][0].as_context()], noise, recipe.data_seed),
        eval_dataset=validation or None,
        processing_class=model.tokenizer,
    )


def _freeze_layers(model: TaggerModel, count: int) -> None:
    """Hold the encoder's first layers still, and all below them, so that no gradient need go there."""
    lower = ("encoder.embeddings.", *(f"encoder.encoder.layer.{number}." for number in range(count)))
    if not any(name.startswith(lower[-1]) for name, _ in model.named_parameters()):
        raise TodaError(f"frozen_layers: the model has no encoder of BERT's kind with {count} layers.")
    for name, weight in model.named_parameters():
        if name.startswith(lower):
            weight.requires_grad_(False)


def _noise(
    recipe: TaggerRecipe, model: TaggerModel, examples: Examples
) -> Callable[[Example, random.Random], Example] | None:
    """Return what changes an example afresh in each epoch, if anything does."""
    if not (recipe.chat_noise or recipe.rewording):
        return None
    reader = load_model(recipe.teacher, TaggerModel) if recipe.teacher else model  # whose words are used
    noise = ChatNoise(recipe.chat_noise, examples.train, recipe.rare_acts, topic_words(reader.tokenizer))
    if not recipe.rewording:
        return noise
    assert isinstance(reader, ContextTagger)  # as every teacher is
    rewording = Rewording(recipe.rewording, reader)
    return lambda example, rng: noise(rewording(example, rng), rng)


def _units(
    recipe: TaggerRecipe, model: TaggerModel, examples: Examples
) -> tuple[list[Example], list[Example]]:
    """Return what a batch counts in training and in validation: dialogues, or turns with their context."""
    if isinstance(model, TodaBert):
        if recipe.batch_by == "dialogue":
            raise TodaError("batch_by: bert reads no context, so its batches count turns.")
        return by_turn(examples.train, 0), by_turn(examples.validation, 0)
    if recipe.batch_by != "turn":
        return examples.train, examples.validation
    if not isinstance(model, UDat):
        raise TodaError("batch_by: the context model reads whole dialogues, so its batches count those.")
    return by_turn(examples.train, model.config.memory), examples.validation
