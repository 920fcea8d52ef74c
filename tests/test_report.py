"""The report, in a real browser."""

import csv
import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from conftest import toda
from invented_states import booking
from toda_hf import fine_tune

HOSTILE = ["<script>document.title = 'run'</script>", "=CMD()", "</script><img src=x onerror=alert(1)>"]
# A tagger learns these by heart, so that the page's figures are known.
ACTS = {
    ("user", "find me a ferry"): ["inform"],
    ("user", "no"): ["user-negate"],
    ("user", "again"): ["repeat"],
    ("user", "thanks bye"): ["bye", "thank_you"],
    ("system", "sorry"): ["sys-notify-failure"],
    ("system", "booked"): ["sys-notify-success"],
    ("system", "from where?"): ["request"],
}
FIND, NO, AGAIN, BYE, FAILED, BOOKED, ASK = ACTS
CHATS = {
    "smooth": [FIND, BOOKED, BYE],
    "mended": [FIND, FAILED, NO, BOOKED],
    "stuck": [FIND, ASK, AGAIN, FAILED, FIND, FAILED, NO],
    "dropped": [FIND, ASK],
}


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("TODA_REQUIRE_BROWSER") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


def rows_of(chats, labelled):
    return [
        {"dialogue_id": name, "speaker": turn[0], "text": turn[1]}
        | ({"labels": "|".join(ACTS[turn])} if labelled else {})
        for name, turns in chats.items()
        for turn in turns
    ]


@pytest.fixture(scope="module")
def model(tmp_path_factory, tiny_model):
    folder = tmp_path_factory.mktemp("model")
    keys = {"max_steps": 60, "learning_rate": 5e-3, "head": "stable-add", "holdout": 0, "bf16": False}
    chats = {f"{name}{copy}": turns for name, turns in CHATS.items() for copy in range(5)}
    fine_tune(rows_of(chats, labelled=True), folder, base_model=str(tiny_model), **keys)
    return folder


@pytest.fixture
def report(browser, model, tmp_path):
    """Opens the report on these rows. The page must ask for nothing, and raise no error."""
    page = browser.new_page(offline=True)
    faults = []
    page.on("pageerror", lambda error: faults.append(error))
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))

    def report(rows, model=model, flags=()):
        with (tmp_path / "log.csv").open("w", newline="") as file:
            csv.writer(file).writerows([rows[0].keys(), *(row.values() for row in rows)])
        run = toda("report", tmp_path / "log.csv", "--model", model, "-o", tmp_path / "report.html", *flags)
        assert run.status == 0, run.err
        page.goto((tmp_path / "report.html").as_uri())
        page.wait_for_selector("body.ready")
        return page

    yield report
    page.close()
    assert faults == []


def cells(page, rows):
    return [row.locator("td").all_inner_texts() for row in page.locator(rows).all()]


def test_the_page_says_where_conversations_go_wrong(report):
    page = report(rows_of(CHATS, labelled=False))
    expect(page.locator("header")).to_contain_text("tags are predictions")
    assert page.locator("#summary b").all_inner_texts() == ["4", "50%", "25%", "25%", "50%"]
    assert cells(page, "#ranking tr") == [
        ["stuck", "7", "2", "1", "2", "1", "failure"],
        ["mended", "4", "", "1", "1", "", "success after a failure"],
        ["smooth", "3", "", "", "", "", "success"],
        ["dropped", "2", "", "", "", "", "neither"],
    ]
    assert cells(page, "#open tr")[1:] == [["user", "inform", "4", "100%"]]
    assert ["user", "bye + thank_you", "1", "25%"] in cells(page, "#end tr")
    assert page.locator("#counts-0 text").all_text_contents()[5:] == ["5", "2", "1", "1", "1"]
    assert page.locator(".scores").count() == 0


def test_search_filters_and_charts_narrow_the_conversations(report):
    page = report(rows_of(CHATS, labelled=False))
    names = page.locator("#ranking .link")
    page.fill("#search", "BOOKED")
    expect(names).to_have_text(["mended", "smooth"])
    expect(page.locator(".match .text")).to_have_text(["booked"])
    page.click("#clear")
    page.select_option("#act", label="system: request")
    expect(names).to_have_text(["stuck", "dropped"])
    page.select_option("#outcome", "neither")
    expect(page.locator("#transcript .text")).to_have_text(["find me a ferry", "from where?"])
    page.locator("#counts-0 .shape").nth(1).click()
    expect(names).to_have_text(["stuck", "mended"])
    page.locator("#flow-1 .shape").first.click()
    expect(page.locator("#found")).to_have_text(
        "2 of 4 have system sys-notify-failure, then user user-negate"
    )


def test_gold_labels_add_scores_and_confusions(report):
    rows = rows_of(CHATS, labelled=True)
    rows[0]["labels"] = "Repeat"
    page = report(rows)
    assert ["repeat", "100.0", "50.0", "66.7", "2"] in cells(page, ".scores tr")
    assert "4" in page.locator("#confusion-0 text").all_text_contents()


def test_the_download_is_safe_in_a_spreadsheet_and_trains_once_labelled(report, tiny_model, tmp_path):
    page = report(rows_of(CHATS | {"odd": [("user", "=CMD()")]}, labelled=False))
    with page.expect_download() as download:
        page.click("#download")
    with download.value.path().open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert rows[-1]["text"] == "'=CMD()"
    assert sum(row["least_certain"] == "yes" for row in rows) == len(ACTS) + 1
    assert not any(row["labels"] for row in rows)
    with (tmp_path / "done.csv").open("w", newline="") as file:
        csv.writer(file).writerows(
            [rows[0], *((row | {"labels": row["predicted"]}).values() for row in rows)]
        )
    flags = ["--out", tmp_path / "mine", "--base_model", tiny_model, "--max_steps", 1]
    assert toda("train", "--data", tmp_path / "done.csv", *flags).status == 0


def test_texts_ids_and_labels_are_shown_as_text(report, tiny_model, tmp_path):
    label = '<a href="x">&amp;</a>'
    rows = [{"dialogue_id": HOSTILE[2], "speaker": "user", "text": text} for text in HOSTILE]
    labelled = [row | {"labels": [name]} for row, name in zip(rows, [label, "b", label], strict=True)]
    fine_tune(labelled * 5, tmp_path / "mine", base_model=str(tiny_model), max_steps=1, holdout=0)
    page = report(rows, tmp_path / "mine")
    expect(page.locator("#transcript .text")).to_have_text(HOSTILE)
    expect(page.locator("#ranking .link")).to_have_text(HOSTILE[2])
    assert {row[2] for row in cells(page, "#doubts tr")[1:]} == set(HOSTILE)
    assert label in [text.strip() for text in page.locator("#counts-0 text").all_text_contents()]
    assert page.locator("main img, main a, main script").count() == 0


def test_a_tracker_puts_the_state_beside_each_turn_that_changes_it(report, trippy):
    page = report([{"speaker": turn[0], "text": turn[1]} for turn in booking()], flags=["--tracker", trippy])
    states = page.locator("#transcript .state")
    expect(states.nth(2).locator("div")).to_have_text(["restaurant-area: quay", "restaurant-food: polish"])
    expect(states.nth(2).locator(".changed")).to_have_text(["restaurant-food: polish"])
    expect(states.nth(8).locator(".cleared")).to_have_text(["restaurant-time: 10:30"])


def test_a_large_log_is_shown_a_page_at_a_time(report):
    page = report(rows_of({"long": [FIND, ASK] * 300} | {str(n): [FIND] for n in range(70)}, labelled=False))
    expect(page.locator("#transcript .turn")).to_have_count(500)
    page.get_by_text("Later turns").click()
    expect(page.locator("#transcript .turn")).to_have_count(100)
    page.click("#more")
    expect(page.locator("#ranking tr")).to_have_count(71)
