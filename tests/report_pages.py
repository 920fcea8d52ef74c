"""Makes reports on invented chats, whose figures a test can foresee."""

import csv
from datetime import datetime, timedelta

import pytest

import toda_hf.report.page  # noqa: F401 (so that it never imports the stand-in for `Tagger`)
from conftest import toda
from keyword_tagger import KeywordTagger

DESKTOP = {"viewport": {"width": 1280, "height": 720}}
PHONE = {"viewport": {"width": 360, "height": 700}, "is_mobile": True, "has_touch": True}
SCREENS = pytest.mark.parametrize(
    "screen", [DESKTOP, pytest.param(PHONE, marks=pytest.mark.slow)], ids=["desktop", "phone"]
)

# The customer speaks first, and then each in turn. `KeywordTagger` gives each kind the outcome of its name.
CHATS = {
    "resolved": ["Hello, I need a new card", "Hello! That is done.", "Thank you, bye"],
    "handed-off": ["My invoice shows error 404", "Sorry. I will ask another team."],
    "unresolved": [
        "My parcel never came, and I can’t wait",  # noqa: RUF001
        "Which order is it?",
        "This is ridiculous",
        "Sorry, which one was it?",
        "It is still missing",
    ],
    "abandoned": ["I want to change my address", "Are you there?"],
}
COPIES = {"resolved": 30, "handed-off": 5, "unresolved": 15, "abandoned": 10}


def rows_of(chats):
    return [
        {"dialogue_id": name, "speaker": ("user", "system")[at % 2], "text": text}
        for name, texts in chats.items()
        for at, text in enumerate(texts)
    ]


def desk_rows():
    """Sixty chats. The day team resolves its thirty in January, and the night team none, in February."""
    rows = []
    for kind, copies in COPIES.items():
        team, month = ("Day", 1) if kind == "resolved" else ("Night", 2)
        for copy in range(copies):
            start = datetime(2026, month, 1 + copy, 9)
            rows += [
                row | {"time": start + timedelta(minutes=at), "team": team, "spent": copy * 7}
                for at, row in enumerate(rows_of({f"{kind}-{400 + copy}": CHATS[kind]}))
            ]
    return rows


def make_report(log, folder, *flags, tagger=KeywordTagger):
    """Run `toda report` on a file or on rows. With `tagger=None`, the flags choose a real model."""
    if isinstance(log, list):
        with (folder / "log.csv").open("w", newline="", encoding="utf-8") as file:
            csv.writer(file).writerows([log[0].keys(), *(row.values() for row in log)])
        log = folder / "log.csv"
    with pytest.MonkeyPatch.context() as patch:
        if tagger:
            patch.setattr("toda_hf.tasks.acts.tagger.Tagger", lambda *_, **__: tagger())
        run = toda("report", log, "-o", folder / "report.html", *flags)
    assert run.status == 0, run.err
    return folder / "report.html"


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)


def words(locator):
    """The text of each match, on one line."""
    return [" ".join(text.split()) for text in locator.all_inner_texts()]
