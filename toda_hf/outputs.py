"""Writes outputs so that they appear whole or not at all, and so that nobody else's work is lost."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import takewhile
from pathlib import Path

from toda_hf.data.errors import TodaError

LOCK_FILE = ".toda-lock"
# On Windows, a file keeps an owner-only folder's rights when it is moved out of it.
SCRATCH_MODE = 0o777 if os.name == "nt" else 0o700


def check_writable(folder: Path) -> None:
    """Raise a `TodaError` unless the folder can be written in, or can be made."""
    home = _nearest_existing(folder)
    if not home.is_dir() or not os.access(home, os.W_OK | os.X_OK):
        raise TodaError(f"Cannot write in {home}: it is not a folder, or is read-only. Choose another place.")


def check_own(path: Path, mark: bytes, mend: str) -> None:
    """Raise a `TodaError` if something that toda did not write is at a path that the user did not name.

    Args:
        path: Where a command is about to write.
        mark: Bytes that every such output of toda's holds.
        mend: A sentence that tells the user how to send the output elsewhere.
    """
    if path.exists() and not (path.is_file() and mark in path.read_bytes()):
        raise TodaError(f"{path} was not written by this command, and would be lost. {mend}")


@contextmanager
def staged_file(target: Path) -> Iterator[Path]:
    """Yield a path to write, which becomes `target` if the block ends without an error.

    A file that is replaced passes on its permissions, and a link keeps pointing at the new content.
    """
    place = target.resolve()
    with _scratch_near(place.parent) as scratch:
        yield scratch / target.name
        place.parent.mkdir(parents=True, exist_ok=True)
        _replace(place, scratch / target.name)


@contextmanager
def staged_folder(target: Path) -> Iterator[Path]:
    """Yield a folder to fill, whose entries move into `target` if the block ends without an error.

    Each entry replaces its namesake, a folder as a whole, so the caller must know that those are its own.
    The other entries of `target` stay.
    """
    target = target.resolve()
    with _scratch_near(target) as scratch:
        stage = scratch / "new"
        stage.mkdir()
        yield stage
        target.mkdir(parents=True, exist_ok=True)
        for entry in sorted(stage.iterdir()):
            place = target / entry.name
            if entry.is_dir() and place.exists():
                shutil.copymode(place, entry)
                place.rename(scratch / f"old-{entry.name}")
            _replace(place, entry)


@contextmanager
def sole_writer(folder: Path) -> Iterator[None]:
    """Hold a folder for a long job, or raise a `TodaError` at once if another job holds it.

    The operating system frees the lock of a job that is killed. A job that writes nothing leaves no folder.
    """
    from filelock import FileLock, Timeout

    check_writable(folder)
    place = folder.resolve()
    missing = list(takewhile(lambda own: not own.exists(), (place, *place.parents)))
    place.mkdir(parents=True, exist_ok=True)
    lock = FileLock(place / LOCK_FILE, blocking=False)
    try:
        lock.acquire()
    except Timeout:
        raise TodaError(f"Another run is writing in {folder}. Wait for it, or name another folder.") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows cannot remove an open file
            (place / LOCK_FILE).unlink()
        lock.release()
        with suppress(OSError):  # `rmdir` removes only an empty folder
            for made in missing:
                made.rmdir()


def _nearest_existing(folder: Path) -> Path:
    place = folder.resolve()
    return next(own for own in (place, *place.parents) if own.exists())


@contextmanager
def _scratch_near(folder: Path) -> Iterator[Path]:
    """Yield a temporary folder on the same file system, from where a rename is atomic."""
    check_writable(folder)
    scratch = _nearest_existing(folder) / f".toda-{secrets.token_hex(8)}"
    scratch.mkdir(SCRATCH_MODE)
    try:
        yield scratch
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _replace(place: Path, new: Path) -> None:
    if place.is_file():
        shutil.copymode(place, new)
    new.replace(place)
