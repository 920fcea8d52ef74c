"""The models that come with toda, and the folder or Hub id that a model's name stands for."""

from pathlib import Path

from toda_hf import DEFAULT_MODEL
from toda_hf.data.errors import TodaError
from toda_hf.ready_models.assembly import PARTS, assembled, assembled_name

BUNDLED = "bundled"  # stands for the bundled model's folder, wherever toda is installed
FAST, MULTILINGUAL, TRACKER = NAMES = ("fast", "multilingual", "tracker")
READY = Path(DEFAULT_MODEL).with_name("ready")  # has a folder for each of those names


def locate(name: str, revision: str | None = None) -> str:
    """Return the folder or the Hub id that a name stands for. A folder of that name comes first.

    A ready model's folder is an ordinary checkpoint. One that is stored in part is put together on first use.
    """
    is_ready = name in (BUNDLED, *NAMES)
    if is_ready and not Path(name).is_dir():
        if revision is not None:
            raise TodaError(
                f"{name} comes with toda, and has no revisions. Name a Hub id, or drop the revision."
            )
        stored = Path(DEFAULT_MODEL) if name == BUNDLED else READY / name
        if not (stored / "config.json").is_file():
            raise TodaError(f"The model {name} is missing from {stored.parent}. Install toda again.")
        return str(assembled(stored) if (stored / PARTS).is_file() else stored)
    if Path(name).exists() and not Path(name, "config.json").is_file():
        mend = f" For toda's own {name}, rename that folder, or work in another." * is_ready
        raise TodaError(f"{name} is not a model's folder: it has no config.json.{mend}")
    if Path(name).exists() and revision is not None:
        raise TodaError(f"{name} is a folder, which has no revisions. Name a Hub id, or drop the revision.")
    return name


def ready_name(folder: str | Path) -> str | None:
    """Return the name for which `locate` gives this folder, or None if it holds no model of toda's own."""
    place = Path(folder).resolve()
    if place == Path(DEFAULT_MODEL).resolve():
        return BUNDLED
    for name in NAMES:
        stored = READY / name
        is_assembled = place.name.startswith(f"{name}-") and (stored / PARTS).is_file()
        if place == stored.resolve() or (is_assembled and place.name == assembled_name(stored)):
            return name
    return None
