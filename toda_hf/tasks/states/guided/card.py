"""Writes the model card of a schema-guided tracker."""

from collections.abc import Sequence
from pathlib import Path

from toda_hf.corpora.corpus import Source
from toda_hf.hub.model_card import eval_results, write_model_card
from toda_hf.models.configuration_tracker import GuidedConfig
from toda_hf.tasks.states.card import HUB_TASK
from toda_hf.training.job import Results
from toda_hf.training.recipe import Keys

TEMPLATE = Path(__file__).with_name("card.md.jinja")


def write_guided_card(
    path: Path,
    config: GuidedConfig,
    recipe: Keys,
    sources: Sequence[Source],
    results: Results,
    tests: Sequence[Sequence[str]] = (),
) -> None:
    """Write the card from the run's recipe, data and results.

    Only the ready tracker has `tests`, which are the rows of a table of its scores on test splits.
    """
    header: Keys = {
        "tags": ["dialogue-state", "zero-shot", "toda"],
        "eval_results": eval_results(HUB_TASK, recipe, sources, results, ()),
    }
    if tests:
        header |= {"model_name": "toda-tracker", "base_model": config.encoder_config.name_or_path}
    fields = {"config": config, "results": results, "configs": list(recipe["config"]), "tests": tests}
    write_model_card(path, TEMPLATE, recipe, sources, [], header, fields, is_bundled=bool(tests))
