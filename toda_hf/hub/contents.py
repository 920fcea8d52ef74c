"""Chooses the files that a push sends. They are chosen by name, so nothing else in the folder is sent."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from toda_hf.corpora import CORPORA
from toda_hf.corpora.built import BuiltCorpus
from toda_hf.corpora.card import (
    AUGMENTED_KEY,
    CARD,
    is_built_dataset,
    listed_files,
    read_built,
    read_header,
    render_card,
)
from toda_hf.corpora.card_edits import with_edits
from toda_hf.corpora.folder import read_record
from toda_hf.data.errors import TodaError

logger = logging.getLogger(__name__)

WEIGHTS = ("model.safetensors", "model-*-of-*.safetensors", "model.safetensors.index.json")
ORDINARY = ("config.json", "generation_config.json", "tokenizer.json", "tokenizer_config.json")
DATA = (
    "data/*-universal/*.parquet",
    "data/*-original/*.parquet",
    "data/*-states/*",
    "data/*-slots/*",
    "data/*-text/*.parquet",
    "data/*-translations/*.parquet",
    "data/support*/*.parquet",
)

# Loads a model from one folder and saves it in another. It returns whether the class is one of toda's own.
SaveAfresh = Callable[[Path, Path], bool]


@dataclass
class Contents:
    """The files of one push, and the kind of repository that they go to."""

    repo_type: str
    files: dict[str, Path]  # by their names in the repository
    replaces: tuple[str, ...]  # patterns of an earlier push's files, which must not outlive it


def contents_of(folder: Path, private: bool, scratch: Path, save_afresh: SaveAfresh) -> Contents:
    """Return what to send of a model's or a dataset's folder. Files made for the push go in `scratch`."""
    if is_built_dataset(folder):
        is_augmented = AUGMENTED_KEY in read_header(folder)
        return _augmented(folder, private) if is_augmented else _dataset(folder, private, scratch)
    if (folder / "config.json").is_file():
        return _model(folder, scratch, save_afresh)
    raise TodaError(f"{folder} is neither a trained model nor a built dataset. Name the folder of one.")


def _model(folder: Path, scratch: Path, save_afresh: SaveAfresh) -> Contents:
    # Saving it again proves that it loads, and adds this release's code. The weights are sent unchanged.
    if not save_afresh(folder, scratch):
        if not (folder / "recipe.yaml").is_file():  # an adapted model has one, and is an ordinary checkpoint
            raise TodaError(f"{folder} is not a tagger that toda trained, nor a tracker or an adapted model.")
        found = [path for pattern in (*WEIGHTS, *ORDINARY, CARD) for path in folder.glob(pattern)]
        if not any(path.match(pattern) for path in found for pattern in WEIGHTS):
            raise TodaError(f"{folder} lacks its weights. Copy it again.")
        return Contents("model", {path.name: path for path in sorted(found)}, WEIGHTS)
    made = [path for path in scratch.iterdir() if not any(map(path.match, WEIGHTS))]
    kept = [path for pattern in (*WEIGHTS, CARD) for path in folder.glob(pattern)]
    return Contents("model", {path.name: path for path in sorted(made + kept, key=lambda p: p.name)}, WEIGHTS)


def _dataset(folder: Path, private: bool, scratch: Path) -> Contents:
    built = read_built(folder)
    sent = [part for part in built if private or part.corpus.may_be_passed_on]
    left_out = [part for part in built if part not in sent]
    card = folder / CARD
    if left_out:
        titles = ", ".join(part.title for part in left_out)
        if not sent:
            raise TodaError(f"The terms of {titles} do not allow a public copy. Push with --private.")
        logger.warning("Leaving out %s, whose terms do not allow passing them on.", titles)
        card = scratch / CARD
        card.write_text(_public_card(folder, built, left_out), encoding="utf-8", newline="\n")
    files = {name: folder / name for part in sent for name in part.files}
    return Contents("dataset", {CARD: card} | files, DATA)


def _public_card(folder: Path, built: list[BuiltCorpus], left_out: list[BuiltCorpus]) -> str:
    """Return the card for a copy without some corpora, with the user's edits of the whole dataset's card."""
    public = render_card(folder.joinpath, [part for part in built if part not in left_out], left_out)
    record = read_record(folder)
    unedited = record.card if record else render_card(folder.joinpath, built)
    edited = with_edits(unedited, (folder / CARD).read_text(encoding="utf-8-sig"), public)
    if edited is None:
        logger.warning("Leaving out your edits to %s, whose header clashes with toda's.", folder / CARD)
    return edited or public


def _augmented(folder: Path, private: bool) -> Contents:
    header = read_header(folder)
    corpora = [CORPORA[name] for name in header[AUGMENTED_KEY]["corpora"]]
    if not private and (titles := [corpus.title for corpus in corpora if not corpus.may_be_passed_on]):
        raise TodaError(f"The terms of {', '.join(titles)} do not allow a public copy. Push with --private.")
    tables = {path.relative_to(folder).as_posix(): path for path in sorted(folder.glob("data/*/*.parquet"))}
    listed = {name for config in header["configs"] for name in listed_files(config)}
    files = {name: path for name, path in tables.items() if name in listed}
    return Contents("dataset", {CARD: folder / CARD} | files, DATA)
