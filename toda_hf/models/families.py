"""The models, by the name that a recipe gives them."""

from .modeling_bert import TodaBert
from .modeling_context import ContextTagger
from .modeling_guided import GuidedTracker
from .modeling_mintl import MinTL
from .modeling_tagger import TaggerModel
from .modeling_tracker import TrackerModel
from .modeling_trippy import TripPy
from .modeling_udat import UDat
from .portable import PortableModel, descendants

TAGGERS: dict[str, type[TaggerModel]] = {"context": ContextTagger, "bert": TodaBert, "udat": UDat}
TRACKERS: dict[str, type[TrackerModel]] = {"trippy": TripPy, "mintl": MinTL}
# By the `model_type` in a saved config.
MODEL_TYPES: dict[str, type[PortableModel]] = {
    family.config_class.model_type: family  # type: ignore[attr-defined]
    for family in (*TAGGERS.values(), *TRACKERS.values(), GuidedTracker)
}


def family_of_type(model_type: str) -> type[PortableModel] | None:
    """Return the class with this `model_type`: one of toda's, or a user's subclass with its own config."""
    classes = (own for family in MODEL_TYPES.values() for own in (family, *descendants(family)))
    return next((own for own in classes if getattr(own.config_class, "model_type", None) == model_type), None)
