"""`toda tag` works through a log in pieces, in one process or in several."""

import json
import os
import random
import socket
import subprocess
import sys
import tracemalloc

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from conftest import CLEAN, ROOT, toda
from invented_turns import TURNS
from toda_hf import Tagger, TodaError
from toda_hf.logs.reading import read_log
from toda_hf.logs.writing.files import ENDINGS, write_rows

TEXTS = sorted({turn[1] for turns in TURNS.values() for turn in turns})


def interleaved(size, dialogues, seed=0):
    rng = random.Random(seed)
    return [
        {
            "dialogue_id": f"chat {rng.randrange(dialogues)}",
            "speaker": rng.choice(["user", "system"]),
            "text": rng.choice(TEXTS),
        }
        for _ in range(size)
    ]


@pytest.mark.parametrize("seed", range(4))
def test_pieces_of_any_size_give_the_tags_of_the_whole(tiny_model, tmp_path, monkeypatch, seed):
    monkeypatch.setattr("toda_hf.runtime.streaming.PIECE_TURNS", 1 + 9 * seed)
    logs = [interleaved(60, 1 + 4 * seed, seed), interleaved(30, 7, seed)]
    for number, rows in enumerate(logs):
        write_rows(rows, tmp_path / f"{number}.jsonl")
    expected = [turn for rows in logs for turn in Tagger(tiny_model).tag(rows)]
    for row, turn in zip(toda("tag", tmp_path, "--model", tiny_model).rows, expected, strict=True):
        assert row["text"] == turn["text"]
        assert row["scores"] == pytest.approx(turn["scores"], abs=2e-4)


@pytest.mark.parametrize("ending", ENDINGS)
def test_every_format_gets_the_tags_of_every_piece(tiny_model, tmp_path, monkeypatch, ending):
    monkeypatch.setattr("toda_hf.runtime.streaming.PIECE_TURNS", 10)
    log, out = tmp_path / "log.jsonl", tmp_path / f"out{ending}"
    write_rows(interleaved(40, 8), log)
    assert toda("tag", log, "--model", tiny_model, "-o", out).status == 0
    written = [row["scores"] for row in read_log(out).rows]
    expected = [row["scores"] for row in toda("tag", log, "--model", tiny_model).rows]
    assert [json.loads(own) if isinstance(own, str) else own for own in written] == expected


@pytest.mark.parametrize("ending", ["csv", "jsonl", "parquet"])
@pytest.mark.slow
def test_memory_does_not_grow_with_an_interleaved_log(tiny_model, tmp_path, monkeypatch, ending):
    monkeypatch.setattr("toda_hf.runtime.streaming.PIECE_TURNS", 100)
    monkeypatch.setattr("toda_hf.logs.formats.parquet.BATCH_ROWS", 100)
    peaks = []
    for size in (20, 500, 3000):  # the first run pays for the imports
        log, out = tmp_path / f"{size}.{ending}", tmp_path / f"out.{ending}"
        write_rows(interleaved(size, size // 10), log)
        if size > 20:
            tracemalloc.start()
        assert toda("tag", log, "--model", tiny_model, "-o", out).status == 0
        peaks.append(tracemalloc.get_traced_memory()[1])
        tracemalloc.stop()
        assert len(read_log(out)) == size
    assert peaks[2] < 1.3 * peaks[1]


def test_a_column_of_parquet_gets_a_type_that_fits_all_its_batches(tmp_path, monkeypatch):
    monkeypatch.setattr("toda_hf.logs.formats.parquet.BATCH_ROWS", 1)
    rows = [{"n": 1, "huge": 2**60 + 1, "mixed": 1, "o": {"a": 1}}, {"n": 0.5, "huge": 0.5, "mixed": "a"}]
    write_rows([*rows, {"o": {"b": "x"}}], tmp_path / "out.parquet")
    table = pq.read_table(tmp_path / "out.parquet")
    assert table.schema.field("n").type == pa.float64()
    assert table["huge"].to_pylist() == [str(2**60 + 1), "0.5", None]
    assert table["mixed"].to_pylist() == ["1", "a", None]
    assert table["o"].to_pylist() == [{"a": 1, "b": None}, None, {"a": None, "b": "x"}]


def test_a_file_may_grow_while_it_is_read_but_not_shrink(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text("speaker,text\nuser,yes\nuser,no\n")
    log = read_log(path)
    path.write_text(path.read_text() + 'user,"half a ro')
    assert [row["text"] for row in log.rows] == ["yes", "no"]
    path.write_text("speaker,text\nuser,yes\n")
    with pytest.raises(TodaError, match="cut short"):
        list(log)


@pytest.mark.slow
def test_two_processes_write_what_one_does(tiny_model, tmp_path):
    write_rows([*interleaved(5000, 300), {"dialogue_id": "blank", "text": ""}], tmp_path / "log.csv")
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    config = ["--config_file", ROOT / "recipes/accelerate/one-machine.yaml", "--main_process_port", port]
    flags = [tmp_path / "log.csv", "--model", tiny_model, "--device", "cpu"]
    words = [sys.executable, "-m", "accelerate.commands.launch", *config, "-m", "toda_hf.tag", *flags]
    done = subprocess.run(
        list(map(str, words)),
        capture_output=True,
        text=True,
        timeout=300,
        env=os.environ | {"GLOO_SOCKET_IFNAME": socket.if_indextoname(1)},
    )
    assert done.returncode == 0, done.stderr
    assert list(map(json.loads, done.stdout.splitlines())) == toda("tag", *flags).rows
    assert done.stderr.count("with no text") == 1


def test_too_many_rows_for_excel_are_refused_before_any_is_tagged(tag, tmp_path, monkeypatch):
    monkeypatch.setattr("toda_hf.logs.formats.excel.MAX_ROWS", 3)
    monkeypatch.setattr(Tagger, "tag", lambda *_: pytest.fail("it tagged"))
    assert "than Excel holds" in tag(CLEAN, "-o", tmp_path / "out.xlsx").error
