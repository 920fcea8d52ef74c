"""E2E, of the Microsoft Dialogue Challenge: people book films, restaurants and taxis with human agents."""

import csv
import re
from collections.abc import Iterator
from pathlib import Path

from toda_hf.corpora.alignment import Act, CorpusTurn, Row, Table, values_of
from toda_hf.corpora.corpus import Corpus, CorpusDialogue, assign_splits, seeded_share
from toda_hf.corpora.raw import Download, RawData
from toda_hf.data.labels import SYSTEM, USER

TASKS = {
    USER: {"moviename", "ticket", "reservation", "restaurantname", "taxi"},
    SYSTEM: {"ticket", "reservation", "taxi"},
}
NO_RESULT = ("result", "{}")
COURTESIES = ("greeting", "closing")


def names_task(act: Act, turn: CorpusTurn) -> bool:
    """Return whether the act names a task, as `request(ticket)` does, and so asks for no value."""
    return not TASKS[turn.speaker].isdisjoint(act.bare_slots)


def greets(act: Act, turn: CorpusTurn) -> bool:
    """Return whether the act has a greeting among its slots."""
    return any(slot == "greeting" for slot, _ in act.values)


def informs(act: Act, turn: CorpusTurn) -> bool:
    """Return whether an `inform` gives facts. An agent's may hold only a notice or a courtesy."""
    return turn.speaker == USER or any(pair != NO_RESULT and pair[0] not in COURTESIES for pair in act.values)


# Table 4.9 of the thesis.
TABLE = Table(
    [
        Row("inform", "inform", when=informs),
        Row("inform", "request", when=lambda act, turn: turn.speaker == USER and names_task(act, turn)),
        Row("request", "request", when=lambda act, turn: not names_task(act, turn)),
        Row("user-hi", "greeting"),
        Row("user-hi", "request", when=greets),
        Row("sys-hi", "greeting"),
        Row("sys-hi", "inform request", when=greets),
        Row("affirm", "confirm_answer"),
        Row("affirm inform", "confirm_answer", when=lambda act, turn: bool(act.values)),
        Row("sys-expl-confirm", "confirm_question"),
        Row("sys-expl-confirm", "request", when=names_task),
        Row("user-confirm", "confirm_question"),
        Row("sys-notify-failure", "inform", when=lambda act, turn: NO_RESULT in act.values),
        Row("sys-notify-success", "inform", when=lambda act, turn: "taskcomplete" in act.bare_slots),
        Row("sys-offer", "multiple_choice"),
        Row("thank_you", "thanks"),
        Row("deny", "deny"),
    ],
    no_universal_label="closing not_sure welcome",
)

REPOSITORY = "https://github.com/xiul-msr/e2e_dialog_challenge"
DATA = f"{REPOSITORY}/raw/05de23b4488350cb963dfc5592f27821e5171470/data"
FILES = {
    domain: Download("e2e", f"{DATA}/{domain}_all.tsv", f"{domain}_all.tsv")
    for domain in ("movie", "restaurant", "taxi")
}
SPEAKERS = {"user": USER, "agent": SYSTEM}
# A cell may hold several acts, and a value may hold brackets: an act ends where the next one starts.
ACT = re.compile(r"\s*(\w+)\((.*?)\)\s*(?=\w+\(|$)", re.DOTALL)


def read(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield the dialogues of the three domains, in seeded splits, since the publisher gives none."""
    dialogues: dict[str, list[CorpusTurn]] = {}
    for domain, download in FILES.items():
        path = raw.find(download)
        with raw.reading(path, download):
            for session, turn in _turns(path):
                dialogues.setdefault(f"{domain}-{session}", []).append(turn)
    splits = assign_splits(dialogues, test=seeded_share(dialogues, 0.2, "test"))
    for id_, turns in dialogues.items():
        yield CorpusDialogue(id_, splits[id_], turns)


def _turns(path: Path) -> Iterator[tuple[str, CorpusTurn]]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        header, *rows = filter(None, csv.reader(file, delimiter="\t"))
    if header[0] != "session.ID":
        raise ValueError("the first column is not session.ID")
    for session, _, _, author, text, *cells in rows:
        if not cells:
            raise ValueError(f"a row of session {session} ends before its acts")
        acts = [act for cell in cells if cell.strip() for act in _acts(cell)]
        values = [pair for pair in values_of(acts) if pair != NO_RESULT and pair[0] not in COURTESIES]
        yield session, CorpusTurn(SPEAKERS[author], text, acts, values)


def _acts(cell: str) -> Iterator[Act]:
    if ACT.sub("", cell):
        raise ValueError(f"{cell!r} is not an act")
    for name, arguments in ACT.findall(cell):
        slots = [[part.strip() for part in argument.partition("=")] for argument in arguments.split(";")]
        yield Act(
            name.lower(),
            values=tuple((slot, value) for slot, _, value in slots if value),
            bare_slots=tuple(slot for slot, _, value in slots if slot and not value),
        )


CORPUS = Corpus(
    name="e2e",
    title="E2E",
    homepage=REPOSITORY,
    terms="non-commercial research only; may not be passed on",
    citation="Li et al. Microsoft Dialogue Challenge: Building End-to-End Task-Completion Dialogue Systems. "
    "arXiv:1807.11125, 2018.",
    published_dialogues=10_087,
    read=read,
    table=TABLE,
)
