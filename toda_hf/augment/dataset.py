"""Writes a config of a built dataset, with its training split enlarged, to a dataset of its own."""

from collections.abc import Sequence
from pathlib import Path
from typing import NotRequired, TypedDict

from datasets import Dataset, Value
from huggingface_hub import DatasetCard, DatasetCardData

from toda_hf.augment.enlarging import ORIGIN_COLUMNS, check_method, enlarged
from toda_hf.corpora import CORPORA
from toda_hf.corpora.card import (
    AUGMENTED_KEY,
    FORMAT_KEY,
    FORMAT_VERSION,
    PARTIAL_KEY,
    ConfigEntry,
    Header,
    config_entry,
    is_built_dataset,
    listed_files,
    read_header,
)
from toda_hf.corpora.folder import updating
from toda_hf.corpora.loading import load_config, load_split
from toda_hf.data.errors import TodaError
from toda_hf.markdown import as_text, short_place


class Step(TypedDict):
    """One run of a method over a config, as the card's header records it."""

    config: NotRequired[str]  # absent where an earlier release wrote the dataset, which then has one config
    method: str
    level: float
    seed: int
    models: list[str]
    dialogues: int
    dropped: dict[str, int]


def write_augmented(
    data: Path, config: str, out: Path, method: str, level: float, seed: int, models: Sequence[str]
) -> None:
    """Enlarge a config of the dataset `data`, and make it the default config of the dataset `out`.

    Other configs that were augmented into `out` stay, as do the user's own files and edits to the card.
    """
    check_method(method, level)
    present = read_header(out) if is_built_dataset(out) else {}
    if out.resolve() == data.resolve() or (present and AUGMENTED_KEY not in present):
        raise TodaError(f"{out} is a built dataset, which would be overwritten. Choose another --out.")
    with updating(out) as update:
        splits, source = dict(load_config(str(data), config)), read_header(data)
        original = load_split(str(data), config, "train")
        splits["train"], dropped = enlarged(original, method, level, seed, models)
        step = Step(
            config=config,
            method=method,
            level=level,
            seed=seed,
            models=list(map(short_place, models)),
            dialogues=len(splits["train"].unique("dialogue_id")) - len(original.unique("dialogue_id")),
            dropped=dict(dropped.most_common()),
        )
        files = {name: [f"data/{config}/{name}.parquet"] for name in splits}
        for name, split in splits.items():
            _with_origin(split).to_parquet(update.stage / files[name][0])

        others = {name: steps for name, steps in _steps(present).items() if name != config}
        configs = [config_entry(update.locate, config, files), *_entries(present, list(others))]
        steps = [own for steps in others.values() for own in steps] + [*_steps(source).get(config, []), step]
        corpora = {*original.unique("corpus"), *(present[AUGMENTED_KEY]["corpora"] if others else ())}
        partial = [*source.get(PARTIAL_KEY, []), *(present.get(PARTIAL_KEY, []) if others else ())]
        card = _render(configs, steps, sorted(corpora), list(dict.fromkeys(partial)))
        names = [name for entry in configs for name in listed_files(entry)]
        update.commit(card, names, lambda: _render_as_written(present))


def _with_origin(split: Dataset) -> Dataset:
    """Add the columns that new dialogues have, because every split of a config must have the same."""
    for column in ORIGIN_COLUMNS:
        if column not in split.features:
            split = split.add_column(column, [None] * len(split), feature=Value("string"))
    return split


def _steps(header: Header) -> dict[str, list[Step]]:
    """Return the steps that made each augmented config of a dataset."""
    steps: dict[str, list[Step]] = {}
    for step in header.get(AUGMENTED_KEY, {}).get("steps", []):
        config = step.get("config") or header["configs"][0]["config_name"]
        steps.setdefault(config, []).append({"config": config} | step)
    return steps


def _entries(header: Header, names: Sequence[str]) -> list[ConfigEntry]:
    return [
        {
            "config_name": own["config_name"],
            "description": own["description"],
            "data_files": own["data_files"],
        }
        for own in header.get("configs", [])
        if own["config_name"] in names
    ]


def _render_as_written(header: Header) -> str:
    record = header[AUGMENTED_KEY]
    configs = _entries(header, list(_steps(header)))
    return _render(configs, record["steps"], record["corpora"], header.get(PARTIAL_KEY, []))


def _render(configs: list[ConfigEntry], steps: list[Step], corpora: list[str], partial: list[str]) -> str:
    names = [config["config_name"] for config in configs]
    header = DatasetCardData(
        pretty_name=f"TODA: {', '.join(names)}, augmented",
        language=["en"],
        license="other",
        configs=[{**configs[0], "default": True}, *configs[1:]],
    )
    header[FORMAT_KEY] = FORMAT_VERSION
    header[AUGMENTED_KEY] = {"corpora": corpora, "steps": steps}
    header[PARTIAL_KEY] = partial
    card = DatasetCard.from_template(
        header,
        template_path=str(Path(__file__).with_name("card.md.jinja")),
        configs=names,
        steps=steps,
        corpora=[CORPORA[name] for name in corpora if name in CORPORA],
        partial=partial,
        text=as_text,
    )
    return str(card)
