"""A picture that is saved whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from toda_hf.outputs import staged_file


@contextmanager
def picture(path: Path, inches: tuple[float, float]) -> Iterator[Axes]:
    # A name with dollar signs is text, not mathematics.
    with staged_file(path) as stage, rc_context({"text.parse_math": False, "savefig.dpi": 120}):
        figure = Figure(figsize=inches, layout="constrained")
        yield figure.add_subplot()
        figure.savefig(stage)
