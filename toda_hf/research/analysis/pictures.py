"""Draws a picture, and saves it only once it is complete."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from toda_hf.outputs import staged_file
from toda_hf.research.analysis import PICTURE_MARK


@contextmanager
def picture(path: Path, inches: tuple[float, float]) -> Iterator[Axes]:
    """Yield axes to draw on, and save them at `path` if the block ends without an error."""
    # A name with dollar signs is text, not mathematics.
    with staged_file(path) as stage, rc_context({"text.parse_math": False, "savefig.dpi": 120}):
        figure = Figure(figsize=inches, layout="constrained")
        yield figure.add_subplot()
        figure.savefig(stage, metadata={"Creator": PICTURE_MARK})
