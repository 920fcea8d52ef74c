"""Writes a dataset with one config of a built one, its training split enlarged."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from datasets import Dataset, Value
from huggingface_hub import DatasetCard, DatasetCardData

from toda_hf.augment.enlarging import ORIGIN_COLUMNS, check_method, enlarged
from toda_hf.corpora.card import (
    AUGMENTED_KEY,
    FORMAT_KEY,
    FORMAT_VERSION,
    PARTIAL_KEY,
    check_dataset_folder,
    config_entry,
    is_built_dataset,
    read_header,
)
from toda_hf.corpora.loading import load_config, load_split, read_sources
from toda_hf.data.errors import TodaError
from toda_hf.markdown import as_text, short_place
from toda_hf.outputs import staged_folder


def write_augmented(
    data: Path, config: str, out: Path, method: str, level: float, seed: int, models: Sequence[str]
) -> None:
    check_method(method, level)
    check_dataset_folder(out)
    if out.resolve() == data.resolve() or (is_built_dataset(out) and AUGMENTED_KEY not in read_header(out)):
        raise TodaError(f"{out} is a built dataset, which would be overwritten. Choose another --out.")
    splits, earlier = dict(load_config(str(data), config)), read_header(data)
    original = load_split(str(data), config, "train")
    splits["train"], dropped = enlarged(original, method, level, seed, models)
    step = {
        "method": method,
        "level": level,
        "seed": seed,
        "models": list(map(short_place, models)),
        "dialogues": len(splits["train"].unique("dialogue_id")) - len(original.unique("dialogue_id")),
        "dropped": dict(dropped.most_common()),
    }
    corpora = sorted(original.unique("corpus"))
    record = {"corpora": corpora, "steps": [*earlier.get(AUGMENTED_KEY, {}).get("steps", []), step]}

    with staged_folder(out) as stage:
        files = {name: [f"data/{config}/{name}.parquet"] for name in splits}
        for name, split in splits.items():
            _with_origin(split).to_parquet(stage / files[name][0])
        extra: dict[str, Any] = {FORMAT_KEY: FORMAT_VERSION, AUGMENTED_KEY: record}
        extra[PARTIAL_KEY] = earlier.get(PARTIAL_KEY, [])
        header = DatasetCardData(
            pretty_name=f"TODA: {config}, augmented",
            language=["en"],
            license="other",
            configs=[config_entry(stage, config, files) | {"default": True}],
            **extra,
        )
        DatasetCard.from_template(
            header,
            template_path=str(Path(__file__).with_name("card.md.jinja")),
            config=config,
            steps=record["steps"],
            sources=read_sources(str(data), corpora).values(),
            text=as_text,
        ).save(stage / "README.md")


def _with_origin(split: Dataset) -> Dataset:
    """Every split of a config must have the same columns."""
    for column in ORIGIN_COLUMNS:
        if column not in split.features:
            split = split.add_column(column, [None] * len(split), feature=Value("string"))
    return split
