"""Finds the publishers' files under the raw folder, and downloads those that it lacks."""

import csv
import json
import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from toda_hf.data.errors import TodaError, first_line

logger = logging.getLogger(__name__)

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
        return self.url.rsplit("/", 1)[-1]


@dataclass
class RawData:
    root: Path
    may_download: bool = True
    used: list[Download] = field(default_factory=list)
    _fetched: dict[Download, Path] = field(default_factory=dict)

    def has(self, download: Download) -> bool:
        """Whether the raw folder has it, unpacked or as it was downloaded."""
        folder = self.root / download.folder
        return bool(_search(folder, download.holds)) or (folder / download.file_name).is_file()

    def find_all(self, download: Download, pattern: str | None = None) -> list[Path]:
        """The download's files that match, however deeply they are wrapped in folders."""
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

    def _fetch(self, download: Download) -> Path:
        from datasets import DownloadConfig, DownloadManager

        by_hand = self.root / download.folder / download.file_name
        if not by_hand.is_file() and not self.may_download:
            raise UnavailableError(f"{by_hand.parent} has no {download.holds}. {self._mend(download)}")
        manager = DownloadManager(download_config=DownloadConfig(), record_checksums=False)
        file = by_hand
        try:
            if not by_hand.is_file():
                logger.info("Downloading %s", download.url)
                file = Path(manager.download(download.url))
            if download.file_name == download.holds:
                return file
            unpacked = Path(manager.extract(str(file)))
            if not _search(unpacked, download.holds):
                raise ValueError(f"it is cut short, or holds no {download.holds}")
            return unpacked
        except Exception as error:  # each protocol and archive format fails with errors of its own
            if by_hand.is_file():
                raise TodaError(
                    f"Could not unpack {by_hand} ({first_line(error)}). {self._mend(download)}"
                ) from error
            file.unlink(missing_ok=True)  # or the cache would serve the broken file for ever
            raise UnavailableError(
                f"Could not download {download.file_name} ({first_line(error)}). {self._mend(download)}"
            ) from error


def _search(folder: Path, pattern: str) -> list[Path]:
    return sorted(path for path in folder.rglob(pattern) if LITTER.isdisjoint(path.relative_to(folder).parts))


def read_json(path: Path, **options: Any) -> Any:
    return json.loads(path.read_text(encoding="utf-8-sig"), **options)
