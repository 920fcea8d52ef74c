import csv
import json
from datetime import datetime, timedelta

import pytest

from conftest import ROOT, python, toda
from keyword_tagger import KeywordTagger
from toda_hf import TodaError
from toda_hf.data.dialogue import Dialogue, ToolEvent, Turn
from toda_hf.review import Reviewer, review

CHATS = ROOT / "examples" / "support_chats.csv"
NOON = datetime(2024, 5, 6, 12)


def user(text, second=None):
    return Turn("user", text, None if second is None else NOON + timedelta(seconds=second))


def agent(text, second=None):
    return Turn("system", text, None if second is None else NOON + timedelta(seconds=second))


def reviewed(*entries, **fields):
    return Reviewer(KeywordTagger()).review_dialogues([Dialogue("1", entries, fields)]).reviews[0]


def test_a_review_gives_the_outcome_and_the_entry_that_shows_it():
    own = reviewed(
        user("Hello"),
        user("My kettle is broken at the lid."),
        ToolEvent("find_order"),
        agent("Sorry, a refund is not allowed."),
        user("This is ridiculous."),
    )
    assert (own.turns, own.outcome, own.evidence) == (4, "unresolved", 3)
    assert own.evidence_text == "Sorry, a refund is not allowed."
    assert own.need == "My kettle is broken at the lid."
    assert {name: count for name, count in own.signals.items() if count} == dict.fromkeys(
        ["problem", "frustration", "apology", "refusal"], 1
    )
    calm = reviewed(user("My kettle is broken."), agent("Press the lid."), user("It works now."))
    assert own.trouble > 0.5 > calm.trouble
    assert own.frustration > 0.5 > calm.frustration


def test_frustration_grows_with_frustrated_turns_and_not_with_length():
    def frustration(*texts):
        return reviewed(*map(user, texts)).frustration

    assert frustration("Ridiculous.", "Ridiculous.") > frustration("Ridiculous.", "Okay.") > 0.9
    assert frustration(*["Okay."] * 200) == frustration(*["Okay."] * 5) < 0.1


def test_a_hope_that_did_not_last_is_not_the_evidence():
    own = reviewed(
        agent("Hello"),
        agent("The reset is done."),
        user("It is still off."),
        user("It works now."),
        user("Bye"),
    )
    assert (own.outcome, own.evidence_text) == ("resolved", "It works now.")


def test_tool_calls_errors_and_loops_are_counted():
    failing = ToolEvent("refund", '{"order": 1}', "Error", failed=True)
    polls = [ToolEvent("status", "{}", result) for result in ("waiting", "sent")]
    prompts = [agent("Please say that again."), agent("Okay.")] * 2
    own = reviewed(user("I want a refund"), failing, failing, *polls, *prompts)
    assert (own.tool_calls, own.tool_errors, own.loops) == (4, 2, 2)


def test_a_wait_runs_from_the_first_unanswered_turn():
    own = reviewed(
        agent("Hello", 0), user("a", 10), user("b", 20), agent("c", 40), agent("d", 45),
        user("e", 50), agent("f", 55), user("g", 60), agent("h", 160), user("bye", 170),
    )  # fmt: skip
    assert (own.started, own.duration_seconds) == (NOON, 170)
    assert (own.first_reply_seconds, own.median_reply_seconds, own.longest_reply_seconds) == (30, 30, 100)
    assert reviewed(user("a"), agent("b")).first_reply_seconds is None


def test_a_logs_own_fields_survive_under_any_name():
    row = reviewed(user("It works now."), team="a", outcome="won", log_outcome="x", reason="y").as_row()
    assert (row["team"], row["outcome"], row["log_reason"]) == ("a", "resolved", "y")
    assert (row["log_outcome"], row["log_log_outcome"]) == ("x", "won")


def test_rows_in_python_give_a_row_for_each_conversation():
    rows = [{"chat": chat, "speaker": "user", "text": "It works now."} for chat in "aba"]
    found = review(rows, model=KeywordTagger(), id_column="chat")
    assert [(row["dialogue_id"], row["turns"]) for row in found] == [("a", 2), ("b", 1)]


def test_a_model_without_signals_is_refused():
    tagger = KeywordTagger()
    tagger.signals = []
    with pytest.raises(TodaError, match="needs signals and outcomes"):
        Reviewer(tagger)


@pytest.fixture
def keywords(monkeypatch):
    monkeypatch.setattr("toda_hf.tasks.acts.tagger.Tagger", lambda *_, **__: KeywordTagger())


def test_the_command_gives_the_rows_that_python_does(keywords, tmp_path):
    rows = review(CHATS)
    assert [row["dialogue_id"] for row in rows] == ["parcel", "hotel"]
    assert list(map(json.loads, toda("review", CHATS).out.splitlines())) == rows
    assert toda("review", CHATS, "-o", tmp_path / "out.csv").status == 0
    written = list(csv.DictReader((tmp_path / "out.csv").read_text(encoding="utf-8-sig").splitlines()))
    assert [list(row) for row in written] == [list(row) for row in rows]
    assert [float(row["trouble"]) for row in written] == [row["trouble"] for row in rows]


def test_the_output_never_replaces_the_list_of_reasons(keywords, tmp_path):
    reasons = tmp_path / "reasons.csv"
    reasons.write_text("delivery,a parcel is late")
    run = toda("review", CHATS, "--reasons", reasons, "-o", reasons)
    assert run.status == 1
    assert "is an input" in run.err
    assert reasons.read_text() == "delivery,a parcel is late"


@pytest.mark.parametrize("first", ["", "import toda_hf.review.rows as rows"])
def test_review_can_be_called_whatever_was_imported_first(first):
    script = f"""
        {first}
        from toda_hf import review
        from toda_hf.review import Reviewer
        from keyword_tagger import KeywordTagger
        import toda_hf
        turns = [dict(speaker="user", text="It works now.")]
        print([call(turns, model=KeywordTagger())[0]["turns"] for call in (review, toda_hf.review)])
    """
    assert python(script, cwd=ROOT / "tests") == [1, 1]
