"""Puts a model that is stored in part together, once, in the Hugging Face assets cache."""

import hashlib
import json
import re
import shutil
from functools import cache
from pathlib import Path

from toda_hf.data.errors import TodaError, first_line

PARTS, ADDITIONS, WEIGHTS = "parts.json", "additions.safetensors", "model.safetensors"
PACKAGE = Path(__file__).parents[1]
SIBLING_IMPORT = re.compile(r"^\s*from \.(\w+) import", re.MULTILINE)


def assembled(stored: Path) -> Path:
    """Return the complete folder of the model whose parts are in `stored`.

    It appears whole or not at all, and processes that ask at the same time wait for the one that writes it.
    """
    from huggingface_hub import constants

    folder = Path(constants.HF_ASSETS_CACHE, "toda", "ready", assembled_name(stored)).expanduser().resolve()
    names = {*_own_files(stored), *json.loads((stored / PARTS).read_bytes())["files"], WEIGHTS}

    def is_whole() -> bool:
        return all((folder / name).is_file() for name in names)

    if is_whole():
        return folder
    from filelock import FileLock

    stage = folder.with_name(f".{folder.name}.partial")
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(folder.with_name(f".{folder.name}.lock")):
            if not is_whole():
                shutil.rmtree(stage, ignore_errors=True)  # left by a process that was killed
                try:
                    _write(stored, stage)
                    _move_in(stage, folder)
                finally:
                    shutil.rmtree(stage, ignore_errors=True)
    except OSError as error:
        raise TodaError(
            f"Cannot put the model {stored.name} together in {folder.parent}: {first_line(error)}. Set "
            "HF_ASSETS_CACHE to a folder that can be written in, and has room."
        ) from error
    return folder


@cache
def assembled_name(stored: Path) -> str:
    """Return a folder's name that changes whenever the model, what it borrows or its code does."""
    digest = hashlib.sha256()
    for file in (*_own_files(stored).values(), stored / PARTS, stored / ADDITIONS):
        digest.update(file.name.encode() + file.read_bytes())
    return f"{stored.name}-{digest.hexdigest()[:16]}"


def code_files(config: Path) -> list[Path]:
    """Return the package's files that a saved model with this config carries, to run without toda."""
    settings = json.loads(config.read_bytes())
    classes = [
        *settings["auto_map"].values(),
        *(own["impl"] for own in settings["custom_pipelines"].values()),
    ]
    waiting, found = {name.partition(".")[0] for name in classes}, {}
    while waiting:
        name = waiting.pop()
        shared = PACKAGE / "data" / f"{name}.py"  # `models` has only a stand-in for such a file
        found[name] = shared if shared.is_file() else PACKAGE / "models" / shared.name
        waiting |= set(SIBLING_IMPORT.findall(found[name].read_text(encoding="utf-8"))) - set(found)
    return sorted(found.values())


def _own_files(stored: Path) -> dict[str, Path]:
    """Return the files that are copied as they are."""
    files = [file for file in sorted(stored.iterdir()) if file.is_file() and not file.name.startswith(".")]
    files += code_files(stored / "config.json")
    return {file.name: file for file in files if file.name not in (PARTS, ADDITIONS)}


def _write(stored: Path, stage: Path) -> None:
    from toda_hf.ready_models.parts import join_parts

    stage.mkdir()
    join_parts(stored, stage)
    for name, file in _own_files(stored).items():
        shutil.copyfile(file, stage / name)


def _move_in(stage: Path, folder: Path) -> None:
    if not folder.exists():
        stage.rename(folder)
        return
    for file in stage.iterdir():  # some of its files were lost, and any that a user put there stay
        file.replace(folder / file.name)
