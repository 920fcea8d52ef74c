"""Writes records in the format that a file's ending names."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from toda_hf.data.errors import TodaError
from toda_hf.logs.formats.delimited import write_delimited
from toda_hf.logs.formats.json_text import write_json, write_json_lines
from toda_hf.logs.replay import Replay
from toda_hf.outputs import check_writable, staged_file

SEPARATORS = {".csv": ",", ".tsv": "\t"}
NESTING = (".json", ".jsonl", ".ndjson", ".parquet")  # the formats that hold lists and objects
ENDINGS = (*SEPARATORS, ".xlsx", *NESTING)


def check_output(path: Path, inputs: Sequence[Path], endings: Sequence[str] = ENDINGS) -> None:
    """Refuse before the work, not after it."""
    if path.suffix.lower() not in endings or path.is_dir():
        raise TodaError(f"Cannot write {path}: name a file that ends in {', '.join(endings)}.")
    if path.exists() and any(source.exists() and path.samefile(source) for source in inputs):
        raise TodaError(f"{path} is an input, and would be overwritten. Name another output.")
    check_writable(path.parent)


def write_rows(
    rows: Iterable[Any],
    path: Path,
    verbatim: bool = False,
    arrow_types: dict[str, Any] | None = None,
    is_one_record: bool = False,
) -> None:
    """
    Args:
        rows: They may be gone through more than once.
        verbatim: In CSV, leave alone what a spreadsheet would take for a formula.
        is_one_record: In JSON, write the only record without a list around it.
    """
    ending = path.suffix.lower()
    with staged_file(path) as stage:
        if ending == ".xlsx":
            from toda_hf.logs.formats.excel import write_excel

            return write_excel(list(rows), stage)
        if ending == ".parquet":
            from toda_hf.logs.formats.parquet import write_parquet

            table = Replay(lambda: (row if isinstance(row, dict) else {"messages": row} for row in rows))
            return write_parquet(table, stage, arrow_types or {})
        with stage.open("w", encoding="utf-8", newline="") as file:
            if ending in SEPARATORS:
                write_delimited(rows, file, SEPARATORS[ending], verbatim)
            elif ending == ".json":
                write_json(rows, file, is_one_record)
            else:
                write_json_lines(rows, file)
