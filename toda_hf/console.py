"""What every command shows beside its results: progress, warnings and errors, on standard error."""

import io
import logging
import os
import sys
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count

from toda_hf.data.errors import TodaError

logger = logging.getLogger("toda_hf")

# The libraries read these when they are imported. A user's own setting wins.
QUIET_LIBRARIES = {
    "HF_HUB_DISABLE_PROGRESS_BARS": "1",
    "HF_HUB_VERBOSITY": "error",
    "HF_DATASETS_DISABLE_PROGRESS_BARS": "1",
    "TRANSFORMERS_VERBOSITY": "error",
}

MAX_WARNINGS = 30  # each file of a large folder may have the same to say


class _OneLine(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        prefix = f"{record.levelname.capitalize()}: " if record.levelno >= logging.WARNING else ""
        return prefix + printable(record.getMessage())


def printable(text: str) -> str:
    """The text on one line, with any control character spelt out so that a terminal does not obey it."""
    spaced = " ".join(text.split())
    return "".join(char if char.isprintable() or char == "\u200d" else ascii(char)[1:-1] for char in spaced)


def _warn(message: Warning | str, number: int) -> None:
    if number <= MAX_WARNINGS:
        logger.warning("%s", message)
    elif number == MAX_WARNINGS + 1:
        logger.warning("There are more warnings. To see a file's, run the command on it alone.")


@contextmanager
def reporting() -> Iterator[None]:
    """Run a command: a user's mistake ends it with one line and a non-zero status, not a traceback."""
    for name, value in QUIET_LIBRARIES.items():
        os.environ.setdefault(name, value)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(
            errors="backslashreplace"
        )  # a letter that the locale lacks is no reason to stop
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_OneLine())
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    numbers = count(1)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _warn(message, next(numbers))
            yield
    except TodaError as error:
        logger.error("%s", error)
        raise SystemExit(1) from None
    except OSError as error:
        logger.error("%s", f"{error.filename}: {error.strerror}." if error.filename else error)
        raise SystemExit(1) from None
    finally:
        logger.removeHandler(handler)
