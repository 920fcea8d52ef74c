"""The report on odd logs and odd Markdown, read without a browser."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from report_pages import make_report, rows_of
from toda_hf.report.markup import TABLE_TAGS, TAGS, rich_text

PIECES = [
    "*",
    "**",
    "`",
    "```",
    "\n",
    "\n\n",
    "- ",
    "3. ",
    "> ",
    "# ",
    "|",
    "|-|",
    "[",
    "](",
    ")",
    "!",
    "<b>",
    "a",
    "7",
]


def data_of(report):
    return json.loads(re.search(r'id="data">(.*?)</script>', report.read_text(encoding="utf-8"))[1])


def elements(tree):
    if isinstance(tree, list):
        yield tree[:2]
        for child in tree[2:]:
            yield from elements(child)


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_markdown_gives_only_harmless_elements(text):
    for tag, attributes in elements(rich_text(f"- {text}")):
        assert tag in TAGS | TABLE_TAGS | {"div", "code", "pre", "small"}
        assert not attributes or attributes["value"].isdigit()


def test_markdown_changes_no_number_and_hides_no_cell():
    assert [own for tag, own in elements(rich_text("3) a\n7) b")) if tag == "li"] == [
        {"value": "3"},
        {"value": "7"},
    ]
    assert rich_text("|a|\n|-|\n|1|2|") is None
    assert rich_text("*" * 5_000 + "a" + "*" * 5_000) is None


@pytest.mark.parametrize(
    "rows",
    [
        [{"text": "hello"}],
        [{"dialogue_id": "1", "speaker": "system", "text": "Are you there?"}],
        [{"dialogue_id": "a&b=#%", "speaker": "user", "text": "?" * 5_000, "time": "2026-01-05 09:00"}],
    ],
    ids=["a lone text", "only the agent", "no words"],
)
def test_a_log_of_one_odd_turn_has_a_report(rows, tmp_path):
    (conversation,) = data_of(make_report(rows, tmp_path))["conversations"]
    assert [entry["text"] for entry in conversation["entries"]] == [rows[0]["text"]]
    assert 0 < len(conversation["need"]) <= 201


def test_one_huge_conversation_does_not_end_the_sample(tmp_path, monkeypatch):
    monkeypatch.setattr("toda_hf.report.sample.MAX_ENTRIES", 40)
    chats = {str(number): ["hello", "Are you there?"] for number in range(10)} | {"huge": ["works now"] * 50}
    assert len(data_of(make_report(rows_of(chats), tmp_path))["conversations"]) == 10


def test_a_start_given_once_for_each_conversation_makes_a_trend(tmp_path):
    starts = {"a": "2026-01-05T09:00:00Z", "b": "2026-02-05T09:00:00Z"}
    rows = rows_of({name: ["hello", "Are you there?"] for name in starts})
    rows = [row | {"started_at": starts[row["dialogue_id"]]} for row in rows]
    report = make_report(rows, tmp_path, "--by", "month", "--mask")
    assert {own["started"] for own in data_of(report)["conversations"]} == {
        "2026-01-05 09:00",
        "2026-02-05 09:00",
    }
    assert "February 2026" in report.read_text(encoding="utf-8")
