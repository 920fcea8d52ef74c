"""A trained tagger's card."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from toda_hf.corpora.corpus import Source
from toda_hf.hub.model_card import eval_results, write_model_card
from toda_hf.markdown import short_place
from toda_hf.models.checks import MULTILINGUAL
from toda_hf.models.configuration_tagger import TaggerConfig
from toda_hf.training.job import Results
from toda_hf.training.recipe import Keys

TEMPLATE = Path(__file__).with_name("card.md.jinja")
HUB_TASK = {"task_type": "text-classification", "task_name": "Dialogue act tagging"}
FAMILY_NAMES = {
    "toda-context": "a context model, which reads each turn with those before it",
    "toda-bert": "a TODA-BERT, which reads each turn alone",
    "toda-udat": "a U-DAT, which reads each turn with the words and acts of a few before it",
}
PAPERS = (
    "Syverinsen. Supervised Pre-training for Dialogue Act Classification in Task-oriented Dialogue. Master's "
    "thesis, NTNU, 2021.",
    "Paul, Goel and Hakkani-Tür. Towards Universal Dialogue Act Tagging for Task-Oriented Dialogues. "
    "Interspeech 2019.",
)


class Bundling(NamedTuple):
    """What a ready model's card tells beyond its run."""

    encoder: str  # the one that its first stage started from
    tests: Sequence[Results]  # the scores on each corpus's test split
    chats: Results  # the scores on real support chats
    name: str = "default"
    languages: Results | None = None  # the scores on those chats in each other language


def write_tagger_card(
    path: Path,
    config: TaggerConfig,
    recipe: Keys,
    sources: Sequence[Source],
    results: Results,
    bundling: Bundling | None = None,
) -> None:
    """Write the card of a tagger from the recipe and the results of its run."""
    tests = bundling.tests if bundling else ()
    header: Keys = {
        "pipeline_tag": None if config.reads_context else "text-classification",
        "tags": ["dialogue-acts", "toda"],
        "eval_results": eval_results(HUB_TASK, recipe, sources, results, tests),
    }
    if bundling:
        header |= {"base_model": bundling.encoder, "model_name": f"toda-{bundling.name}"}
    if config.languages:
        header["language"] = config.languages
    fields = {
        "family": FAMILY_NAMES[config.model_type],
        "config": config,
        "example_speaker": max(speaker for speaker, own in (config.speaker_labels or {}).items() if own),
        "word_vectors": short_place(getattr(config, "word_vectors", "")),
        "tuned": recipe["tune_thresholds"],
        "results": results,
        "calibrated": recipe["calibrate"],
        "tests": tests,
        "bundling": bundling,
        "is_multilingual": MULTILINGUAL in config.languages,
        "teacher": short_place(recipe["teacher"] or ""),
        "is_narrow": bool(recipe["encoder_width"]),
    }
    write_model_card(path, TEMPLATE, recipe, sources, PAPERS, header, fields, is_bundled=bool(bundling))
