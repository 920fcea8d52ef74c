"""Fits a schema-guided tracker to its examples, and scores it on the held-out dialogues."""

from statistics import fmean
from typing import cast

from transformers import AutoModel, TrainingArguments

from toda_hf.corpora.slots.described import DescribedDialogue
from toda_hf.data.errors import TodaError
from toda_hf.data.slots import as_fields
from toda_hf.models.known_values import count_values
from toda_hf.models.modeling_guided import GuidedTracker
from toda_hf.tasks.states.guided.examples import GuidedExamples
from toda_hf.tasks.states.guided.lists import InventedLists
from toda_hf.tasks.states.guided.noise import GuidedNoise
from toda_hf.tasks.states.guided.recipe import GuidedRecipe
from toda_hf.tasks.states.guided.scoring import compared, score_pairs, track_described
from toda_hf.tasks.states.guided.targets import GuidedCollator, read_step
from toda_hf.tasks.states.trainer import TrackerTrainer
from toda_hf.training.encoders import load_base, topic_words
from toda_hf.training.epochs import EpochDataset
from toda_hf.training.job import Results


class GuidedTrainer(TrackerTrainer):
    """Validates a tracker on dialogues that each have their own schema. Each config counts alike."""

    def _scores(self) -> Results:
        configs = cast(dict[str, list[DescribedDialogue]], self.eval_dataset)
        slots = [str(slot["name"]) for slot in self.tracker.config.slots or ()]
        found: dict[str, Results] = {}
        for name, dialogues in configs.items():
            pairs = [compared(*pair) for own in track_described(self.tracker, dialogues) for pair in own]
            found[name] = dict(score_pairs(pairs, slots))
        if slots:
            return found.popitem()[1]
        keys = ("joint_goal_accuracy", "slot_f1")
        means = {key: fmean(own[key] for own in found.values()) for key in keys}
        return means | {f"{name}_{key}": own[key] for name, own in found.items() for key in keys}


def starting_model(recipe: GuidedRecipe, examples: GuidedExamples) -> GuidedTracker:
    """Return the base model if it is a schema-guided tracker, and otherwise a new one over its encoder."""
    encoder, tokenizer, whole = load_base(recipe, AutoModel)
    if encoder.config.model_type != "bert" or encoder.config.type_vocab_size < 2:
        raise TodaError(f"base_model: a guided tracker needs a BERT, which {recipe.base_model} is not.")
    if recipe.closed_values and not examples.schema:
        raise TodaError("closed_values is for a model that keeps its slots. Set `slots` or `keep_schema`.")
    model = whole if isinstance(whole, GuidedTracker) else GuidedTracker.from_encoder(encoder)
    if model is not whole and all(step.offered is None for step in examples.train):
        model.find_no_offers()
    model.tokenizer = tokenizer
    model.config.slots = as_fields(examples.schema) or None
    states = (((key, values[0]) for key, values in (step.state or {}).items()) for step in examples.train)
    model.config.known_values = count_values(states) if recipe.closed_values else None
    return model


def make_trainer(
    recipe: GuidedRecipe, arguments: TrainingArguments, examples: GuidedExamples, model: GuidedTracker
) -> GuidedTrainer:
    """Return a trainer that learns from one user turn at a time, given the true memory before it."""
    if arguments.device.type == "cpu":
        model.encoder.set_attn_implementation("eager")  # on short inputs, its backward pass is faster
    if recipe.freeze_embeddings:
        model.get_input_embeddings().requires_grad_(False)
    noise = GuidedNoise(model.words, recipe, topic_words(model.tokenizer), InventedLists(examples.train))
    first = examples.train[0]
    filler = first._replace(wordings=[first.wordings[0][:1]], keys=first.keys[:1], state=None)
    steps = EpochDataset(examples.train, filler, noise, recipe.data_seed)
    # The noise chooses the slots, and so the length. These are the first epoch's.
    steps.lengths = [len(read_step(steps[at], model.words).places) for at in range(len(steps))]
    return GuidedTrainer(
        model=model,
        args=arguments,
        head_learning_rate=recipe.head_learning_rate,
        data_collator=GuidedCollator(model),
        train_dataset=steps,
        eval_dataset=examples.validation or None,
        processing_class=model.tokenizer,
    )
