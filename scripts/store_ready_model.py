"""Store a trained model in the package as a ready one, whole or as what it adds to a base.

    python scripts/store_ready_model.py runs/fast fast --static-scales
    python scripts/store_ready_model.py runs/tracker tracker --base bundled
    python scripts/store_ready_model.py runs/multilingual multilingual --base REPO --revision HASH --bits 6

The run's card is stored with it. Score the model as stored, and then put its final card in `README.md`.
Git keeps every version of the weights, so commit new ones only for a clear gain.
"""

import json
import os
import re
import shutil
import tempfile
from pathlib import Path
from typing import Annotated

import typer
from safetensors.numpy import load_file, save_file

from toda_hf import DEFAULT_MODEL, ready_models
from toda_hf.console import reporting
from toda_hf.corpora.support.files import read_written
from toda_hf.data.errors import TodaError
from toda_hf.ready_models.assembly import WEIGHTS, assembled_name, code_files
from toda_hf.ready_models.parts import TOKENIZER, Base, split_off
from toda_hf.runtime.onnx.ranges import measure_ranges
from toda_hf.runtime.onnx.saved import RANGES, SavedTagger

PLAIN_FILES = ("config.json", "tokenizer_config.json", "README.md")
CALIBRATION_STEP = 10  # one turn in so many


def store_ready_model(
    run: Path,
    name: str,
    base: str | None = None,
    revision: str | None = None,
    bits: int | None = None,
    static_scales: bool = False,
) -> Path:
    """Make a run the ready model of this name, in half precision, and return where it is stored.

    Args:
        run: The trained model's folder.
        name: One of `ready_models.NAMES`.
        base: `bundled` or an encoder's Hub id, to store only what the model does not share with that.
        revision: The encoder's commit.
        bits: Store changed matrices of the encoder as differences from the base's, in so many bits.
        static_scales: Fix a whole tagger's 8-bit scales, from the support corpus's written conversations.
    """
    if name not in ready_models.NAMES:
        raise TodaError(f"The name should be one of {', '.join(ready_models.NAMES)}, not {name!r}.")
    if base not in (None, ready_models.BUNDLED) and not re.fullmatch("[0-9a-f]{40}", revision or ""):
        raise TodaError(f"A branch of {base} may move. Give a commit's whole hash as --revision.")
    if bits is not None and (base is None or not 2 <= bits <= 8):
        raise TodaError("--bits takes 2 to 8, and needs a --base.")
    if static_scales and base is not None:
        raise TodaError("--static-scales is for a model that is stored whole. Drop it, or --base.")
    stored = ready_models.READY / name
    with tempfile.TemporaryDirectory() as scratch:
        stage = Path(scratch, name)
        stage.mkdir()
        for file in PLAIN_FILES:
            shutil.copyfile(run / file, stage / file)
        if base is None:
            _store_whole(run, stage, stored, static_scales)
        else:
            origin = Base() if base == ready_models.BUNDLED else Base(repo=base, revision=revision)
            split_off(run, stage, origin, bits)
        for file_ in stage.glob("*.safetensors"):
            shutil.copymode(stage / "config.json", file_)
        shutil.rmtree(stored, ignore_errors=True)
        shutil.copytree(stage, stored, symlinks=True)
    assembled_name.cache_clear()
    return stored


def _store_whole(run: Path, stage: Path, stored: Path, static_scales: bool) -> None:
    weights = {name: weight.astype("float16") for name, weight in load_file(run / WEIGHTS).items()}
    metadata = {"format": "pt"}
    if static_scales:
        texts = [turn.text for dialogue in read_written() for turn in dialogue.turns]
        metadata[RANGES] = json.dumps(measure_ranges(SavedTagger(str(run)), texts[::CALIBRATION_STEP]))
    save_file(weights, stage / WEIGHTS, metadata=metadata)
    linked, tokenizer = code_files(run / "config.json"), Path(DEFAULT_MODEL, TOKENIZER)
    if tokenizer.read_bytes() == (run / TOKENIZER).read_bytes():
        linked.append(tokenizer)
    else:
        shutil.copyfile(run / TOKENIZER, stage / TOKENIZER)
    for file in linked:  # links keep one copy in the repository; a wheel holds real files
        (stage / file.name).symlink_to(os.path.relpath(file, stored))


def main(
    run: Path,
    name: str,
    base: Annotated[str | None, typer.Option(help="`bundled`, or an encoder's Hub id.")] = None,
    revision: Annotated[str | None, typer.Option(help="The encoder's commit.")] = None,
    bits: Annotated[int | None, typer.Option(help="Store changes to the base in so many bits.")] = None,
    static_scales: Annotated[bool, typer.Option(help="Fix the scales for 8 bits.")] = False,
) -> None:
    """Store a trained model as the ready model of this name."""
    with reporting():
        print(store_ready_model(run, name, base, revision, bits, static_scales))


if __name__ == "__main__":
    typer.run(main)
