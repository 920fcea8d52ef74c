"""A trained model's card, filled from its run."""

from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCard, ModelCardData
from jinja2 import Template

from toda_hf import __version__
from toda_hf.corpora.corpus import Source
from toda_hf.markdown import as_text, short_place
from toda_hf.models.configuration_tagger import TaggerConfig
from toda_hf.models.configuration_tracker import TrackerConfig
from toda_hf.runtime.runners import BUNDLED

FAMILY_NAMES = {
    "toda-context": "a context model, which reads each turn with those before it",
    "toda-bert": "a TODA-BERT, which reads each turn alone",
    "toda-udat": "a U-DAT, which reads each turn with the words and acts of a few before it",
    "toda-trippy": "a TripPy, which copies each value from the text, the system's offer or another slot",
    "toda-mintl": "a MinTL, which writes down what each turn changes",
}
PATH_KEYS = ("output_dir", "data", "base_model", "word_vectors", "resume_from_checkpoint")
METRICS = {
    "micro_f1": ("f1", "micro F1"),
    "macro_f1": ("f1", "macro F1"),
    "joint_goal_accuracy": ("accuracy", "joint goal accuracy"),
    "slot_f1": ("f1", "slot F1"),
}
TAGGING = {"task_type": "text-classification", "task_name": "Dialogue act tagging"}
TRACKING = {"task_type": "dialogue-state-tracking", "task_name": "Dialogue state tracking"}
TAGGING_PAPERS = (
    "Syverinsen. Supervised Pre-training for Dialogue Act Classification in Task-oriented Dialogue. Master's "
    "thesis, NTNU, 2021.",
    "Paul, Goel and Hakkani-Tür. Towards Universal Dialogue Act Tagging for Task-Oriented Dialogues. "
    "Interspeech 2019.",
)
ADAPTING_PAPER = (
    "Maheshwari and Nangi. Pre-training and Data Augmentation for Dialogue State Tracking. Stanford CS224N."
)
TRACKING_PAPERS = {
    "toda-trippy": "Heck et al. TripPy: A Triple Copy Strategy for Value Independent Neural Dialog State "
    "Tracking. SIGDIAL 2020.",
    "toda-mintl": "Lin et al. MinTL: Minimalist Transfer Learning for Task-Oriented Dialogue Systems. "
    "EMNLP 2020.",
}
BUNDLED_LICENCE = "cc-by-sa-4.0"


def write_model_card(
    path: Path,
    config: TaggerConfig,
    recipe: dict[str, Any],
    sources: Sequence[Source],
    results: dict[str, Any],
    tests: Sequence[dict[str, Any]] = (),
    is_bundled: bool = False,
) -> None:
    """
    Args:
        results: The run's own, on its validation dialogues.
        tests: Results of `toda evaluate` on test splits.
    """
    header = {
        "pipeline_tag": None if config.reads_context else "text-classification",
        "tags": ["dialogue-acts", "toda"],
        "eval_results": _eval_results(TAGGING, recipe, sources, results, tests),
    }
    fields = {
        "family": FAMILY_NAMES[config.model_type],
        "config": config,
        "example_speaker": max(speaker for speaker, own in (config.speaker_labels or {}).items() if own),
        "word_vectors": short_place(getattr(config, "word_vectors", "")),
        "tuned": recipe["tune_thresholds"],
        "results": results,
        "tests": tests,
    }
    _write(path, "tagger", recipe, sources, TAGGING_PAPERS, header, fields, is_bundled)


def write_tracker_card(
    path: Path,
    config: TrackerConfig,
    recipe: dict[str, Any],
    sources: Sequence[Source],
    results: dict[str, Any],
) -> None:
    header = {
        "tags": ["dialogue-state", "toda"],
        "eval_results": _eval_results(TRACKING, recipe, sources, results, ()),
    }
    fields = {"family": FAMILY_NAMES[config.model_type], "config": config, "results": results}
    _write(path, "tracker", recipe, sources, [TRACKING_PAPERS[config.model_type]], header, fields)


def write_adapted_card(
    path: Path, recipe: dict[str, Any], sources: Sequence[Source], results: dict[str, Any]
) -> None:
    is_t5 = recipe["objective"] == "span-corruption"
    header = {"pipeline_tag": None if is_t5 else "fill-mask", "tags": ["task-oriented-dialogue", "toda"]}
    fields = {
        "objective": recipe["objective"],
        "auto_class": "AutoModelForSeq2SeqLM" if is_t5 else "AutoModelForMaskedLM",
        "results": results,
    }
    _write(path, "adapted", recipe, sources, [ADAPTING_PAPER], header, fields)


def _write(
    path: Path,
    kind: str,
    recipe: dict[str, Any],
    sources: Sequence[Source],
    papers: Sequence[str],
    header: dict[str, Any],
    fields: dict[str, Any],
    is_bundled: bool = False,
) -> None:
    base_is_on_hub = recipe["base_model"] != BUNDLED and not Path(recipe["base_model"]).exists()
    # A card gets shared, and the folders on its author's machine are not its readers' business.
    recipe = recipe | {key: short_place(recipe[key]) for key in PATH_KEYS if isinstance(recipe.get(key), str)}
    if isinstance(models := recipe.get("augment_model"), dict):
        recipe["augment_model"] = {method: list(map(short_place, own)) for method, own in models.items()}
    elif models:
        recipe["augment_model"] = list(map(short_place, models))
    recipe.pop("layout", None)  # nor the names of the people in a log
    inherits_licence = recipe["base_model"] == BUNDLED
    fields = fields | {
        "name": "toda-default" if is_bundled else Path(recipe["output_dir"]).name,
        "origin": recipe["base_model"],
        "inherits_licence": inherits_licence,
        "is_bundled": is_bundled,
        "sources": sources,
        "text": as_text,
    }
    ending = Template(Path(__file__).with_name("card_ending.md.jinja").read_text(encoding="utf-8")).render(
        fields,
        chat_noise=recipe.get("chat_noise"),
        augment=recipe.get("augment"),
        recipe=yaml.safe_dump(recipe, sort_keys=False),
        papers=papers,
        versions={"toda": __version__}
        | {name: version(name) for name in ("torch", "transformers", "datasets")},
    )
    data = ModelCardData(
        model_name=fields["name"],
        language="en",
        library_name="transformers",
        license=BUNDLED_LICENCE if is_bundled or inherits_licence else None,
        base_model=recipe["base_model"] if base_is_on_hub else None,
        **header,
    )
    template = Path(__file__).with_name(f"{kind}_card.md.jinja")
    ModelCard.from_template(data, template_path=str(template), ending=ending, **fields).save(path)


def _eval_results(
    task: dict[str, Any],
    recipe: dict[str, Any],
    sources: Sequence[Source],
    results: dict[str, Any],
    tests: Sequence[dict[str, Any]],
) -> list[EvalResult] | None:
    held_out = {key.removeprefix("eval_"): value for key, value in results.items()}
    titles = ", ".join(source.title for source in sources)
    scored: list[tuple[str, str | None, str, dict[str, Any]]] = [(titles, None, "validation", held_out)]
    scored += [
        (f"{test['title']}, {test['speaker']} turns", f"{test['corpus']}-universal", "test", test)
        for test in tests
    ]
    return [
        EvalResult(
            **task,
            dataset_type="toda" if recipe["config"] else "custom",
            dataset_name=name,
            dataset_config=config,
            dataset_split=split,
            metric_type=kind,
            metric_name=metric,
            metric_value=round(scores[key], 4),
        )
        for name, config, split, scores in scored
        for key, (kind, metric) in METRICS.items()
        if key in scores
    ] or None
