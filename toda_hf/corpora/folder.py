"""Updates a dataset's folder, and leaves alone whatever in it toda did not write."""

import json
import shutil
from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import NamedTuple

from toda_hf.corpora.card import CARD, describe_build, is_built_dataset, listed_files, read_header
from toda_hf.corpora.card_edits import with_edits
from toda_hf.corpora.services import SCHEMAS_FILE
from toda_hf.data.errors import TodaError
from toda_hf.outputs import sole_writer, staged_file

RECORD = ".built-by-toda.json"


class Record(NamedTuple):
    """What toda last wrote in a dataset's folder."""

    card: str  # before any edit
    files: dict[str, str]  # the digest of each data file


def read_record(folder: Path) -> Record | None:
    """Return the folder's record, or None if it is missing or damaged."""
    try:
        return Record(**json.loads((folder / RECORD).read_text(encoding="utf-8")))
    except (OSError, ValueError, TypeError):
        return None


@dataclass(frozen=True)
class Update:
    """A change to the dataset in `out`. New files wait in `stage`, under the paths that they will have."""

    out: Path
    stage: Path

    def locate(self, name: str) -> Path:
        """Return the newest version of a file of the dataset."""
        return self.stage / name if (self.stage / name).exists() else self.out / name

    def commit(self, card: str, files: Collection[str], render_old_card: Callable[[], str]) -> None:
        """Put the staged files and the card in place, or raise a `TodaError` and change nothing.

        Args:
            card: The new card, to which the user's edits of the old one are added.
            files: All data files of the new dataset. Others that toda wrote, and nobody changed, are removed.
            render_old_card: Gives the present card as toda wrote it, where the folder has no record of that.
        """
        old_card, written = self._own_work(render_old_card)
        staged = {name: self._digest(self.stage / name) for name in files if (self.stage / name).exists()}
        for name, digest in staged.items():
            path = self.out / name
            if path.exists() and self._digest(path) not in (written.get(name), digest):
                raise TodaError(
                    f"{path} is not as toda wrote it, and would be overwritten. "
                    "Move it away, or choose another --out."
                )
        edited = with_edits(old_card, (self.out / CARD).read_text("utf-8-sig"), card) if old_card else card
        if edited is None:
            raise TodaError(
                f"The edits to the header of {self.out / CARD} clash with what toda must list there, and "
                "would be lost. Undo those to toda's own configs and keys, or choose another --out."
            )
        record = {"files": {name: written[name] for name in files if name in written} | staged, "card": card}
        (self.stage / CARD).write_text(edited, encoding="utf-8", newline="\n")
        (self.stage / RECORD).write_text(json.dumps(record, indent=1, sort_keys=True), encoding="utf-8")
        with ExitStack() as renames:  # all are copied before any takes its place, the last one first
            for name in (RECORD, CARD, *staged):
                shutil.copyfile(self.stage / name, renames.enter_context(staged_file(self.out / name)))
        for name in written.keys() - set(files):
            self._remove(name, written[name])

    def _remove(self, name: str, digest: str) -> None:
        path = self.out / name
        # A record may have come with someone else's dataset, so its paths are not trusted.
        if (self.out / "data").resolve() in path.resolve().parents and self._digest(path) == digest:
            path.unlink()
            with suppress(OSError):  # `rmdir` removes only an empty folder
                path.parent.rmdir()

    def _own_work(self, render_old_card: Callable[[], str]) -> Record:
        if not is_built_dataset(self.out):
            return Record("", {})
        if record := read_record(self.out):
            return record
        # An earlier release, or a copy from the Hub, has only the digest of each config to go by.
        written: dict[str, str] = {}
        for config in read_header(self.out)["configs"]:
            names = listed_files(config)
            with suppress(OSError):
                if config.get("description") == describe_build(self.out / name for name in names):
                    beside = PurePosixPath(names[0]).with_name
                    names += [str(beside("known_values.json")), str(beside(SCHEMAS_FILE))]
                    written |= {name: self._digest(self.out / name) for name in names}
        try:
            return Record(render_old_card(), {name: digest for name, digest in written.items() if digest})
        except TodaError as error:
            raise TodaError(
                f"{self.out} has missing or damaged files, so toda cannot tell its work there from yours. "
                "Choose another --out."
            ) from error

    @staticmethod
    def _digest(path: Path) -> str:
        return describe_build([path]) if path.is_file() else ""


@contextmanager
def updating(out: Path) -> Iterator[Update]:
    """Yield an update of a dataset's folder, which no other run may write in meanwhile."""
    if out.is_file() or (any((out / name).exists() for name in (CARD, "data")) and not is_built_dataset(out)):
        raise TodaError(
            f"{out} is not a dataset that toda built, and would be overwritten. Choose another --out."
        )
    with sole_writer(out), TemporaryDirectory(prefix="toda-") as stage:
        yield Update(out, Path(stage))
