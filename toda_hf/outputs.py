"""Outputs that appear whole or not at all."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from toda_hf.data.errors import TodaError


def check_writable(folder: Path) -> None:
    """Raise unless the folder can be written in, or made."""
    home = _nearest_existing(folder)
    if not home.is_dir() or not os.access(home, os.W_OK | os.X_OK):
        raise TodaError(f"Cannot write in {home}: it is not a folder, or is read-only. Choose another place.")


def _nearest_existing(folder: Path) -> Path:
    return next(place for place in (folder, *folder.absolute().parents) if place.exists())


@contextmanager
def staged_file(target: Path) -> Iterator[Path]:
    """Give a path to write, which becomes `target` if the block ends without an error."""
    with staged_folder(target.parent) as stage:
        yield stage / target.name


@contextmanager
def staged_folder(target: Path) -> Iterator[Path]:
    """Give a folder to fill. If the block ends without an error, its entries replace their namesakes
    in `target`, whose other entries stay.
    """
    # The stage must be on the target's file system, for a rename to be atomic.
    check_writable(target)
    with TemporaryDirectory(dir=_nearest_existing(target), prefix=".toda-") as scratch:
        stage = Path(scratch, "new")
        stage.mkdir()
        yield stage
        target.mkdir(parents=True, exist_ok=True)
        for entry in sorted(stage.iterdir()):
            if entry.is_dir() and (target / entry.name).exists():
                (target / entry.name).rename(Path(scratch, f"old-{entry.name}"))
            entry.replace(target / entry.name)
