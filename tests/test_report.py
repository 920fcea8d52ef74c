"""What the report says, in a real browser."""

import json

import pytest
from playwright.sync_api import expect

from conftest import ROOT, toda
from invented_states import booking
from keyword_tagger import KeywordTagger
from report_pages import CHATS, desk_rows, make_report, press, rows_of, words
from toda_hf import fine_tune

pytest_plugins = ["report_fixtures"]

HOSTILE = ["<script>document.title = 'run'</script>", "=CMD()", "</script><img src=x onerror=alert(1)>"]


class ActsTagger(KeywordTagger):
    signals = outcomes = ()

    def annotate_dialogues(self, dialogues, progress=None):
        tagged = super().annotate_dialogues(dialogues)
        return [[{"acts": tag["acts"], "scores": tag["scores"]} for tag in tags] for tags in tagged]


def test_the_overview_leads_with_outcomes_reasons_and_what_agents_do(visit, desk):
    page = visit(desk)
    expect(page.locator("header")).to_contain_text("60 conversations · 195 turns · 1 Jan 2026 to 15 Feb 2026")
    assert words(page.locator(".tile .name, .tile .value")) == [
        *("Resolved", "50% 30 of 60", "Handed off", "8% 5 of 60", "Unresolved", "25% 15 of 60"),
        *("Abandoned", "17% 10 of 60", "Frustrated", "25% 15 of 60"),
    ]
    assert sum(map(int, page.locator("#reasons .name .count").all_text_contents())) == 60
    expect(page.locator("#habits .bar", has_text="Apologise").locator("b, .count")).to_have_text(
        ["33%", "20"]
    )
    expect(page.locator("#first-reads li").first).to_contain_text("My parcel never came")


def test_groups_and_periods_have_intervals_and_marks_for_what_is_beyond_chance(visit, desk):
    page = visit(desk)
    day, night = (row.locator(".share") for row in page.locator(".groups tbody tr").all())
    assert words(day) == ["100% ▲ 30", "0% ▼ 0", "0% ▼ 0"]
    assert words(night) == ["0% ▼ 0", "83% ▲ 25", "50% ▲ 15"]
    page.locator(".trend").last.locator("a").last.focus()
    expect(page.locator(".trend .readout").last).to_contain_text("February 2026: 50%, 15 of 30 (3")


def test_every_figure_opens_as_many_conversations_as_it_counts(visit, desk):
    counts = visit(desk).evaluate(
        """() => [...document.querySelectorAll(".sheet a[href*='with=']")].map((link) => {
            const label = link.getAttribute("aria-label") ?? "";
            const said = link.querySelector(".count")?.textContent
                ?? (label + link.textContent).match(/(\\d+) (of|conv|resolved|hand|unres|aband)/)[1];
            history.replaceState(null, "", link.getAttribute("href"));
            return [location.hash, +said, makeQuery(address.read()).conversations().length];
        })"""
    )
    assert len(counts) > 60
    assert [(link, said) for link, said, _ in counts] == [(link, listed) for link, _, listed in counts]


def test_a_band_and_its_list_both_tell_steps_from_conversations(visit, desk):
    page = visit(desk, "acts")
    page.get_by_label("request, then (no act)").focus()
    expect(page.locator(".flow .readout").last).to_contain_text("30 times, in 15 conversations")
    press(page, "Enter")
    expect(page.locator("#found")).to_have_text("15 of 60 conversations, 30 times in all")


def test_a_cell_of_the_confusions_opens_its_turns(visit, tmp_path):
    rows = rows_of({"a": ["yes", "ok", "yes please"], "b": ["yes", "ok", "bye"]})
    labels = ["affirm", "", "Ack", "affirm", "", "bye"]
    labelled = [row | {"labels": label} for row, label in zip(rows, labels, strict=True)]
    page = visit(make_report(labelled, tmp_path), "acts")
    assert "affirm 66.7 100.0 80.0 2" in words(page.locator(".per-label tr"))
    page.get_by_title("labelled ack, predicted affirm").click()
    expect(page.locator("#rows .excerpt")).to_have_text(["yes please"])
    press(page, "Enter")
    expect(page.locator("#entries .match .chip")).to_have_text(["affirm", "in the log: ack"])


def test_a_transcript_shows_tools_markdown_and_the_turns_that_matter(visit, tmp_path):
    call = {"id": "1", "type": "function", "function": {"name": "refund", "arguments": '{"order": 7}'}}
    markdown = "**Sorry**, that is not allowed:\n\n- see [the terms](https://example.com/terms)\n- or `call`"
    messages = [
        {"role": "user", "content": "I want a refund, this is ridiculous"},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "Error: too late", "is_error": True},
        {"role": "assistant", "content": markdown},
        {"role": "user", "content": "ok"},
    ]
    (tmp_path / "runs.jsonl").write_text(json.dumps({"id": "run", "reward": 0, "messages": messages}))
    page = visit(make_report(tmp_path / "runs.jsonl", tmp_path), "conversations?open=run")
    expect(page.locator("#facts")).to_contain_text("reward0")
    assert words(page.locator("#entries .tool")) == ["Calls refund Tool error Error: too late"]
    expect(page.locator(".deciding strong")).to_have_text("Sorry")
    assert words(page.locator(".deciding li")) == ["see the terms (https://example.com/terms)", "or call"]
    press(page, "n", "Enter")
    expect(page.locator("#stops")).to_have_text("2 of 3 signs")
    expect(page.locator("#entries .tool pre").first).to_be_visible()
    press(page, "d")
    expect(page.locator(".deciding")).to_be_focused()


def test_users_text_stays_text_everywhere(visit, tmp_path):
    markdown = "**a** [b](javascript:alert(1)) ![c](https://example.com/c.png) `<img src=x onerror=alert(1)>`"
    rows = rows_of({HOSTILE[2]: [HOSTILE[1], markdown, "hello"]})
    page = visit(make_report([row | {HOSTILE[0]: HOSTILE[2]} for row in rows], tmp_path, "--by", HOSTILE[0]))
    expect(page.locator(".groups h2")).to_have_text(f"By {HOSTILE[0]}")
    page.click("#first-reads li a")
    expect(page.locator("#transcript-title")).to_have_text(HOSTILE[2])
    expect(page.locator("#facts div").last).to_have_text(HOSTILE[0] + HOSTILE[2])
    expect(page.locator("#entries .text").nth(1)).to_contain_text("<img src=x onerror=alert(1)>")
    assert page.locator("main :is(img, script, a:not([href^='#']))").count() == 0


def test_a_model_of_acts_alone_ranks_by_their_signs(visit, tmp_path):
    stuck = ["I need a ferry", "From where, and when?"] * 2
    page = visit(
        make_report(rows_of({"fine": CHATS["resolved"], "stuck": stuck}), tmp_path, tagger=ActsTagger)
    )
    expect(page.locator("#cannot")).to_contain_text("does not tell outcomes")
    assert words(page.locator("#notices b")) == ["50%", "0%", "0%", "50%"]
    assert words(page.locator("#first-reads li")) == ["I need a ferry Asked again, Agent loops"]
    assert page.locator(".tile, #blind").count() == 0


@pytest.mark.slow
def test_a_model_without_the_labels_that_signs_need_says_so(visit, tiny_model, tmp_path):
    label = '<a href="x">&amp;</a>'
    rows = [{"dialogue_id": "1", "speaker": "user", "text": text} for text in HOSTILE]
    labelled = [row | {"labels": [name]} for row, name in zip(rows, [label, "b", label], strict=True)]
    fine_tune(labelled * 5, tmp_path / "mine", base_model=str(tiny_model), max_steps=1, holdout=0)
    page = visit(make_report(rows, tmp_path, "--model", tmp_path / "mine", tagger=None))
    expect(page.locator("#blind")).to_contain_text("none of the labels that signs of trouble rest on")
    assert page.locator("#signs, .tile").count() == 0
    page.get_by_role("link", name="Label", exact=True).click()
    assert set(words(page.locator(".choice"))) == {label, "b"}


@pytest.mark.slow
def test_a_tracker_puts_the_state_beside_each_turn_that_changes_it(visit, trippy, tmp_path):
    rows = [{"dialogue_id": "1", "speaker": turn[0], "text": turn[1]} for turn in booking()]
    turns = visit(make_report(rows, tmp_path, "--tracker", trippy), "conversations?open=1").locator(".entry")
    expect(turns.nth(2).locator(".state li")).to_have_text(
        ["restaurant-area: quay", "restaurant-food: polish"]
    )
    expect(turns.nth(2).locator(".changed")).to_have_text(["restaurant-food: polish"])
    expect(turns.nth(8).locator(".cleared")).to_have_text(["restaurant-time: 10:30"])


def test_a_log_past_the_limit_keeps_every_figure_and_a_stated_sample(visit, tmp_path, monkeypatch):
    monkeypatch.setattr("toda_hf.report.sample.MAX_ENTRIES", 60)
    page = visit(make_report(desk_rows(), tmp_path))
    expect(page.locator(".tile .value").first).to_have_text("50% 30 of 60")
    page.get_by_role("link", name="Conversations", exact=True).click()
    kept = page.evaluate("data.conversations.map(({ id }) => id)")
    assert 12 <= len(kept) <= 30
    assert any(name.startswith("resolved") for name in kept)
    expect(page.locator("#sampled")).to_contain_text(f"holds the transcripts of {len(kept)}")
    expect(page.locator("#found")).to_contain_text("a sample of the log's 60")


@pytest.mark.parametrize(
    ("flags", "mend"),
    [
        (["--by", "tema"], "No column 'tema'"),
        (["--by", "day", "--by", "week"], "either day or week"),
        (["--by", "week"], "needs times"),
    ],
)
def test_a_mistake_in_by_is_one_line(flags, mend, tmp_path):
    run = toda("report", ROOT / "examples" / "film_chats.csv", "-o", tmp_path / "report.html", *flags)
    assert mend in run.error
    assert not (tmp_path / "report.html").exists()
