"""Reads and writes Parquet, and reads the Arrow tables behind it."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import islice
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError, first_line
from toda_hf.logs.detection.nested import add_rows
from toda_hf.logs.formats.parquet_size import packed_columns, rows_that_fit
from toda_hf.logs.formats.values import as_text, columns_of
from toda_hf.logs.log import Log
from toda_hf.logs.replay import Replay

BATCH_ROWS = 2048
MISFITS = (pa.ArrowException, ValueError, OverflowError, TypeError)

Types = dict[str, pa.DataType | None]  # by column. None stands for text, whatever the values are.


def read_parquet(log: Log, path: Path) -> None:
    """Fill the log from a file, which is read afresh for each pass, a batch of rows at a time."""

    @contextmanager
    def opened(packed: Sequence[str] = ()) -> Iterator[pq.ParquetFile]:
        with path.open("rb") as file:
            try:
                yield pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False, read_dictionary=packed)
            except TodaError:
                raise
            except (pa.ArrowException, OSError, ValueError, OverflowError) as error:
                raise TodaError(f"{log.name} is not a whole Parquet file ({first_line(error)}).") from error

    def rows() -> Iterator[Row]:
        with opened() as file:
            for batch in file.iter_batches(batch_rows, use_threads=False):
                yield from batch.to_pylist()

    with opened() as file:
        schema, packed = file.schema_arrow, packed_columns(file.metadata)
    with opened(packed) as file:
        batch_rows = min(BATCH_ROWS, rows_that_fit(log, file, packed, path.stat().st_size))
    add_arrow_rows(log, Replay(rows), schema)


def add_arrow_rows(log: Log, rows: Iterable[Row], schema: pa.Schema) -> None:
    """Fill the log with an Arrow table's rows, and keep its types and the names of its classes."""
    if len(set(schema.names)) < len(schema.names):
        raise TodaError(f"{log.name} has two columns of one name. Rename one.")
    log.arrow_types = dict(zip(schema.names, schema.types, strict=True))
    log.class_names = _class_names(schema)
    add_rows(log, rows)


def _class_names(schema: pa.Schema) -> dict[str, list[str]]:
    """Return the names of each column's classes, which `datasets` keeps in the schema."""
    with suppress(ValueError, LookupError, TypeError, AttributeError):
        features = json.loads(schema.metadata[b"huggingface"])["info"]["features"]
        items = {column: feature.get("feature", feature) for column, feature in features.items()}
        return {column: item["names"] for column, item in items.items() if item.get("_type") == "ClassLabel"}
    return {}


def write_parquet(
    rows: Iterable[Row], path: Path, known: dict[str, pa.DataType], leading: Sequence[str] = ()
) -> None:
    """Write the rows. A column keeps its `known` type, or gets one that fits, or else becomes text."""
    header = list(dict.fromkeys([*leading, *columns_of(rows)]))
    types = _fitting_types(rows, header, known)
    while misfit := _write(rows, path, types):
        types[misfit[0]] = None


def _fitting_types(rows: Iterable[Row], header: list[str], known: Types) -> Types:
    types = {column: known.get(column, pa.null()) for column in header}
    for batch in _batches(rows):
        for column, kind in types.items():
            if kind is not None and column not in known:
                try:
                    found = pa.array([row.get(column) for row in batch]).type
                    schemas = [pa.schema({"": kind}), pa.schema({"": found})]
                    types[column] = pa.unify_schemas(schemas, promote_options="permissive").types[0]
                except MISFITS:
                    types[column] = None
    # Parquet has no empty object.
    return {column: None if "struct<>" in str(kind) else kind for column, kind in types.items()}


def _write(rows: Iterable[Row], path: Path, types: Types) -> list[str]:
    """Write the file, or return a column that does not fit its type after all, as 2**60 among floats."""
    schema = pa.schema(
        [(as_text(column), pa.string() if kind is None else kind) for column, kind in types.items()]
    )
    with pq.ParquetWriter(path, schema) as writer:
        for batch in _batches(rows):
            arrays = []
            for column, kind in types.items():
                values = [row.get(column) for row in batch]
                if kind is None:
                    values = [None if value is None else as_text(value) for value in values]
                try:
                    arrays.append(pa.array(values, pa.string() if kind is None else kind))
                except MISFITS:
                    if kind is None:
                        raise
                    return [column]
            writer.write_table(pa.table(arrays, schema=schema))
    return []


def _batches(rows: Iterable[Row]) -> Iterator[list[Row]]:
    remaining = iter(rows)
    return iter(lambda: list(islice(remaining, BATCH_ROWS)), [])
