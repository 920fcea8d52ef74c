"""Finds the publishers' files under the raw folder, and downloads those that it lacks."""

import csv
import json
import logging
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any

from toda_hf.data.errors import TodaError, first_line

logger = logging.getLogger(__name__)

Record = dict[str, Any]  # a JSON object in a publisher's own format

# Folders that real downloads carry and that are not the corpus.
LITTER = {"__MACOSX", "sgd_x"}


class UnavailableError(TodaError):
    """A corpus is neither on disk nor to be downloaded."""


@dataclass(frozen=True)
class Download:
    """One file of a publisher's: an archive, or a data file itself."""

    folder: str  # its place under the raw folder
    url: str
    holds: str  # a pattern of files that show that it is there

    @property
    def file_name(self) -> str:
        """The last part of the address."""
        return self.url.rsplit("/", 1)[-1]

    @property
    def is_archive(self) -> bool:
        """Whether the data is packed inside the file, and is not the file itself."""
        return self.file_name != self.holds

    @property
    def repository(self) -> str | None:
        """For a repository's archive, its name. GitHub has a browser save that as `NAME-REVISION.zip`."""
        match = re.search(r"/([^/]+)/archive/[^/]+\.zip$", self.url)
        return match[1] if match else None


@dataclass
class RawData:
    """The raw folder, as one corpus reads it. `used` gathers the downloads that it read, for the card."""

    root: Path
    may_download: bool = True
    used: list[Download] = field(default_factory=list)
    _fetched: dict[Download, Path] = field(default_factory=dict)

    def has(self, download: Download) -> bool:
        """Return whether the raw folder has the download, unpacked or as a browser saved it."""
        return bool(_search(self.root / download.folder, download.holds) or self._saved_by_hand(download))

    def find_all(self, download: Download, pattern: str | None = None) -> list[Path]:
        """Return the download's files that match the pattern, however deeply they are wrapped in folders."""
        pattern = pattern or download.holds
        place = self.root / download.folder
        if not _search(place, download.holds):
            if download not in self._fetched:
                self._fetched[download] = self._fetch(download)
            place = self._fetched[download]
        found = [place] if place.is_file() else _search(place, pattern)
        if not found:
            raise TodaError(f"{place} has no {pattern}. {self._mend(download)}")
        if download not in self.used:
            self.used.append(download)
        return found

    def find(self, download: Download, pattern: str | None = None) -> Path:
        """Return the one file of the download that matches the pattern."""
        first, *others = self.find_all(download, pattern)
        if others:
            raise TodaError(f"{first} and {others[0]} are two copies of one file. Remove one of them.")
        return first

    @contextmanager
    def reading(self, path: Path, download: Download) -> Iterator[None]:
        """Turn a failure to parse `path` into a message that says how to replace it."""
        try:
            yield
        except TodaError:
            raise
        except (OSError, ValueError, LookupError, TypeError, AttributeError, csv.Error) as error:
            raise TodaError(
                f"{path} is cut short or not in the publisher's format "
                f"({type(error).__name__}: {first_line(error)}). {self._mend(download)}"
            ) from error

    def _mend(self, download: Download) -> str:
        return f"Get {download.url} and put it in {self.root / download.folder}, in place of any broken copy."

    def _saved_by_hand(self, download: Download) -> Path | None:
        """Return the copy that someone downloaded, in the corpus's folder or in the raw folder itself."""
        folder = self.root / download.folder
        if not download.is_archive:
            return None  # in its folder a search finds it, and elsewhere a `train.csv` could be anything
        names = [download.file_name]
        if download.repository:
            names += [f"{download.repository}-{download.file_name}", f"{download.repository}-*"]
        for name in names:
            for path in (*sorted(folder.glob(name)), *sorted(self.root.glob(name))):
                is_packed = path.is_file() and (path.name == download.file_name or path.suffix == ".zip")
                if is_packed or _search(path, download.holds):  # Safari unpacks what it downloads
                    return path
        return next((path for path in sorted(folder.glob("*.zip")) if _lists(path, download.holds)), None)

    def _fetch(self, download: Download) -> Path:
        from datasets import DownloadConfig, DownloadManager

        by_hand = self._saved_by_hand(download)
        if by_hand and by_hand.is_dir():
            return by_hand
        if not by_hand and not self.may_download:
            folder = self.root / download.folder
            raise UnavailableError(f"{folder} has no {download.holds}. {self._mend(download)}")
        manager = DownloadManager(download_config=DownloadConfig(), record_checksums=False)
        file = by_hand
        try:
            if file is None:
                logger.info("Downloading %s", download.url)
                file = Path(manager.download(download.url))
            if not download.is_archive:
                return file
            unpacked = Path(manager.extract(str(file)))
            if not _search(unpacked, download.holds):
                raise ValueError(f"it is cut short, or holds no {download.holds}")
            return unpacked
        except Exception as error:  # each protocol and archive format fails with errors of its own
            if by_hand:
                raise TodaError(
                    f"Could not unpack {by_hand} ({first_line(error)}). {self._mend(download)}"
                ) from error
            if file:
                file.unlink(missing_ok=True)  # or the cache would serve the broken file for ever
            raise UnavailableError(
                f"Could not download {download.file_name} ({first_line(error)}). {self._mend(download)}"
            ) from error


def _search(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.rglob(pattern) if LITTER.isdisjoint(path.relative_to(folder).parts))


def _lists(archive: Path, pattern: str) -> bool:
    if not zipfile.is_zipfile(archive):
        return False
    with zipfile.ZipFile(archive) as opened:
        return any(PurePosixPath(name).match(pattern) for name in opened.namelist())


def read_json(path: Path, object_hook: Callable[[Record], Record] | None = None) -> Any:
    """Return the content of a publisher's JSON file, with each object passed through the hook if given."""
    return json.loads(path.read_text(encoding="utf-8-sig"), object_hook=object_hook)
