"""A trained model's card, filled from its run."""

import re
from collections.abc import Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCard, ModelCardData

from toda_hf import __version__
from toda_hf.corpora.corpus import Source
from toda_hf.inference.runners import BUNDLED
from toda_hf.models.configuration_tagger import TaggerConfig

FAMILY_NAMES = {
    "toda-context": "a context model, which reads each turn with those before it",
    "toda-bert": "a TODA-BERT, which reads each turn alone",
    "toda-udat": "a U-DAT, which reads each turn with the words and acts of a few before it",
}
PATH_KEYS = ("output_dir", "data", "base_model", "word_vectors", "resume_from_checkpoint")
METRICS = {"micro_f1": "micro F1", "macro_f1": "macro F1"}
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
    base_is_on_hub = recipe["base_model"] != BUNDLED and not Path(recipe["base_model"]).exists()
    # A card gets shared, and the folders on its author's machine are not its readers' business.
    recipe = recipe | {key: _short(recipe[key]) for key in PATH_KEYS if isinstance(recipe.get(key), str)}
    recipe.pop("layout", None)  # nor the names of the people in a log
    name = "toda-default" if is_bundled else Path(recipe["output_dir"]).name
    inherits_licence = recipe["base_model"] == BUNDLED
    header = ModelCardData(
        model_name=name,
        language="en",
        library_name="transformers",
        license=BUNDLED_LICENCE if is_bundled or inherits_licence else None,
        base_model=recipe["base_model"] if base_is_on_hub else None,
        pipeline_tag=None if config.reads_context else "text-classification",
        tags=["dialogue-acts", "toda"],
        eval_results=_eval_results(recipe, sources, results, tests) or None,
    )
    card = ModelCard.from_template(
        header,
        template_path=str(Path(__file__).with_name("model_card.md.jinja")),
        name=name,
        family=FAMILY_NAMES[config.model_type],
        config=config,
        example_speaker=max(speaker for speaker, own in (config.speaker_labels or {}).items() if own),
        word_vectors=_short(getattr(config, "word_vectors", "")),
        origin=recipe["base_model"],
        inherits_licence=inherits_licence,
        is_bundled=is_bundled,
        chat_noise=recipe["chat_noise"],
        tuned=recipe.get("tune_thresholds"),
        recipe=yaml.safe_dump(recipe, sort_keys=False),
        sources=sources,
        results=results,
        tests=tests,
        versions={"toda": __version__}
        | {name: version(name) for name in ("torch", "transformers", "datasets")},
        text=as_text,
    )
    card.save(path)


def _eval_results(
    recipe: dict[str, Any],
    sources: Sequence[Source],
    results: dict[str, Any],
    tests: Sequence[dict[str, Any]],
) -> list[EvalResult]:
    held_out = {key.removeprefix("eval_"): value for key, value in results.items()}
    titles = ", ".join(source.title for source in sources)
    scored: list[tuple[str, str | None, str, dict[str, Any]]] = [(titles, None, "validation", held_out)]
    scored += [
        (f"{test['title']}, {test['speaker']} turns", f"{test['corpus']}-universal", "test", test)
        for test in tests
    ]
    return [
        EvalResult(
            task_type="text-classification",
            task_name="Dialogue act tagging",
            dataset_type="toda" if recipe["config"] else "custom",
            dataset_name=name,
            dataset_config=config,
            dataset_split=split,
            metric_type="f1",
            metric_name=metric,
            metric_value=round(scores[key], 4),
        )
        for name, config, split, scores in scored
        for key, metric in METRICS.items()
        if key in scores
    ]


def as_text(text: str) -> str:
    """Users' words as Markdown that shows them and does nothing else."""
    return re.sub(
        r"[^\w ,.()'/-]|\b_|_\b|\.(?=[a-z])", lambda match: f"&#{ord(match[0])};", " ".join(text.split())
    )


def _short(place: str) -> str:
    return Path(place).name if Path(place).is_absolute() else place
