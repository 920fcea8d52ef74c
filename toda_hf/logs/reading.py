"""Opens users' files, folders, archives and standard input as logs."""

import shutil
import sys
import warnings
import weakref
from collections.abc import Iterator, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from tempfile import mkdtemp

from toda_hf.data.errors import TodaError
from toda_hf.logs import archives
from toda_hf.logs.files import READERS, json_records_of, read_file
from toda_hf.logs.layout import USUAL, Layout
from toda_hf.logs.log import Log, listing
from toda_hf.logs.named.entries import add_messages
from toda_hf.logs.named.export import Folder, Record
from toda_hf.logs.named.registry import named_format, recognise
from toda_hf.logs.replay import Replay
from toda_hf.logs.vendors.whatsapp import is_attachment

STANDARD_INPUT = Path("-")
ENDINGS = (*READERS, *archives.ENDINGS)
# Office keeps a lock file beside an open workbook, and macOS adds a folder to its archives.
HIDDEN = (".", "~$", "__MACOSX")

Files = Mapping[str, Path | None]  # by their names in a folder. None is a member that was left packed.


def read_logs(paths: Sequence[Path], layout: Layout = USUAL) -> list[Log]:
    """Return the logs in files, folders and archives, each once. `-` is standard input."""
    opener = _Opener(layout)
    return [log for path in paths for log in opener.logs_at(path)]


def read_log(path: Path, layout: Layout = USUAL) -> Log:
    """Return the only log at a path."""
    log, *others = read_logs([path], layout)
    if others:
        raise TodaError(f"{path} holds {len(others) + 1:,} logs. Name one of them.")
    return log


def list_files(paths: Sequence[Path]) -> list[Path]:
    """Return the files that `read_logs` may read at these paths, so that no output replaces one."""
    files = [file for path in paths for file in (_files_in(path).values() if path.is_dir() else [path])]
    return list({file.resolve(): file for file in files if file in paths or _is_log(file.name)}.values())


def _files_in(folder: Path) -> dict[str, Path]:
    files = {
        file.relative_to(folder).as_posix(): file for file in sorted(folder.rglob("*")) if file.is_file()
    }
    return {name: file for name, file in files.items() if not _is_hidden(name)}


def _is_hidden(name: str) -> bool:
    return any(part.startswith(HIDDEN) for part in name.split("/"))


def _is_log(name: str) -> bool:
    return PurePosixPath(name).suffix.lower() in ENDINGS


@dataclass
class _Opener:
    """Opens logs, and owns the copies that they are read from. Those go when the last of its logs does."""

    layout: Layout
    seen: set[Path] = field(default_factory=set)

    def logs_at(self, path: Path) -> Iterator[Log]:
        if path == STANDARD_INPUT or path.is_fifo():
            yield from self._in_stream(path)
        elif not path.exists():
            raise TodaError(f"{path} does not exist.")
        elif path.is_dir():
            yield from self._in_folder(str(path), _files_in(path))
        elif path.suffix and not _is_log(path.name) and self.layout.format is None:
            raise TodaError(f"{path} is not a file that toda reads. Save it as one of {', '.join(ENDINGS)}.")
        else:
            yield from self._in_file(str(path), path)

    def _in_stream(self, path: Path) -> Iterator[Log]:
        """Read through a copy, because a log is read more than once."""
        if not self._is_new(path):
            return
        copy = self._scratch() / "input"
        with (
            nullcontext(sys.stdin.buffer) if path == STANDARD_INPUT else path.open("rb") as source,
            copy.open("wb") as file,
        ):
            shutil.copyfileobj(source, file)
        yield from self._in_file("standard input" if path == STANDARD_INPUT else str(path), copy)

    def _in_file(self, name: str, path: Path, unpacker: archives.Unpacker | None = None) -> Iterator[Log]:
        if not self._is_new(path):
            return
        is_member, unpacker = unpacker is not None, unpacker or archives.Unpacker(path.stat().st_size)
        if archives.is_gzip(path):
            path = unpacker.gunzip(path, name, self._scratch())
            if path.suffix.lower() == ".tar":
                raise TodaError(f"{name} is a tar archive, which toda does not read. Unpack it first.")
        if not is_member and archives.is_zip(path, name):
            members = unpacker.unzip(path, name, self._scratch(), (*READERS, ".gz"))
            shown = {own: members[own] for own in sorted(members) if not _is_hidden(own)}
            yield from self._in_folder(name, shown, unpacker)
            return
        log = Log(name, self.layout, owner=self)
        read_file(log, path)
        yield log

    def _in_folder(self, name: str, files: Files, unpacker: archives.Unpacker | None = None) -> Iterator[Log]:
        if not any(path and _is_log(own) for own, path in files.items()):
            raise TodaError(f"{name} holds no file that ends in {', '.join(READERS)}.")
        others: list[str] = []
        yield from self._walk(name.rstrip("/"), files, unpacker, others)
        if others:
            warnings.warn(f"{name}: passed over {listing(others)}, which toda does not read.", stacklevel=2)

    def _walk(
        self, name: str, files: Files, unpacker: archives.Unpacker | None, others: list[str]
    ) -> Iterator[Log]:
        """Give the folder as one log if a format claims it, and otherwise the logs in and below it."""
        if log := self._as_one_export(name, files):
            yield log
            return
        children: dict[str, dict[str, Path | None]] = {}
        for own, path in files.items():
            child, _, rest = own.partition("/")
            children.setdefault(child, {})[rest] = path
        for child, inside in children.items():
            within = child if name == "." else f"{name}/{child}"
            if "" not in inside:
                yield from self._walk(within, inside, unpacker, others)
            elif (path := inside[""]) and _is_log(child) and not is_attachment(child, children):
                yield from self._in_file(within, path, unpacker)
            else:
                others.append(child)

    def _as_one_export(self, name: str, files: Files) -> Log | None:
        log = Log(name, self.layout, owner=self)

        def records(file: str) -> Iterator[Record]:
            if path := files[file]:
                for record in json_records_of(Log(f"{name}/{file}", self.layout), path):
                    yield Record(record.value, f"{file}, {record.place}".rstrip(", "), file)

        folder = Folder(list(files), records)
        found = named_format(log) or recognise(log, lambda own: own.logs_in and own.logs_in(folder))
        if not (found and found.logs_in and (chosen := found.logs_in(folder))):
            return None
        self.seen.update(path.resolve() for path in files.values() if path)
        add_messages(log, found, Replay(lambda: (own for file in chosen for own in records(file))), folder)
        return log

    def _is_new(self, path: Path) -> bool:
        is_new = path.resolve() not in self.seen
        self.seen.add(path.resolve())
        return is_new

    def _scratch(self) -> Path:
        scratch = mkdtemp(prefix="toda-")
        weakref.finalize(self, shutil.rmtree, scratch)
        return Path(scratch)
