import csv
import io
import json
from datetime import UTC, datetime
from decimal import Decimal

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from datasets import Dataset
from hypothesis import given
from hypothesis import strategies as st
from openpyxl import load_workbook

from conftest import CLEAN, tags
from toda_hf import Tagger, TodaError

ROWS = list(csv.DictReader(io.StringIO(CLEAN)))
CELLS = st.one_of(
    st.sampled_from(["007", "NA", "null", "1e5", "TRUE", "=CMD()", "#N/A", "_x000D_", " a\r\nb "]),
    st.text(st.characters(codec="utf-8", exclude_characters="\0"), min_size=1),
)


@pytest.mark.parametrize("ending", ["csv", "tsv", "xlsx", "parquet", "json", "jsonl"])
@given(st.lists(CELLS, min_size=1, max_size=5))
@pytest.mark.slow
def test_any_cell_survives_writing_and_reading(tag, tmp_path, ending, cells):
    rows = [{"dialogue_id": "007", "speaker": "user", "text": cell, "note": cell} for cell in cells]
    run = tag(json.dumps(rows), "--verbatim", "-o", tmp_path / f"out.{ending}", name="log.json")
    assert run.status == 0, run.err
    again = tag(None, "--prefix", "new_", name=f"out.{ending}").rows
    assert [{key: row[key] for key in rows[0]} for row in again] == rows


def test_excel_gets_text_as_text(tag, tmp_path):
    row = {"id": 2**60, "n": 5, "speaker": "user", "text": "=CMD()", "=HEAD()": "007"}
    assert tag(json.dumps(row), "-o", tmp_path / "out.xlsx", name="log.jsonl").status == 0
    header, cells = load_workbook(tmp_path / "out.xlsx").active.iter_rows(max_col=5)
    assert [cell.value for cell in cells] == [str(2**60), 5, "user", "=CMD()", "007"]
    assert "f" not in {cell.data_type for cell in (*header, *cells)}


def test_a_cell_that_excel_would_cut_is_refused(tag, tmp_path):
    assert "Row 2 of out.xlsx" in tag("text\n" + "a" * 40_000, "-o", tmp_path / "out.xlsx").error
    assert not (tmp_path / "out.xlsx").exists()


def test_parquet_keeps_its_types_and_other_formats_take_its_values(tag, tmp_path):
    moment = datetime(2025, 1, 2, tzinfo=UTC)
    table = pa.table(
        {
            "text": ["yes", None],
            "n": pa.array([None, 7], pa.int8()),
            "at": pa.array([moment, None], pa.timestamp("ms", "UTC")),
            "fee": [Decimal("1.10"), None],
            "x": [float("nan"), 1.5],
        }
    )
    pq.write_table(table, tmp_path / "log.parquet")
    for ending in ("parquet", "xlsx", "csv"):
        assert tag(None, "-o", tmp_path / f"out.{ending}", name="log.parquet").status == 0
    written = pq.read_table(tmp_path / "out.parquet")
    assert written.select(range(4)) == table.select(range(4))
    run = tag(None, name="log.parquet")
    assert list(zip(written["acts"].to_pylist(), written["scores"].to_pylist(), strict=True)) == tags(run)
    assert [run.rows[0][key] for key in ("at", "fee", "x")] == [moment.isoformat(), "1.10", None]


@pytest.fixture(scope="module")
def tagger(tiny_model):
    return Tagger(tiny_model)


def test_a_frame_comes_back_as_a_frame(tagger):
    frame = pd.DataFrame(ROWS, index=[5, 5, 2]).rename(columns={"text": "Body", "speaker": "by"})
    frame["by"] = pd.Categorical(["Sam", "Kim", "Kim"])
    frame["n"] = pd.array([1, None, 3], dtype="Int64")
    tagged = tagger.tag(frame, speaker_column="by", user="Kim", agent=["Sam"])
    pd.testing.assert_frame_equal(tagged[frame.columns], frame)
    assert tagged["scores"].tolist() == [turn["scores"] for turn in tagger.tag(ROWS)]
    assert list(tagger.tag(frame[:0]).columns) == list(tagged.columns)
    with pytest.raises(TodaError, match="already has a column 'acts'"):
        tagger.tag(tagged)
    with pytest.raises(TodaError, match="Did you mean 'text_column'"):
        tagger.tag(frame, text_col="Body")


def test_a_dataset_comes_back_as_a_dataset(tagger):
    dataset = Dataset.from_list(ROWS[::-1]).class_encode_column("speaker").select([2, 1, 0])
    tagged = tagger.tag(dataset)
    assert tagged.features["speaker"] == dataset.features["speaker"]
    assert list(tagged["scores"]) == [turn["scores"] for turn in tagger.tag(ROWS)]


def test_chat_messages_get_their_tags_in_place_in_a_copy(tagger):
    messages = [{"role": "assistant", "content": ROWS[0]["text"]}, {"role": "user", "content": "yes"}]
    expected = [turn["scores"] for turn in tagger.tag(ROWS[:2])]
    records = [{"messages": messages, "n": 1}]
    for tagged in (
        tagger.tag(messages),
        tagger.tag(records)[0]["messages"],
        tagger.tag(pd.DataFrame(records))["messages"][0],
        tagger.tag(Dataset.from_list(records))[0]["messages"],
    ):
        assert [message["scores"] for message in tagged] == expected
    assert "acts" not in messages[0]
