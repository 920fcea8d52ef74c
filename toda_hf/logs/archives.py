"""Unpacks gzip and zip files into a scratch folder, within a limit."""

import gzip
import lzma
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path, PurePosixPath
from typing import IO
from zipfile import BadZipFile, ZipFile, is_zipfile

from toda_hf.data.errors import TodaError, first_line

MAX_UNPACKED_BYTES = 10_000_000_000
# Logs pack to about a tenth, and the most repetitive to a hundredth. Below this size, any ratio is harmless.
MAX_RATIO, ANY_RATIO_BYTES = 300, 50_000_000
MAX_MEMBERS = 200_000
CHUNK_BYTES = 2**20
ENDINGS = (".gz", ".zip")


def is_gzip(path: Path) -> bool:
    """Return whether the file is gzipped, whatever its name."""
    with path.open("rb") as file:
        return file.read(2) == b"\x1f\x8b"


def is_zip(path: Path, name: str) -> bool:
    """Return whether the file is a zip archive, other than an Excel workbook."""
    if path.suffix:
        return path.suffix.lower() == ".zip"
    if not is_zipfile(path):
        return False
    with _explained(name), ZipFile(path) as archive:
        return "[Content_Types].xml" not in archive.namelist()


class Unpacker:
    """Unpacks an archive, and the gzipped files in it, until together they pass the limit.

    Args:
        packed_bytes: The size of the archive, on which the limit depends.
    """

    def __init__(self, packed_bytes: int) -> None:
        self._limit = min(MAX_UNPACKED_BYTES, max(ANY_RATIO_BYTES, MAX_RATIO * packed_bytes))
        self._written = 0

    def gunzip(self, path: Path, name: str, scratch: Path) -> Path:
        """Return the unpacked file, which has the ending that stood before `.gz`."""
        ending = Path(path.stem if path.suffix.lower() == ".gz" else path.name).suffix
        with _explained(name), gzip.open(path) as source:
            return self._copy(source, scratch / f"unpacked{ending}", name)  # type: ignore[arg-type]

    def unzip(self, path: Path, name: str, scratch: Path, endings: tuple[str, ...]) -> dict[str, Path | None]:
        """Return each member's unpacked file by its name, or None where it has none of these endings."""
        files: dict[str, Path | None] = {}
        with _explained(name), ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
            if len(members) > MAX_MEMBERS:
                raise TodaError(f"{name} holds over the limit of {MAX_MEMBERS:,} files. Unpack it first.")
            for number, member in enumerate(members):
                own = PurePosixPath(member.filename.replace("\\", "/").lstrip("/"))
                if str(own) in files:
                    raise TodaError(f"{name} holds two files named {str(own)!r}. Unpack it, and keep one.")
                files[str(own)] = None
                if own.suffix.lower() in endings:
                    # Numbered, so that no member's name decides where anything is written.
                    ending = "".join(end for end in own.suffixes[-2:] if end.lower() in endings)
                    with archive.open(member) as source:
                        files[str(own)] = self._copy(source, scratch / f"{number}{ending}", name)
        return files

    def _copy(self, source: IO[bytes], target: Path, name: str) -> Path:
        with target.open("wb") as file:
            while chunk := source.read(CHUNK_BYTES):
                self._written += len(chunk)
                if self._written > self._limit:
                    raise TodaError(
                        f"{name} unpacks to over {self._limit:,} bytes, the limit for an archive of its "
                        "size. If you trust it, unpack it first."
                    )
                file.write(chunk)
        return target


@contextmanager
def _explained(name: str) -> Iterator[None]:
    try:
        yield
    except (BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError, UnicodeError) as error:
        raise TodaError(f"{name} is not a whole archive ({first_line(error)}). Download it again.") from error
    except RuntimeError as error:  # a password, or a method that Python lacks
        raise TodaError(f"{name} has a password or an unusual compression. Unpack it first.") from error
