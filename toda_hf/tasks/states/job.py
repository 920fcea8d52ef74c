"""What a run does for a tracker: its examples, the model that it starts from, its trainer and its card."""

from collections import deque
from pathlib import Path
from typing import Any

from transformers import AutoModel, AutoModelForSeq2SeqLM, TrainingArguments

from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.hub.model_card import write_tracker_card
from toda_hf.models.modeling_mintl import MinTL
from toda_hf.models.modeling_tracker import TrackerModel
from toda_hf.models.modeling_trippy import TripPy
from toda_hf.models.tracking import Tracking
from toda_hf.tasks.acts.chat_noise import topic_words
from toda_hf.tasks.states.collators import MinTLCollator, TripPyCollator
from toda_hf.tasks.states.evaluation import Turns, score_tracked, track_unseen
from toda_hf.tasks.states.examples import StateExamples, Step, corpus_examples, file_examples
from toda_hf.tasks.states.noise import StepNoise
from toda_hf.training.encoders import load_base
from toda_hf.training.epochs import EpochDataset
from toda_hf.training.recipe import Recipe
from toda_hf.training.sources import own_logs
from toda_hf.training.trainer import TodaTrainer


class TrackerTrainer(TodaTrainer):
    """Validates as a tracker is used: turn after turn, from its own state."""

    def __init__(self, **kwargs: Any) -> None:
        super().__init__(**kwargs)
        self.tracker: TrackerModel = kwargs["model"]
        self._details: dict[str, Any] = {}  # of the latest evaluation; Trainer's logs hold only numbers

    def evaluate(self, *_: Any, **__: Any) -> dict[str, float]:
        def track(turns: Turns) -> Turns:
            tracking = Tracking(turns)
            deque(tracking.run(self.tracker.eval().changes_of), maxlen=0)
            return tracking.results

        dialogues: Any = self.eval_dataset
        turns = track_unseen(track, [turn for dialogue in dialogues for turn in dialogue])
        scores = {f"eval_{k}": v for k, v in score_tracked(turns, self.tracker.config.slots).items()}
        self._details = {key: scores.pop(key) for key in ("eval_per_domain", "eval_per_slot")}
        self.log(scores)
        self.control = self.callback_handler.on_evaluate(self.args, self.state, self.control, scores)
        return scores

    def validate(self) -> dict[str, Any]:
        return self.evaluate() | self._details


def load_examples(recipe: Recipe) -> StateExamples:
    return corpus_examples(recipe) if recipe.config else file_examples(own_logs(recipe), recipe)


def starting_model(recipe: Recipe, examples: StateExamples) -> TrackerModel:
    """Of a model that toda trained, the pre-trained part is kept, and the heads too if they fit the slots."""
    is_mintl = recipe.model == "mintl"
    encoder, tokenizer, whole = load_base(recipe, AutoModelForSeq2SeqLM if is_mintl else AutoModel, is_mintl)
    settings = recipe.model_dump(include={"max_tokens", "max_turn_tokens", "closed_values"})
    family: Any = MinTL if is_mintl else TripPy
    if not is_mintl:
        settings["heads"] = recipe.slot_heads
        settings |= (
            {} if recipe.classifier_dropout is None else {"classifier_dropout": recipe.classifier_dropout}
        )
    known = examples.known_values
    goes_on = isinstance(whole, family) and whole.config.slots == sorted(known)
    if goes_on:
        known = {
            slot: list(dict.fromkeys(own + whole.config.known_values[slot])) for slot, own in known.items()
        }
    model = family(family.config_class(encoder_config=encoder.config, known_values=known, **settings))
    model.tokenizer = tokenizer
    weights = {f"encoder.{key}": value for key, value in encoder.state_dict().items()}
    if goes_on and (is_mintl or whole.config.heads == recipe.slot_heads):
        weights = whole.state_dict()
    model.load_state_dict({key: weights.get(key, value) for key, value in model.state_dict().items()})
    if isinstance(model, MinTL) and len(model.slots_by_name) < len(known):
        raise TodaError("T5 cannot spell the slots' names so that they differ. Name them in English letters.")
    return model


def make_trainer(
    recipe: Recipe, arguments: TrainingArguments, examples: StateExamples, model: TrackerModel
) -> TrackerTrainer:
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
        data_collator=MinTLCollator(model) if isinstance(model, MinTL) else TripPyCollator(model),  # type: ignore[arg-type]
        train_dataset=steps,
        eval_dataset=examples.validation or None,
        processing_class=model.tokenizer,
    )


def _noise_of_slots(recipe: Recipe, slots: list[str]) -> dict[str, float]:
    if not isinstance(recipe.value_noise, dict):
        return dict.fromkeys(slots, recipe.value_noise)
    for name in sorted(recipe.value_noise.keys() - slots):
        raise TodaError(f"value_noise: the data has no slot {name!r}.{did_you_mean(name, slots)}")
    return recipe.value_noise


def save(folder: Path, model: Any, recipe: Recipe, examples: StateExamples, results: dict[str, Any]) -> None:
    model.save_pretrained(folder)
    results |= examples.counts
    write_tracker_card(folder / "README.md", model.config, recipe.as_keys(), examples.sources, results)
