"""Writes the model card of a trained tracker."""

from collections.abc import Sequence
from pathlib import Path

from toda_hf.corpora.corpus import Source
from toda_hf.hub.model_card import eval_results, write_model_card
from toda_hf.models.configuration_tracker import TrackerConfig
from toda_hf.training.job import Results
from toda_hf.training.recipe import Keys

TEMPLATE = Path(__file__).with_name("card.md.jinja")
HUB_TASK = {"task_type": "dialogue-state-tracking", "task_name": "Dialogue state tracking"}
FAMILY_NAMES = {
    "toda-trippy": "a TripPy, which copies each value from the text, the system's offer or another slot",
    "toda-mintl": "a MinTL, which writes down what each turn changes",
}
PAPERS = {
    "toda-trippy": "Heck et al. TripPy: A Triple Copy Strategy for Value Independent Neural Dialog State "
    "Tracking. SIGDIAL 2020.",
    "toda-mintl": "Lin et al. MinTL: Minimalist Transfer Learning for Task-Oriented Dialogue Systems. "
    "EMNLP 2020.",
}


def write_tracker_card(
    path: Path, config: TrackerConfig, recipe: Keys, sources: Sequence[Source], results: Results
) -> None:
    """Write the card from the run's recipe, data and results."""
    header = {
        "tags": ["dialogue-state", "toda"],
        "eval_results": eval_results(HUB_TASK, recipe, sources, results, ()),
    }
    fields = {"family": FAMILY_NAMES[config.model_type], "config": config, "results": results}
    write_model_card(path, TEMPLATE, recipe, sources, [PAPERS[config.model_type]], header, fields)
