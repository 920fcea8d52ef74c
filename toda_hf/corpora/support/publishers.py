"""The open corpora behind the support configs: their credits, their files, and readers of their text."""

import csv
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from toda_hf.corpora.corpus import Publisher
from toda_hf.corpora.dialoglue import POLYAI, POLYAI_ARCHIVE
from toda_hf.corpora.raw import Download, read_json
from toda_hf.data.labels import SYSTEM, USER


class Utterance(NamedTuple):
    """A turn as its publisher gives it, with the publisher's own labels where there are any."""

    speaker: str
    text: str
    original: tuple[str, ...] | None = None


Conversations = Iterator[tuple[str, list[Utterance]]]  # each with its publisher's id


def _read_twitter(path: Path) -> Conversations:
    """Read the reshaped copy, in which each line has a `dialogue_id` and its `turns`."""
    with path.open(encoding="utf-8-sig") as lines:
        for record in map(json.loads, filter(str.strip, lines)):
            yield record["dialogue_id"], [Utterance(t["speaker"], t["text"]) for t in record["turns"]]


def _read_star(path: Path) -> Conversations:
    record = read_json(path)
    speakers = {"User": USER, "Wizard": SYSTEM}
    turns = [
        Utterance(
            speakers[event["Agent"]],
            event["Text"],
            (event["ActionLabel"],) if event["Action"] == "pick_suggestion" else None,
        )
        for event in record["Events"]
        if event["Action"] in ("utter", "pick_suggestion")
    ]
    yield str(record["DialogueID"]), turns


def _read_flodial(path: Path) -> Conversations:
    speakers = {"user": USER, "agent": SYSTEM}
    for id_, record in read_json(path).items():
        yield id_, [Utterance(speakers[turn["speaker"]], turn["utterance"]) for turn in record["utterences"]]


def _read_bcontrast(path: Path) -> Conversations:
    # The customer's `source` is German, and its `target` the English.
    sides = {"customer": (USER, "target"), "agent": (SYSTEM, "source")}
    for id_, turns in read_json(path).items():
        yield id_, [Utterance(sides[t["speaker"]][0], t[sides[t["speaker"]][1]]) for t in turns]


def _read_tau2(path: Path) -> Conversations:
    speakers = {"user": USER, "assistant": SYSTEM}
    for run in read_json(path)["simulations"]:
        said = [m for m in run["messages"] if m["role"] in speakers and (m.get("content") or "").strip()]
        yield run["id"], [Utterance(speakers[message["role"]], message["content"]) for message in said]


def _read_multidogo(path: Path) -> Conversations:
    conversations = defaultdict(list)
    with path.open(encoding="utf-8-sig", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            conversations[row["conversationId"]].append(row)
    for id_, rows in conversations.items():
        rows.sort(key=lambda row: (float(row["turnNumber"]), float(row["sentenceNumber"])))
        yield id_, [Utterance(USER, row["utterance"], tuple(row["intent"].split("<div>"))) for row in rows]


def _read_nlupp(path: Path) -> Conversations:
    for number, example in enumerate(read_json(path)):
        utterance = Utterance(USER, example["text"], tuple(example.get("intents", ())))
        yield f"{path.parent.name}-{path.stem}-{number}", [utterance]


def _archive(folder: str, homepage: str, commit: str, holds: str) -> Download:
    return Download(folder, f"{homepage}/archive/{commit}.zip", holds)


TWITTER_HOME = "https://github.com/IBM/twitter-customer-care-document-prediction"
STAR_HOME = "https://github.com/RasaHQ/STAR"
FLODIAL_HOME = "https://github.com/dair-iitd/FloDial"
BCONTRAST_HOME = "https://github.com/Unbabel/BConTrasT"
TAU2_HOME = "https://github.com/sierra-research/tau2-bench"
MULTIDOGO_HOME = "https://github.com/awslabs/multi-domain-goal-oriented-dialogues-dataset"

TWITTER = Publisher(
    title="Twitter customer care",
    homepage=TWITTER_HOME,
    terms="Apache-2.0",
    citation="Ganhotra et al. Conversational Document Prediction to Assist Customer Care Agents. EMNLP 2020.",
    download=Download("twitter-cdp", TWITTER_HOME, "dialogues.jsonl"),
    no_download="The labels are for a reshaped and masked copy, which its publisher does not offer.",
)
STAR = Publisher(
    title="STAR",
    homepage=STAR_HOME,
    terms="MIT",
    citation="Mosig, Mehri and Kober. STAR: A Schema-Guided Dialog Dataset for Transfer Learning. "
    "arXiv:2010.11853, 2020.",
    download=_archive("star", STAR_HOME, "3058975092cdd09798e4a3a9e4ae135755824545", "dialogues/*.json"),
)
FLODIAL = Publisher(
    title="FloDial",
    homepage=FLODIAL_HOME,
    terms="CDLA-Sharing-1.0",
    citation="Raghu, Agarwal, Joshi and Mausam. End-to-End Learning of Flowchart Grounded Task-Oriented "
    "Dialogs. EMNLP 2021.",
    download=_archive(
        "flodial", FLODIAL_HOME, "71c782e1d7297d50aff186c77b0921113b6277d0", "dialogs/test_dialogs.json"
    ),
)
BCONTRAST = Publisher(
    title="BConTrasT",
    homepage=BCONTRAST_HOME,
    terms="CC BY-SA 4.0",
    citation="Farajian et al. Findings of the WMT 2020 Shared Task on Chat Translation. WMT 2020.",
    download=_archive("bcontrast", BCONTRAST_HOME, "ad3edf20a97654a8105a22da585c5426c9fbe646", "train.json"),
)
TAU2 = Publisher(
    title="tau2-bench",
    homepage=TAU2_HOME,
    terms="MIT",
    citation="Barres et al. τ²-Bench: Evaluating Conversational Agents in a Dual-Control Environment. "
    "arXiv:2506.07982, 2025.",
    download=Download("tau2-bench", TAU2_HOME, "results/*.json"),
    no_download="The labels are for a selection of saved runs that is not a download of its publisher.",
)
MULTIDOGO = Publisher(
    title="MultiDoGO",
    homepage=MULTIDOGO_HOME,
    terms="CDLA-Permissive-1.0",
    citation="Peskov et al. Multi-Domain Goal-Oriented Dialogues (MultiDoGO): Strategies toward Curating and "
    "Annotating Large Scale Dialogue Data. EMNLP 2019.",
    download=_archive(
        "multidogo",
        MULTIDOGO_HOME,
        "286e8f05437382bd08b93cd6b66b6d25ed4a9a49",
        "splits_annotated_at_sentence_level/*/*.tsv",
    ),
)
NLUPP = Publisher(
    title="NLU++",
    homepage=POLYAI,
    terms="CC BY 4.0",
    citation="Casanueva et al. NLU++: A Multi-Label, Slot-Rich, Generalisable Dataset for Natural Language "
    "Understanding in Task-Oriented Dialogue. Findings of NAACL 2022.",
    download=Download("nlupp", POLYAI_ARCHIVE, "nlupp/data/*/fold*.json"),
)

READERS = {
    TWITTER: _read_twitter,
    STAR: _read_star,
    FLODIAL: _read_flodial,
    BCONTRAST: _read_bcontrast,
    TAU2: _read_tau2,
    MULTIDOGO: _read_multidogo,
    NLUPP: _read_nlupp,
}
