"""Decodes a log's file as text, whole or a line at a time."""

import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TextIO

from toda_hf.data.errors import TodaError
from toda_hf.logs.log import MAX_LINE_CHARACTERS, Log
from toda_hf.logs.replay import Replay


def read_text(log: Log, path: Path, characters: int = -1) -> str:
    """Return the file's text, or that many characters of its start."""
    with _opened(log, path) as file:
        return _checked(log, file.read()) if characters < 0 else file.read(characters)


def lines_of(log: Log, path: Path) -> Replay[str]:
    """Return the file's lines with their endings. They are read afresh for each pass."""

    def lines() -> Iterator[str]:
        with _opened(log, path) as file:
            for number, line in enumerate(iter(partial(file.readline, MAX_LINE_CHARACTERS + 1), ""), start=1):
                if len(line) > MAX_LINE_CHARACTERS:
                    raise TodaError(
                        f"{log.name}, line {number} is over the limit of {MAX_LINE_CHARACTERS:,} characters."
                    )
                yield _checked(log, line) if number == 1 else line

    return Replay(lines)


@contextmanager
def _opened(log: Log, path: Path) -> Iterator[TextIO]:
    try:
        encoding = codecs.lookup(log.layout.encoding).name
        file = path.open(encoding="utf-8-sig" if encoding == "utf-8" else encoding, newline="")
    except LookupError:
        raise TodaError(f"There is no text encoding {log.layout.encoding!r}. Try utf-16 or cp1252.") from None
    try:
        with file:
            yield file
    except UnicodeError as error:
        raise _not_text(log) from error


def _checked(log: Log, start: str) -> str:
    """Refuse UTF-16 and binary files, which can pass for UTF-8 but for their zeros."""
    if "\0" in start[:20]:
        raise _not_text(log)
    return start


def _not_text(log: Log) -> TodaError:
    return TodaError(
        f"{log.name} is not {log.layout.encoding.upper()} text. If it is text, name its encoding: Excel's "
        f'"CSV" is often {log.option("encoding", "cp1252")}, and its "Unicode Text" is utf-16.'
    )
