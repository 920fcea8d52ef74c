"""The flags with which a command chooses a tracker and its slots."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from toda_hf.tasks.states.tracker import Tracker

SlotsOption = Annotated[
    str | None,
    typer.Option(
        metavar="FILE",
        help="The slots to track: names with descriptions, a JSON Schema or tools, in JSON or YAML.",
    ),
]
TrackerOption = Annotated[
    str | None,
    typer.Option(help="A tracker's folder or Hub id. With --slots, the default is toda's ready tracker."),
]


def slot_files(slots: str | None) -> list[Path]:
    """Return the file that `--slots` names, if any, which an output must not replace."""
    from toda_hf.tasks.states.slot_files import is_inline

    return [] if slots is None or is_inline(slots) else [Path(slots).expanduser()]


def load_tracker(name: str | None, slots: str | None, backend: str, device: str | None) -> "Tracker | None":
    """Return the tracker that `--tracker` and `--slots` ask for beside a tagger, if they ask for one."""
    if name is None and slots is None:
        return None
    from toda_hf.runtime.runners import AUTO, TORCH
    from toda_hf.tasks.states.tracker import Tracker

    # Without --slots it may be a TripPy or a MinTL, which run in torch whatever runs the tagger.
    backend = backend if slots is not None or backend == TORCH else AUTO
    return Tracker(name, slots=slots, backend=backend, device=device)
