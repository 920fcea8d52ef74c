"""Fits a tracker to its examples, and scores it on the held-out dialogues."""

from typing import Any, cast

from transformers import TrainingArguments

from toda_hf.data.dialogue import Dialogue
from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.models.modeling_tracker import TrackerModel
from toda_hf.models.tracking import track_dialogues
from toda_hf.tasks.states.collator import TrackerCollator
from toda_hf.tasks.states.evaluation import score_tracked
from toda_hf.tasks.states.examples import StateExamples, Step
from toda_hf.tasks.states.noise import StepNoise
from toda_hf.tasks.states.recipe import TrackerRecipe
from toda_hf.training.encoders import topic_words
from toda_hf.training.epochs import EpochDataset
from toda_hf.training.job import Results
from toda_hf.training.trainer import TodaTrainer


class TrackerTrainer(TodaTrainer):
    """Trains a tracker, and validates it as it is used: turn after turn, from its own earlier state."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.tracker = kwargs["model"]
        self._details: Results = {}  # of the latest evaluation; Trainer's logs hold only numbers

    def evaluate(self, *_: object, **__: object) -> dict[str, float]:
        """Track the validation dialogues, and log and return the scores."""
        scores = {f"eval_{name}": score for name, score in self._scores().items()}
        self._details = {key: scores.pop(key) for key in list(scores) if isinstance(scores[key], dict)}
        self.log(scores)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, scores)
        return scores

    def _scores(self) -> Results:
        dialogues = cast(list[Dialogue], self.eval_dataset)
        tracked = track_dialogues([own.without_answers() for own in dialogues], self.tracker.changes_of)
        return dict(score_tracked(dialogues, tracked, self.tracker.config.slots))

    def validate(self) -> Results:
        return self.evaluate() | self._details


def make_trainer(
    recipe: TrackerRecipe, arguments: TrainingArguments, examples: StateExamples, model: TrackerModel
) -> TrackerTrainer:
    """Return a trainer that learns from one user turn at a time, given the true state before it."""
    if arguments.device.type == "cpu":
        model.encoder.set_attn_implementation("eager")  # on short inputs, its backward pass is faster
    if recipe.freeze_embeddings:
        model.get_input_embeddings().requires_grad_(False)
    words = topic_words(model.tokenizer, slice(None)) if recipe.value_noise else []
    slots = model.config.slots
    steps = EpochDataset(
        examples.train,
        Step(examples.train[0].memory, None),
        StepNoise(slots, _noise_of_slots(recipe, slots), recipe.offer_dropout, words),
        recipe.data_seed,
        length_of=lambda step: len(model.read(step.memory).ids),
    )
    return TrackerTrainer(
        model=model,
        args=arguments,
        head_learning_rate=recipe.head_learning_rate,
        data_collator=TrackerCollator(model),  # type: ignore[arg-type]
        train_dataset=steps,
        eval_dataset=examples.validation or None,
        processing_class=model.tokenizer,
    )


def _noise_of_slots(recipe: TrackerRecipe, slots: list[str]) -> dict[str, float]:
    if not isinstance(recipe.value_noise, dict):
        return dict.fromkeys(slots, recipe.value_noise)
    for name in sorted(recipe.value_noise.keys() - slots):
        raise TodaError(f"value_noise: the data has no slot {name!r}.{did_you_mean(name, slots)}")
    return recipe.value_noise
