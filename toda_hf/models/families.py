"""The models, by the name that a recipe gives them."""

from .modeling_bert import TodaBert
from .modeling_context import ContextTagger
from .modeling_mintl import MinTL
from .modeling_tagger import TaggerModel
from .modeling_tracker import TrackerModel
from .modeling_trippy import TripPy
from .modeling_udat import UDat

TAGGERS: dict[str, type[TaggerModel]] = {"context": ContextTagger, "bert": TodaBert, "udat": UDat}
TRACKERS: dict[str, type[TrackerModel]] = {"trippy": TripPy, "mintl": MinTL}
