"""Reads and extends a grid's results: a JSON Lines file, with a row for each finished run."""

import json
from pathlib import Path
from typing import Any

from toda_hf.data.errors import TodaError
from toda_hf.outputs import staged_file

Run = dict[str, Any]  # a row of the file, whose scores differ by task

DEFAULT_DATA = "toda"


def data_name(data: str) -> str:
    """Return the name under which results on this dataset are kept, however its path is spelt."""
    place = Path(data).resolve()
    if place == Path(DEFAULT_DATA).resolve():
        return DEFAULT_DATA
    return (place.relative_to(Path.cwd()) if place.is_relative_to(Path.cwd()) else place).as_posix()


def read_results(path: Path, split: str, data: str = DEFAULT_DATA) -> dict[str, Run]:
    """Return the runs that were scored on this split of this dataset, by the digests of their cells."""
    wanted = (split, data_name(data))
    return {run["digest"]: run for run in _runs(path) if (run["split"], _data_of(run)) == wanted}


def usual_data(path: Path) -> str:
    """Return the dataset that all of a file's results are on, or the default one if they are on several."""
    names = {_data_of(run) for run in _runs(path)}
    return names.pop() if len(names) == 1 else DEFAULT_DATA


def add_result(path: Path, run: Run) -> None:
    """Add a row to the file, which is never left half written."""
    lines = [json.dumps(own, ensure_ascii=False) + "\n" for own in (*_runs(path), run)]
    with staged_file(path) as stage:
        stage.write_text("".join(lines), encoding="utf-8")


def _data_of(run: Run) -> str:
    return run.get("data", DEFAULT_DATA)  # the first release did not record it


def _runs(path: Path) -> list[Run]:
    if not path.resolve().exists():
        return []
    refusal = TodaError(f"{path} does not hold a grid's results. Name another file with --results.")
    try:
        with path.resolve().open(encoding="utf-8-sig") as file:
            runs = [json.loads(line) for line in file if line.strip()]
    except ValueError as error:
        raise refusal from error
    if not all(isinstance(run, dict) and {"digest", "split"} <= run.keys() for run in runs):
        raise refusal
    return runs
