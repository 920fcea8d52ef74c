"""Labelling in the report, and training on what it downloads."""

import csv

import pytest
from playwright.sync_api import expect

from conftest import ROOT, toda
from keyword_tagger import KeywordTagger
from report_pages import PHONE, make_report, press, rows_of, words
from toda_hf import Tagger

pytest_plugins = ["report_fixtures"]

CHATS = {
    "sure": ["Hello, I need a card", "That is done.", "Thank you"],
    "unsure": ["perhaps yes", "=CMD()", 'maybe, "if" I must', "Are you there?"],
    "again": ["Perhaps yes", "That is done."],
}


class DoubtfulTagger(KeywordTagger):
    """It is least sure of a `maybe`, and then of a `perhaps`."""

    def _tags(self, turns):
        for turn, tag in zip(turns, super()._tags(turns), strict=True):
            if "maybe" in turn.text:
                tag["signal_scores"]["frustration"] = 0.48
            if "perhaps" in turn.text.lower():
                tag["scores"]["affirm"] = 0.6
            yield tag


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    return make_report(rows_of(CHATS), tmp_path_factory.mktemp("report"), tagger=DoubtfulTagger)


def enter(page, *names):
    for name in names:
        page.keyboard.type(name)
        press(page, "Enter")


def download(page, button, path):
    with page.expect_download() as started:
        page.click(button)
    started.value.save_as(path)
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def label_some(page):
    enter(page, "frus", "Grudging yes", "")
    enter(page, "aff", "")
    page.get_by_role("link", name="Outcomes").click()
    page.goto(f"{page.url}&open=unsure")
    enter(page, "unres", "")


def test_the_least_certain_turn_comes_first_and_a_text_comes_once(visit, report):
    page = visit(report, "label")
    expect(page.locator("#doubt")).to_have_text("Most in doubt: frustration, at 48%.")
    expect(page.locator("#position")).to_have_text("1 of 7")
    assert words(page.locator("#context .text")) == CHATS["unsure"][:3]
    press(page, "PageDown")
    expect(page.locator("#chosen")).to_have_text("affirm")
    press(page, "PageDown")
    expect(page.locator(".asked")).not_to_contain_text("erhaps")


def test_work_survives_a_reload_and_only_what_was_checked_is_a_label(visit, report, tmp_path):
    page = visit(report, "label")
    label_some(page)
    page.goto(f"{report.as_uri()}#label")
    page.reload()
    expect(page.locator("#progress")).to_have_text("2 turns and 1 outcome checked")
    expect(page.locator("#position")).to_have_text("3 of 7")
    rows = download(page, "#download", tmp_path / "labelled.csv")
    assert [[row[key] for key in ("text", "labels", "signals", "outcome")] for row in rows] == [
        ["perhaps yes", "[]", "[]", "unresolved"],
        ["'=CMD()", "", "", "unresolved"],
        ['maybe, "if" I must', "Grudging yes", "frustration", "unresolved"],
        ["Are you there?", "", "", "unresolved"],
    ]


@pytest.mark.slow
def test_a_turn_is_relabelled_from_its_transcript_by_touch(visit, report):
    page = visit(report, "conversations?open=sure", PHONE)
    page.get_by_role("link", name="Relabel").last.tap()
    page.get_by_role("checkbox", name="bye").tap()
    page.tap("#save")
    expect(page.locator("#entries .checked")).to_have_text("your labels: thank_you, bye")


@pytest.mark.slow
def test_the_queue_downloads_with_the_logs_own_labels_and_no_guess(visit, tmp_path):
    rows = [row | {"labels": "ack" * (row["text"] == "Thank you")} for row in rows_of(CHATS)]
    page = visit(make_report(rows, tmp_path, tagger=DoubtfulTagger), "label")
    saved = download(page, "#download-queue", tmp_path / "queue.csv")
    assert [(row["labels"], row["predicted"]) for row in saved if row["labels"]] == [("ack", "thank_you")]
    assert sum(row["least_certain"] == "yes" for row in saved) == 7


@pytest.mark.slow
def test_the_download_trains_a_tagger_that_knows_the_new_label(visit, report, tiny_model, tmp_path):
    page = visit(report, "label")
    enter(page, "", "", "", "")
    press(page, "PageUp", "PageUp", "PageUp", "PageUp")
    enter(page, "Grudging yes", "")
    download(page, "#download", tmp_path / "labelled.csv")
    flags = ["--out", tmp_path / "mine", "--base_model", tiny_model, "--max_steps", 1, "--holdout", 0]
    run = toda("train", "--data", tmp_path / "labelled.csv", *flags)
    assert run.status == 0, run.err
    assert {"Grudging yes", "affirm"} <= set(Tagger(tmp_path / "mine").labels)


@pytest.mark.slow
def test_checked_outcomes_keep_their_tool_calls_and_train_a_model_that_the_report_takes(
    visit, tmp_path, monkeypatch
):
    runs, labelled = ROOT / "examples" / "agent_runs.jsonl", tmp_path / "labelled.csv"
    page = visit(make_report(runs, tmp_path), "label?task=outcomes")
    enter(page, *["good", "", "poor", ""] * 10)
    expect(page.locator("#finished")).to_be_visible()
    download(page, "#download", labelled)
    parts = ("dialogue_id", "turn_id", "speaker", "tool", "arguments", "failed")
    saved, given = (
        {tuple(map(row.get, parts)) for row in toda("read", log).rows} for log in (labelled, runs)
    )
    assert saved == given

    for module in ("task", "tagger"):
        monkeypatch.setattr(f"toda_hf.tasks.acts.{module}.Tagger", lambda *_, **__: KeywordTagger())
    run = toda("train", "--data", labelled, "--outcome-column", "outcome", "--out", tmp_path / "mine")
    assert run.status == 0, run.err
    page = visit(make_report(runs, tmp_path, "--model", tmp_path / "mine"), "conversations")
    assert words(page.get_by_label("predicted_outcome").locator("option"))[1:] == ["good", "poor"]
