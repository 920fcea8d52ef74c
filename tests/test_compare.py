"""`toda compare`, with a tagger whose answers follow from the words."""

import csv
import json
from pathlib import Path

import pytest

from conftest import toda
from keyword_tagger import KeywordTagger

GOOD, BAD = "It is done.", "That is not allowed."


@pytest.fixture(autouse=True)
def keywords(monkeypatch, tmp_path):
    monkeypatch.setattr("toda_hf.tasks.acts.tagger.Tagger", lambda *_, **__: KeywordTagger())
    monkeypatch.chdir(tmp_path)


def chats(good, bad, **fields):
    return [(reply, fields) for reply in [GOOD] * good + [BAD] * bad]


def log(name, conversations):
    rows = [
        {"chat_id": number, "speaker": speaker, "text": text, **fields}
        for number, (reply, fields) in enumerate(conversations)
        for speaker, text in (("customer", "I need a refund for my parcel."), ("agent", reply))
    ]
    with Path(name).open("w", newline="") as file:
        writer = csv.DictWriter(file, list(rows[0]))
        writer.writeheader()
        writer.writerows(rows)
    return name


def figures(run, measure):
    return {row["group"]: row for row in run.rows if row["measure"] == measure}


def test_two_logs_with_the_same_ids_are_two_groups():
    may, june = figures(
        toda("compare", log("may.csv", chats(36, 4)), log("june.csv", chats(10, 30))), "unresolved"
    ).values()
    assert (may["group"], may["size"], may["value"], may["marked"]) == ("may.csv", 40, 0.1, False)
    assert (june["baseline"], june["difference"], june["marked"]) == ("may.csv", 0.65, True)


@pytest.mark.parametrize(
    ("field", "may", "june"),
    [
        ("started_at", "2025-05-31T10:00:00Z", "2025-06-01T10:00:00Z"),
        ("Date", "2025-05-31", "2025-06-01"),
        ("start_time", 1748685600000, 1748772000000),
    ],
)
def test_a_time_given_once_for_a_conversation_gives_its_period(field, may, june):
    both = chats(3, 0, **{field: may}) + chats(0, 2, **{field: june})
    months = figures(toda("compare", log("a.csv", both), "--by", "month"), "unresolved")
    assert {name: row["size"] for name, row in months.items()} == {"2025-05": 3, "2025-06": 2}


def test_a_start_that_could_be_in_either_month_is_not_guessed():
    both = chats(1, 0, started_at="01/02/2025 10:00") + chats(0, 1, started_at="01/03/2025 10:00")
    words = ("compare", log("a.csv", both), "--by", "month")
    assert "--time-column" in toda(*words).error
    run = toda(*words, "--time-column", "started_at", "--dates", "day-first")
    assert list(figures(run, "unresolved")) == ["2025-02", "2025-03"]


def test_logs_of_one_name_are_told_apart_by_their_folders(tmp_path):
    for folder in ("old", "new"):
        (tmp_path / folder).mkdir()
    names = [log("old/log.csv", chats(2, 1)), log("new/log.csv", chats(1, 2))]
    assert list(figures(toda("compare", *names), "resolved")) == names


def test_a_log_is_split_by_a_column_which_is_not_then_measured():
    run = toda("compare", log("a.csv", chats(3, 1, CSAT=5) + chats(1, 3, CSAT=1)), "--by", "csat")
    assert {group: row["value"] for group, row in figures(run, "resolved").items()} == {"1": 0.25, "5": 0.75}
    assert figures(run, "CSAT") == {}


def test_each_period_is_set_against_the_one_before():
    times = ["2026-01-30 10:00", "2026-02-01 23:59", "2026-02-02 00:00", "2026-03-02 09:00"]
    name = log("a.csv", [chat for time in times for chat in chats(1, 1, time=time)])
    weeks = figures(toda("compare", name, "--by", "Week"), "resolved")
    assert [(week, row["size"], row["baseline"]) for week, row in weeks.items()] == [
        ("2026-01-26", 4, None),
        ("2026-02-02", 2, "2026-01-26"),
        ("2026-03-02", 2, "2026-02-02"),
    ]


def test_repeated_tasks_are_noticed_and_can_be_paired():
    old, new = (
        log(name, [chat for task in range(12) for chat in chats(2, 0, task=task, reward=reward)])
        for name, reward in (("old.csv", 0), ("new.csv", 1))
    )
    assert "Add --pair task" in toda("compare", old, new).err
    run = toda("compare", old, new, "--pair", "task")
    row = figures(run, "reward")[new]
    assert (row["size"], row["difference"], row["marked"], run.err) == (12, 1, True, "")


def test_any_column_can_be_measured_and_written(tmp_path):
    name = log("a.csv", chats(1, 0, team="A", cost=2) + chats(1, 0, team="B", cost=5))
    assert toda("compare", name, "--by", "team", "--measure", "cost", "-o", "out.json").status == 0
    rows = json.loads((tmp_path / "out.json").read_text())
    assert [(row["group"], row["value"]) for row in rows if row["measure"] == "cost"] == [("A", 2), ("B", 5)]


@pytest.mark.parametrize("teams", ["AB", "ABC"])
def test_a_terminal_gets_the_figures_and_then_what_is_beyond_chance(terminal, teams):
    alike = [chat for team in teams[:-1] for chat in chats(36, 4, team=team)]
    out = toda("compare", log("a.csv", alike + chats(10, 30, team=teams[-1])), "--by", "team").out
    table, marked = out.split("Beyond chance")
    assert "90% (77 to 96)" in table and "+65 (" in marked
    out = toda("compare", log("a.csv", alike + chats(36, 4, team=teams[-1])), "--by", "team").out
    assert "No difference is beyond chance" in out and "*" not in out


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ((), "Name two logs"),
        (("./a.csv",), "named twice"),
        (("--by", "taem"), "Did you mean 'team'?"),
        (("--by", "team"), "has the same team"),
        (("--by", "month"), "no times"),
        (("--by", "outcome", "-o", "a.csv"), "is an input"),
    ],
)
def test_a_mistake_is_one_line(words, message):
    assert message in toda("compare", log("a.csv", chats(1, 1, team="A")), *words).error
