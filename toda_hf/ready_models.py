"""The models that come with toda, and the folder or Hub id that a model's name stands for."""

from pathlib import Path

from toda_hf import DEFAULT_MODEL
from toda_hf.data.errors import TodaError

BUNDLED = "bundled"  # stands for the bundled model's folder, wherever toda is installed


def locate(name: str, revision: str | None = None) -> str:
    """Return the folder or the Hub id that a name stands for. A folder of that name comes first."""
    name = DEFAULT_MODEL if name == BUNDLED and not Path(name).exists() else name
    if Path(name).exists() and not Path(name, "config.json").is_file():
        raise TodaError(f"{name} is not a model's folder: it has no config.json.")
    if Path(name).exists() and revision is not None:
        raise TodaError(f"{name} is a folder, which has no revisions. Name a Hub id, or drop the revision.")
    return name
