"""The tracker that a run starts from."""

from typing import Any

from transformers import AutoModel, AutoModelForSeq2SeqLM

from toda_hf.data.errors import TodaError
from toda_hf.models.modeling_mintl import MinTL
from toda_hf.models.modeling_tracker import TrackerModel
from toda_hf.models.modeling_trippy import TripPy
from toda_hf.tasks.states.examples import StateExamples
from toda_hf.tasks.states.recipe import TrackerRecipe
from toda_hf.training.encoders import load_base


def starting_model(recipe: TrackerRecipe, examples: StateExamples) -> TrackerModel:
    """Return a tracker over the base model. A base that is a tracker for the same slots keeps its heads."""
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
