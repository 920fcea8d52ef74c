"""What every command shows beside its results: progress, warnings and errors, on standard error."""

import io
import logging
import os
import signal
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import count
from types import FrameType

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
# What `kill`, a scheduler or a closed terminal sends. Windows has no SIGHUP.
STOP_SIGNALS = [own for own in signal.Signals if own.name in ("SIGTERM", "SIGHUP")]


class _OneLine(logging.Formatter):
    """Formats a message as one line, which starts with "Warning:" or "Error:" if it is one."""

    def format(self, record: logging.LogRecord) -> str:
        prefix = f"{record.levelname.capitalize()}: " if record.levelno >= logging.WARNING else ""
        return prefix + printable(record.getMessage())


def printable(text: str) -> str:
    """Return the text on one line, with control characters spelt out so that a terminal cannot obey them."""
    spaced = " ".join(text.split())
    return "".join(char if char.isprintable() or char == "\u200d" else ascii(char)[1:-1] for char in spaced)


def explained(error: TodaError | OSError) -> str:
    """Return what to tell the user of a mistake in the input, or of a file that cannot be used."""
    return (
        f"{error.filename}: {error.strerror}."
        if isinstance(error, OSError) and error.filename
        else str(error)
    )


def _warn(message: Warning | str, number: int) -> None:
    if number <= MAX_WARNINGS:
        logger.warning("%s", message)
    elif number == MAX_WARNINGS + 1:
        logger.warning("There are more warnings. To see a file's, run the command on it alone.")


def _stop(number: int, _: FrameType | None) -> None:
    raise SystemExit(128 + number)  # the status that a shell gives a process which a signal ended


@contextmanager
def _stopping_tidily() -> Iterator[None]:
    """Turn a request to stop into an ordinary exit, which removes the temporary copies of users' data."""
    with ExitStack() as restore:
        for number in STOP_SIGNALS:
            # A signal that is ignored, as under `nohup`, or that the calling program handles, stays so.
            if (
                threading.current_thread() is threading.main_thread()
                and signal.getsignal(number) == signal.SIG_DFL
            ):
                restore.callback(signal.signal, number, signal.signal(number, _stop))
        yield


@contextmanager
def reporting() -> Iterator[None]:
    """Run a command so that a user's mistake ends it with one line and a non-zero status, not a traceback."""
    for name, value in QUIET_LIBRARIES.items():
        os.environ.setdefault(name, value)
    if isinstance(sys.stdout, io.TextIOWrapper):
        # A letter that the locale lacks is no reason to stop.
        sys.stdout.reconfigure(errors="backslashreplace")
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_OneLine())
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    numbers = count(1)
    try:
        with _stopping_tidily(), warnings.catch_warnings():
            warnings.showwarning = lambda message, *_: _warn(message, next(numbers))
            yield
    except (TodaError, OSError) as error:
        logger.error("%s", explained(error))
        raise SystemExit(1) from None
    finally:
        logger.removeHandler(handler)
