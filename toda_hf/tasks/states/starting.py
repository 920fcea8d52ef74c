"""The tracker that a run starts from."""

from transformers import AutoModel, AutoModelForSeq2SeqLM

from toda_hf.data.errors import TodaError
from toda_hf.models.families import TRACKERS
from toda_hf.models.modeling_mintl import MinTL
from toda_hf.models.modeling_tracker import TrackerModel
from toda_hf.models.modeling_trippy import TripPy
from toda_hf.tasks.states.examples import StateExamples
from toda_hf.tasks.states.recipe import TrackerRecipe
from toda_hf.training.encoders import load_base


def starting_model(recipe: TrackerRecipe, examples: StateExamples) -> TrackerModel:
    """Return a tracker over the base model. A base that is a tracker for the same slots keeps its heads."""
    family, known = TRACKERS[recipe.model], examples.known_values
    encoder, tokenizer, whole = load_base(recipe, AutoModelForSeq2SeqLM if family is MinTL else AutoModel)
    settings = recipe.model_dump(include={"max_tokens", "max_turn_tokens", "closed_values"})
    if family is not MinTL:
        settings |= recipe.model_dump(include={"classifier_dropout"}, exclude_none=True)
        settings["heads"] = recipe.slot_heads
    earlier = whole if isinstance(whole, family) and whole.config.slots == sorted(known) else None
    if earlier:
        had = earlier.config.known_values or {}
        known = {slot: list(dict.fromkeys(own + had[slot])) for slot, own in known.items()}
    model = family.from_encoder(encoder, known_values=known, **settings)
    model.tokenizer = tokenizer
    if isinstance(earlier, TripPy) and earlier.config.heads == recipe.slot_heads:
        model.heads, model.config.head_size = earlier.heads, earlier.config.head_size
    if isinstance(model, MinTL) and len(model.slots_by_name) < len(known):
        raise TodaError("T5 cannot spell the slots' names so that they differ. Name them in English letters.")
    return model
