"""Measures what a Parquet file unpacks to. A repeated text is stored once, so a tiny file can be vast."""

from collections.abc import Iterator, Sequence

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from toda_hf.data.errors import TodaError
from toda_hf.data.text import MAX_CELL_CHARACTERS
from toda_hf.logs.log import Log

# A log with one long prompt in every row packs to about a thousandth. Below this size, any ratio is harmless.
MAX_RATIO, ANY_RATIO_BYTES = 10_000, 200_000_000
BATCH_BYTES, BYTES_PER_VALUE, MEASURED_ROWS = 64_000_000, 8, 8192


def packed_columns(metadata: pq.FileMetaData) -> list[str]:
    """Return the paths of the columns that hold their texts in a dictionary."""
    chunks = _chunks(metadata)
    return list(
        {
            own.path_in_schema
            for own in chunks
            if own.has_dictionary_page and own.physical_type == "BYTE_ARRAY"
        }
    )


def rows_that_fit(log: Log, file: pq.ParquetFile, packed: Sequence[str], file_bytes: int) -> int:
    """Return how many rows to unpack at a time, or raise an error if the whole is past the limit.

    Args:
        file: The file, opened so that the `packed` columns stay dictionaries.
    """
    limit, longest = max(ANY_RATIO_BYTES, MAX_RATIO * file_bytes), 1
    size = sum(
        own.total_uncompressed_size + BYTES_PER_VALUE * own.num_values for own in _chunks(file.metadata)
    )
    for lengths in _text_lengths(file, packed) if size <= limit else ():
        size += pc.sum(lengths).as_py() or 0
        longest = max(longest, pc.max(lengths).as_py() or 0)
        if size > limit:
            break
    if size > limit:
        has_long_cell = longest > MAX_CELL_CHARACTERS
        cause = (
            f" It has a cell of {longest:,} bytes, and a turn's limit is {MAX_CELL_CHARACTERS:,} characters."
        )
        raise TodaError(
            f"{log.name} unpacks to over {limit:,} bytes, the limit for a Parquet file of its size."
            f"{cause * has_long_cell} If you trust it, save it as .jsonl."
        )
    return max(1, BATCH_BYTES // max(longest, size // max(file.metadata.num_rows, 1)))


def _chunks(metadata: pq.FileMetaData) -> Iterator[pq.ColumnChunkMetaData]:
    for group in map(metadata.row_group, range(metadata.num_row_groups)):
        yield from map(group.column, range(group.num_columns))


def _text_lengths(file: pq.ParquetFile, packed: Sequence[str]) -> Iterator[pa.Array]:
    for group in range(file.num_row_groups) if packed else ():  # each has a dictionary of its own
        for batch in file.iter_batches(MEASURED_ROWS, [group], use_threads=False):
            for column in batch.columns:
                yield from _lengths(column)


def _lengths(array: pa.Array) -> Iterator[pa.Array]:
    if isinstance(array, pa.DictionaryArray) and not pa.types.is_primitive(array.dictionary.type):
        yield pc.binary_length(array.dictionary).take(array.indices)
    elif isinstance(array, pa.StructArray):
        for child in array.flatten():
            yield from _lengths(child)
    elif isinstance(array, pa.ListArray | pa.LargeListArray | pa.FixedSizeListArray):
        yield from _lengths(array.values)
