"""Reads lists, pandas frames and Datasets as logs, and gives their tags back in the same kind of object."""

import sys
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError
from toda_hf.data.messages import ONLY_DIALOGUE
from toda_hf.data.results import Result
from toda_hf.logs.detection.nested import add_rows
from toda_hf.logs.layout import Layout
from toda_hf.logs.log import Log
from toda_hf.logs.named.entries import records_and_sources
from toda_hf.logs.shapes import reshape
from toda_hf.logs.writing.annotated import annotated_records, holding_columns


def is_frame(data: object) -> bool:
    """Return whether this is a pandas frame."""
    return _is(data, "pandas", "DataFrame")


def is_dataset(data: object) -> bool:
    """Return whether this is a `datasets.Dataset`."""
    return _is(data, "datasets", "Dataset")


def _is(data: object, module: str, name: str) -> bool:
    """Return whether an object is of a module's class, without the slow import of that module."""
    return isinstance(data, getattr(sys.modules.get(module), name, ()))


def as_log(data: Any, layout: Layout, as_one_dialogue: bool = False) -> Log:
    """Return a list, a frame or a Dataset as a log. `as_one_dialogue` holds rows without ids together."""
    log = Log("the given rows", layout, in_python=True)
    if is_dataset(data):
        from toda_hf.logs.formats.parquet import add_arrow_rows

        add_arrow_rows(log, data.to_list(), data.features.arrow_schema)
    elif is_frame(data):
        add_rows(log, _frame_rows(data))
    elif isinstance(data, Iterable) and not isinstance(data, str | Mapping):
        add_rows(log, [_plain(row) for row in data])
    else:
        raise TodaError("Give a list of turns, a pandas frame or a Dataset (one split, not a DatasetDict).")
    reshape(log)
    if as_one_dialogue and not (log.is_nested or log.format or log.title):
        log = replace(log, entries=[entry._replace(dialogue_id=ONLY_DIALOGUE) for entry in log.entries])
    return log


def _frame_rows(frame: Any) -> list[Row]:
    if not frame.columns.is_unique:
        raise TodaError("The frame has two columns of one name. Rename one.")
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(levels) if levels else frame
    rows = frame.astype(object).where(frame.notna(), None).to_dict("records")
    return [_plain(row) for row in rows]


def _plain(value: Any) -> Any:
    """Return a copy of any lists and dicts, so that tags never land in the caller's own."""
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list) or (_is(value, "numpy", "ndarray") and value.dtype == object):
        return [_plain(item) for item in value]
    return value


def with_results(data: Any, log: Log, results: Mapping[int, Result], names: Mapping[str, str]) -> Any:
    """Return a copy of what `as_log` was given, with the results in new columns or in its nested messages."""
    keeps_shape = records_and_sources(log) is not None if log.format else not log.split_columns
    records = list(annotated_records(log, lambda row: results.get(row, {}), names, nested=keeps_shape))
    if not (is_frame(data) or is_dataset(data)):
        return records
    if not keeps_shape:
        return type(data)(records) if is_frame(data) else type(data).from_list(records)
    keys = holding_columns(log) or list(names.values())
    columns = {key: [record.get(key) for record in records] for key in keys}
    if is_frame(data):
        return data.assign(**columns)
    from datasets import Dataset, concatenate_datasets

    kept = [name for name in data.column_names if name not in columns]
    parts = [data.select_columns(kept)] * bool(kept) + [Dataset.from_dict(columns)]
    return concatenate_datasets(parts, axis=1).select_columns(
        list(dict.fromkeys([*data.column_names, *columns]))
    )
