"""A small file that would cost gigabytes or minutes is read cheaply, or refused with its limit."""

import io
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from openpyxl import Workbook

from conftest import said


def repeated(characters, rows, nested=False):
    texts = pa.DictionaryArray.from_arrays([0] * rows, ["a" * characters])
    columns = {"speaker": pa.array(["user"] * rows), "text": texts}
    if nested:
        messages = pa.StructArray.from_arrays(columns.values(), list(columns))
        columns = {"messages": pa.ListArray.from_arrays(list(range(rows + 1)), messages)}
    pq.write_table(pa.table(columns), file := io.BytesIO(), compression="zstd", store_schema=False)
    return file.getvalue()


@pytest.mark.parametrize("nested", [False, True])
def test_parquet_that_unpacks_to_gigabytes_is_refused_before_it_does(read, nested):
    content = repeated(900_000, 3000, nested)
    read(repeated(1, 1), name="a.parquet")  # pays for the imports
    tracemalloc.start()
    error = read(content, name="a.parquet").error
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "unpacks to over 200,000,000 bytes, the limit" in error
    assert peak < 20_000_000
    assert len(read(repeated(2000, 300, nested), name="a.parquet").rows) == 300


def test_a_cell_of_parquet_past_the_limit_is_named_as_the_cause(read):
    assert "a turn's limit is 1,000,000 characters" in read(repeated(1_500_000, 500), name="a.parquet").error


def workbook(cells):
    book = Workbook()
    for name, value in ({"A1": "speaker", "B1": "text", "A2": "user", "B2": "hi"} | cells).items():
        book.active[name] = value
        book.active[name].number_format = "@"
    book.save(file := io.BytesIO())
    return file.getvalue()


def test_formatted_cells_far_from_the_table_are_no_part_of_it(read, tag, monkeypatch):
    content = workbook({"XFD2": None, "XFD3": None, "A50000": None, "ZZ2": "stray"})
    assert said(read(content, name="a.xlsx")) == [("user", "hi")]
    assert list(tag(content, name="a.xlsx").rows[0])[:4] == ["speaker", "text", "column_702", "acts"]
    monkeypatch.setattr("toda_hf.logs.formats.excel.MAX_GAPS", 20_000)
    assert "over the limit of 20,000 empty cells" in read(content, name="a.xlsx").error


def test_the_limit_on_rows_above_a_header_is_named(read):
    assert said(read("title\n" * 99 + "speaker,text\nuser,hi")) == [("user", "hi")]
    assert "within the limit of 100 rows" in read("title\n" * 100 + "speaker,text\nuser,hi").error
