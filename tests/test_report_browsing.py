"""Finding and reading conversations in the report, by mouse, finger and keyboard."""

import pytest
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from conftest import ROOT
from invented_languages import NEEDS
from report_pages import DESKTOP, PHONE, SCREENS, make_report, press, rows_of

pytest_plugins = ["report_fixtures"]

VIEWS = ["overview", "conversations", "conversations?search=e&open={}", "acts", "label"]


def listed(page):
    return page.locator("#rows .id").all_inner_texts()


@SCREENS
def test_filters_hold_anywhere_in_a_conversation_and_search_reads_only_the_text(visit, desk, screen):
    page = visit(desk, "conversations", screen)
    page.fill("#search", "404")
    expect(page.locator("#rows mark")).to_have_text(["404"] * 5)
    assert {name[:-4] for name in listed(page)} == {"handed-off"}
    page.fill("#search", "resolved-404")
    assert listed(page) == ["resolved-404"]
    page.get_by_label("Sign").select_option(label="Frustration")
    expect(page.locator("#nothing")).to_be_visible()
    for typed in ("can't", "CAN’T"):  # noqa: RUF001
        page.fill("#search", typed)
        expect(page.locator("#found")).to_have_text("15 of 60 conversations")
        expect(page.locator("#rows mark")).to_have_count(15)


def test_search_needs_no_spaces_and_ignores_the_width_of_letters(visit, tmp_path):
    chats = {code: [NEEDS[code][3]] for code in ("ja", "ko", "th")}
    chats["zh"] = ["".join(NEEDS["zh"]) + "订单ＡＢ１２"]
    page = visit(make_report(rows_of(chats), tmp_path), "conversations")
    for typed, code in {
        "パスワード": "ja",
        "비밀번호": "ko",
        "รหัสผ่าน": "th",
        "ﾊﾟｽﾜｰﾄﾞ": "ja",
        "ab12": "zh",
    }.items():
        page.fill("#search", typed)
        expect(page.locator("#rows .id")).to_have_text([code])
        expect(page.locator("#rows .excerpt mark")).to_have_count(1)
    expect(page.locator("#rows .excerpt")).to_contain_text("密码错误")


@SCREENS
def test_the_address_holds_the_view_through_back_forward_and_reload(visit, desk, screen):
    page = visit(desk, "conversations", screen)
    page.get_by_label("team").select_option(label="Night")
    night = listed(page)
    row = page.locator("#rows tr").nth(9)
    row.scroll_into_view_if_needed()
    top = row.bounding_box()["y"]
    row.locator("a").click()
    expect(page.locator("#transcript .turn").first).to_be_in_viewport()
    assert page.url.endswith(f"open={night[9]}")
    page.reload()
    expect(page.locator("#transcript-title")).to_have_text(night[9])
    page.go_back()
    expect(page.locator("#transcript")).to_be_hidden()
    assert row.bounding_box()["y"] == pytest.approx(top, abs=2)
    page.go_back()
    expect(page.locator("#found")).to_have_text("60 conversations")
    expect(page.get_by_label("team")).to_have_value("")
    page.go_forward()
    expect(page.locator("#found")).to_have_text("30 of 60 conversations")
    assert listed(page)[:15] == night[:15]


@SCREENS
def test_a_row_explains_itself_and_a_new_filter_or_order_shows_the_top(visit, desk, screen):
    page = visit(desk, "conversations", screen)
    first = page.locator("#rows tr").first
    cells = {"need": "My parcel", "outcome": "Unresolved", "trouble": "Frustration, Still", "field": "Night"}
    for column, text in cells.items():
        expect(first.locator(f".{column}", has_text=text)).to_be_in_viewport()
    page.locator("#more").evaluate("more => more.scrollIntoView()")
    expect(page.locator("#rows tr")).to_have_count(30)
    expect(first).not_to_be_in_viewport()
    page.get_by_label("Outcome", exact=True).select_option(label="Resolved")
    expect(first).to_be_in_viewport()
    page.get_by_role("button", name="spent").click()
    assert listed(page)[:3] == ["resolved-400", "resolved-401", "resolved-402"]  # 0, 7 and 14
    page.get_by_role("button", name="spent").click()
    assert listed(page)[0] == "resolved-429"


def test_the_keyboard_alone_goes_from_a_figure_to_a_transcript_and_back(visit, desk):
    page = visit(desk)
    press(page, *["Tab"] * 5, "ArrowRight", "Enter")
    expect(page.locator("#chips")).to_have_text("Handed off")
    press(page, "ArrowDown", "Enter", "ArrowDown")
    expect(page.locator("#transcript-title")).to_have_text("handed-off-401")
    expect(page.locator("#entries .turn").nth(1)).to_be_focused()
    press(page, "j", "Escape")
    expect(page.locator("#rows a").nth(2)).to_be_focused()


@pytest.mark.slow
def test_a_long_conversation_is_shown_a_page_at_a_time(visit, tmp_path):
    page = visit(make_report(rows_of({"long": ["a", "b"] * 300}), tmp_path), "conversations?open=long")
    expect(page.locator("#entries .turn")).to_have_count(500)
    page.click("#later")
    expect(page.locator("#entries .turn")).to_have_count(100)


def test_the_page_is_dark_where_the_system_is(visit, desk):
    page = visit(desk, color_scheme="dark")
    expect(page.locator("body")).to_have_css("background-color", "rgb(19, 21, 24)")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("log", "opened", "screen", "scheme"),
    [
        ("help_desk.csv", "chat-7004", DESKTOP, "light"),
        ("help_desk.csv", "chat-7004", PHONE, "dark"),
        ("agent_runs.jsonl", "run-01", DESKTOP, "dark"),
        ("labelled_chats.csv", "bank-101", PHONE, "light"),
    ],
)
def test_no_view_scrolls_sideways_or_has_a_serious_fault_of_access(
    visit, tmp_path, log, opened, screen, scheme
):
    flags = ["--by", "team"] * (log == "help_desk.csv")
    report = make_report(ROOT / "examples" / log, tmp_path, *flags)
    page = visit(report, screen=screen, color_scheme=scheme)
    for view in VIEWS:
        page.goto(f"{report.as_uri()}#{view.format(opened)}")
        assert page.locator("#missing").is_hidden()
        assert page.evaluate("document.documentElement.scrollWidth") <= screen["viewport"]["width"], view
        violations = Axe().run(page).response["violations"]
        serious = [own for own in violations if own["impact"] in ("serious", "critical")]
        assert [(view, own["id"], own["nodes"][0]["html"]) for own in serious] == []
