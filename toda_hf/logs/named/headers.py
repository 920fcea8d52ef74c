"""Reads a vendor's table whose columns a database or a spreadsheet has respelt, as `Message Type`."""

import re
from collections.abc import Iterator
from dataclasses import replace

from toda_hf.data.dialogue import Row
from toda_hf.logs.named.export import Export, Format
from toda_hf.logs.named.message import Message
from toda_hf.logs.replay import Replay


def respelt(row: Row) -> Row:
    """Return a row with its columns in lower case and joined by underscores."""
    return {_snake_case(column): cell for column, cell in row.items()}


def for_header(found: Format, header: Row) -> Format:
    """Return a format that reads the table's columns respelt, and gives cells back under their names."""
    own_names = {_snake_case(column): column for column in header}

    def read(export: Export) -> Iterator[Message]:
        records = Replay(lambda: (record._replace(value=respelt(record.value)) for record in export.records))
        for message in found.read(replace(export, records=records)):
            cells = message.source and {own_names.get(key, key): own for key, own in message.source.items()}
            yield replace(message, source=cells)

    return replace(found, read=read)


def _snake_case(column: str) -> str:
    return re.sub(r"\W+", "_", str(column).strip().lower())
