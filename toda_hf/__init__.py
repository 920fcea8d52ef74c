"""Dialogue acts and states for task-oriented conversations."""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from toda_hf.data.errors import TodaError
from toda_hf.data.labels import ACTS
from toda_hf.data.rows import group_dialogues

if TYPE_CHECKING:
    from toda_hf.augment.enlarging import augment_turns
    from toda_hf.models.modeling_bert import TodaBert
    from toda_hf.models.modeling_context import ContextTagger
    from toda_hf.models.modeling_guided import GuidedTracker
    from toda_hf.models.modeling_mintl import MinTL
    from toda_hf.models.modeling_trippy import TripPy
    from toda_hf.models.modeling_udat import UDat
    from toda_hf.review.reviewer import review
    from toda_hf.tasks.acts.collator import TaggerCollator
    from toda_hf.tasks.acts.tagger import Tagger
    from toda_hf.tasks.own_data import fine_tune
    from toda_hf.tasks.states.collator import TrackerCollator
    from toda_hf.tasks.states.tracker import Tracker

__version__ = "0.1.0"
__all__ = [
    "ACTS",
    "DEFAULT_MODEL",
    "ContextTagger",
    "GuidedTracker",
    "MinTL",
    "Tagger",
    "TaggerCollator",
    "TodaBert",
    "TodaError",
    "Tracker",
    "TrackerCollator",
    "TripPy",
    "UDat",
    "augment_turns",
    "fine_tune",
    "group_dialogues",
    "review",
]

DEFAULT_MODEL = str(Path(__file__).parent / "default_model")
"""The folder of the bundled tagger, for `ContextTagger.from_pretrained(DEFAULT_MODEL)`."""

# Imported on first use, so that `toda --help` does not wait for torch.
_MODULES = {
    "Tagger": "tasks.acts.tagger",
    "TaggerCollator": "tasks.acts.collator",
    "TrackerCollator": "tasks.states.collator",
    "Tracker": "tasks.states.tracker",
    "augment_turns": "augment.enlarging",
    "GuidedTracker": "models.modeling_guided",
    "MinTL": "models.modeling_mintl",
    "TripPy": "models.modeling_trippy",
    "fine_tune": "tasks.own_data",
    "ContextTagger": "models.modeling_context",
    "TodaBert": "models.modeling_bert",
    "UDat": "models.modeling_udat",
}


def __getattr__(name: str) -> object:
    if name == "review":  # a package that can be called
        return import_module(f"{__name__}.review")
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
