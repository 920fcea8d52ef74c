"""Write the ready tracker's card, from its recipe and the scores that `described_slots.py` has recorded.

python benchmarks/write_tracker_card.py --data toda
"""

import typer
from write_tables import ROOT, described_rows

from toda_hf.console import reporting
from toda_hf.corpora.loading import read_sources
from toda_hf.models.configuration_tracker import GuidedConfig
from toda_hf.ready_models import READY, TRACKER
from toda_hf.tasks.registry import read_recipe
from toda_hf.tasks.states.guided.card import write_guided_card


def main(data: str = "toda") -> None:
    """Write the card beside the model, and in `model_cards`."""
    with reporting():
        recipe, config = (
            read_recipe(ROOT / "recipes" / "tracker.yaml"),
            GuidedConfig.from_pretrained(READY / TRACKER),
        )
        sources = list(read_sources(data, recipe.config).values())
        for card in (READY / TRACKER / "README.md", ROOT / "model_cards" / "toda-tracker.md"):
            write_guided_card(card, config, recipe.as_keys(), sources, {}, described_rows())


if __name__ == "__main__":
    typer.run(main)
