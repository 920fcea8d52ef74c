"""Writes a trained model's card from the recipe and the results of its run."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import yaml
from huggingface_hub import EvalResult, ModelCard, ModelCardData
from jinja2 import Template

from toda_hf import __version__
from toda_hf.corpora.corpus import Source
from toda_hf.hub.licence import SHARE_ALIKE, folder_of, is_bundled_model, is_share_alike
from toda_hf.markdown import as_text, short_place

PATH_KEYS = (
    "output_dir",
    "data",
    "base_model",
    "teacher",
    "word_vectors",
    "topic_encoder",
    "resume_from_checkpoint",
)
METRICS = {
    "micro_f1": ("f1", "micro F1"),
    "macro_f1": ("f1", "macro F1"),
    "joint_goal_accuracy": ("accuracy", "joint goal accuracy"),
    "slot_f1": ("f1", "slot F1"),
}

Keys = dict[str, Any]  # a recipe, a header or a run's figures, as YAML or JSON holds them


def write_model_card(
    path: Path,
    template: Path,
    recipe: Keys,
    sources: Sequence[Source],
    papers: Sequence[str],
    header: Keys,
    fields: Mapping[str, object],
    is_bundled: bool = False,
) -> None:
    """Fill a task's template with its `fields`, add the ending that all cards share, and save the card."""
    base_is_on_hub = folder_of(recipe["base_model"]) is None
    starts_from_bundled = is_bundled_model(recipe["base_model"])
    origins = filter(None, (recipe["base_model"], recipe.get("word_vectors"), recipe.get("teacher")))
    inherits_licence = is_bundled or any(map(is_share_alike, origins))
    # A card gets shared, and the folders on its author's machine are not its readers' business.
    recipe = recipe | {key: short_place(recipe[key]) for key in PATH_KEYS if isinstance(recipe.get(key), str)}
    if isinstance(models := recipe.get("augment_model"), dict):
        recipe["augment_model"] = {method: list(map(short_place, own)) for method, own in models.items()}
    elif models:
        recipe["augment_model"] = list(map(short_place, models))
    recipe.pop("layout", None)  # nor the names of the people in a log
    told: Keys = dict(fields) | {
        "name": header.get("model_name", Path(recipe["output_dir"]).name),
        "origin": recipe["base_model"],
        "starts_from_bundled": starts_from_bundled,
        "inherits_licence": inherits_licence,
        "is_bundled": is_bundled,
        "sources": sources,
        "text": as_text,
    }
    ending = Template(Path(__file__).with_name("card_ending.md.jinja").read_text(encoding="utf-8")).render(
        told,
        chat_noise=recipe.get("chat_noise"),
        augment=recipe.get("augment"),
        rewording=recipe.get("rewording"),
        recipe=yaml.safe_dump(recipe, sort_keys=False),
        papers=papers,
        versions={"toda": __version__}
        | {name: version(name) for name in ("torch", "transformers", "datasets")},
    )
    base = recipe["base_model"] if base_is_on_hub else None
    header = {"model_name": told["name"], "language": "en", "base_model": base} | header
    data = ModelCardData(
        library_name="transformers",
        license=SHARE_ALIKE if inherits_licence else None,
        **header,
    )
    ModelCard.from_template(data, template_path=str(template), ending=ending, **told).save(path)


def eval_results(
    task: Keys,
    recipe: Keys,
    sources: Sequence[Source],
    results: Keys,
    tests: Sequence[Keys],
) -> list[EvalResult] | None:
    """Return a run's scores, and any on test splits, as the Hub lists them beside a model."""
    held_out = {key.removeprefix("eval_"): value for key, value in results.items()}
    titles = ", ".join(source.title for source in sources)
    scored: list[tuple[str, str | None, str, Keys]] = [(titles, None, "validation", held_out)]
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
