"""Opens users' files, folders and standard input, and hands each to the reader of its format."""

import codecs
import re
import shutil
import sys
import warnings
import weakref
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from itertools import islice
from pathlib import Path
from tempfile import mkdtemp
from typing import TextIO

from toda_hf.data.errors import TodaError
from toda_hf.logs.formats.delimited import read_delimited, split_head
from toda_hf.logs.formats.json_text import read_json, read_json_lines
from toda_hf.logs.formats.tables import MAX_TITLE_ROWS, find_header
from toda_hf.logs.formats.transcript import read_transcript
from toda_hf.logs.layout import USUAL, Layout
from toda_hf.logs.log import MAX_DOCUMENT_BYTES, MAX_LINE_CHARACTERS, Log, listing
from toda_hf.logs.replay import Replay

STANDARD_INPUT = Path("-")
JSON_START = re.compile(r"\s*(\{|\[\s*[\[{\]])")  # but not a transcript's "[10:32]"


def read_logs(paths: Sequence[Path], layout: Layout = USUAL) -> list[Log]:
    return [read_log(path, layout) for path in list_files(paths)]


def list_files(paths: Sequence[Path]) -> list[Path]:
    """Each file once, with a folder's logs in its place."""
    files = [file for path in paths for file in (_logs_in(path) if path.is_dir() else [path])]
    return list({file.resolve(): file for file in files}.values())


def _logs_in(folder: Path) -> list[Path]:
    files = sorted(
        file
        for file in folder.rglob("*")
        # Office keeps a lock file beside an open workbook.
        if file.is_file() and not any(part.startswith((".", "~$")) for part in file.relative_to(folder).parts)
    )
    logs = [file for file in files if file.suffix.lower() in READERS]
    if not logs:
        raise TodaError(f"{folder} holds no file that ends in {', '.join(READERS)}.")
    if others := [file.name for file in files if file.suffix.lower() not in READERS]:
        warnings.warn(f"{folder}: passed over {listing(others)}, which toda does not read.", stacklevel=2)
    return logs


def read_log(path: Path, layout: Layout = USUAL) -> Log:
    log = Log("standard input" if path == STANDARD_INPUT else str(path), layout)
    if path == STANDARD_INPUT or path.is_fifo():
        _read_stream(log, path)
    elif not path.exists():
        raise TodaError(f"{path} does not exist.")
    elif path.suffix and path.suffix.lower() not in READERS:
        raise TodaError(f"{path} is not a file that toda reads. Save it as one of {', '.join(READERS)}.")
    else:
        _read_file(log, path)
    if not len(log):
        raise TodaError(f"{log.name} has no rows.")
    return log


def _read_stream(log: Log, path: Path) -> None:
    """Through a copy, which lasts as long as the log, because it is read more than once."""
    scratch = mkdtemp(prefix="toda-")
    weakref.finalize(log, shutil.rmtree, scratch)
    copy = Path(scratch, "input")
    with (
        nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as source,
        copy.open("wb") as file,
    ):
        shutil.copyfileobj(source, file)
    _read_file(log, copy)


def _read_file(log: Log, path: Path) -> None:
    if not path.stat().st_size:
        raise TodaError(f"{log.name} is empty.")
    READERS.get(path.suffix.lower(), _by_content)(log, path)


def _by_content(log: Log, path: Path) -> None:
    with path.open("rb") as file:
        if reader := {b"PK\3\4": _excel, b"PAR1": _parquet}.get(file.read(4)):
            return reader(log, path)
    head = list(islice(_lines(log, path), MAX_TITLE_ROWS))
    if JSON_START.match("".join(head)):
        return _json(log, path)
    # In "Agent: sorry, message", the word is no header.
    cells = split_head(head)
    header = find_header(log, cells)
    is_table = header is not None and not any(":" in cell for cell in cells[header])
    _by_lines(read_delimited if is_table else read_transcript)(log, path)


def _by_lines(reader: Callable[[Log, Iterable[str]], None]) -> Callable[[Log, Path], None]:
    return lambda log, path: reader(log, Replay(lambda: _lines(log, path)))


def _json(log: Log, path: Path) -> None:
    if path.stat().st_size > MAX_DOCUMENT_BYTES:
        raise TodaError(
            f"{log.name} is over the limit of {MAX_DOCUMENT_BYTES:,} bytes for JSON. Save it as .jsonl."
        )
    with _text(log, path) as file:
        read_json(log, _checked(log, file.read()))


def _json_lines(log: Log, path: Path) -> None:
    with _text(log, path) as file:
        is_indented = file.readline(10).strip() in ("[", "{")
    (_json if is_indented else _by_lines(read_json_lines))(log, path)


def _excel(log: Log, path: Path) -> None:
    from toda_hf.logs.formats.excel import read_excel

    read_excel(log, path)


def _parquet(log: Log, path: Path) -> None:
    from toda_hf.logs.formats.parquet import read_parquet

    read_parquet(log, path)


READERS: dict[str, Callable[[Log, Path], None]] = {
    **dict.fromkeys((".csv", ".tsv"), _by_lines(read_delimited)),
    **dict.fromkeys((".xlsx", ".xlsm"), _excel),
    ".parquet": _parquet,
    ".json": _json,
    **dict.fromkeys((".jsonl", ".ndjson"), _json_lines),
    **dict.fromkeys((".txt", ".log"), _by_content),
}


@contextmanager
def _text(log: Log, path: Path) -> Iterator[TextIO]:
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


def _lines(log: Log, path: Path) -> Iterator[str]:
    with _text(log, path) as file:
        for number, line in enumerate(iter(lambda: file.readline(MAX_LINE_CHARACTERS + 1), ""), start=1):
            if len(line) > MAX_LINE_CHARACTERS:
                raise TodaError(
                    f"{log.name}, line {number} is over the limit of {MAX_LINE_CHARACTERS:,} characters."
                )
            yield _checked(log, line) if number == 1 else line


def _checked(log: Log, start: str) -> str:
    """UTF-16 and binary files can pass for UTF-8, but for their zeros."""
    if "\0" in start[:20]:
        raise _not_text(log)
    return start


def _not_text(log: Log) -> TodaError:
    return TodaError(
        f"{log.name} is not {log.layout.encoding.upper()} text. If it is text, name its encoding: Excel's "
        f'"CSV" is often {log.option("encoding", "cp1252")}, and its "Unicode Text" is utf-16.'
    )
