"""MultiWOZ 2.3 or 2.1: tourists ask a human wizard about seven kinds of service in Cambridge."""

import logging
import re
from collections.abc import Iterator
from pathlib import Path

from toda_hf.corpora.alignment import Act, CorpusTurn, Row, Table
from toda_hf.corpora.corpus import Corpus, CorpusDialogue
from toda_hf.corpora.raw import Download, RawData, Record, UnavailableError, read_json
from toda_hf.data.labels import SYSTEM, USER

logger = logging.getLogger(__name__)

BOOKABLE_INFORMS = "Restaurant-Inform Hotel-Inform Attraction-Inform Taxi-Inform Train-Inform"


def offers_booking(act: Act, turn: CorpusTurn) -> bool:
    """Return whether the system offers to book, which is the thesis's "ends in Booking-Inform".

    Acts are stored in no order, so that act counts at any place in the turn.
    """
    return turn.speaker == SYSTEM and Act("Booking-Inform") in (turn.acts or ())


def says_thanks(act: Act, turn: CorpusTurn) -> bool:
    """Return whether the text thanks someone, whatever its act."""
    return "thank" in turn.text.lower()


def says_bye(act: Act, turn: CorpusTurn) -> bool:
    """Return whether the text says goodbye, whatever its act."""
    return bool(re.search(r"bye\b", turn.text, re.IGNORECASE))


# Table 4.11 of the thesis.
TABLE = Table(
    [
        Row("inform", BOOKABLE_INFORMS, when=lambda act, turn: not offers_booking(act, turn)),
        Row("inform", "Police-Inform Hospital-Inform"),
        Row("request", "*-Request"),
        Row("user-hi inform", "general-greet", when=lambda act, turn: turn.is_first),
        Row("reqalts", "general-reqmore"),
        Row("sys-expl-confirm", "Train-OfferBook Booking-Inform"),
        Row("sys-notify-failure", "Booking-NoBook *-NoOffer"),
        Row("sys-notify-success", "Booking-Book Train-OfferBooked"),
        Row("sys-offer", "*-Select *-Recommend"),
        Row("sys-offer", BOOKABLE_INFORMS, when=offers_booking),
        Row("thank_you", "general-thank"),
        Row("thank_you", "general-greet general-bye general-welcome", when=says_thanks),
        Row("bye", "general-bye"),
        Row("bye", "general-greet general-welcome general-thank", when=says_bye),
    ],
    no_universal_label="general-greet general-welcome",  # but for the cases above
)

REPOSITORY = "https://github.com/budzianowski/multiwoz"
VERSION_21 = Download(
    "multiwoz21",
    f"{REPOSITORY}/raw/fe0c8e65cfcd8462bd33c86e35f21addc84ca82b/data/MultiWOZ_2.1.zip",
    "data.json",
)
VERSION_23 = Download(
    "multiwoz23",
    "https://github.com/lexmen318/MultiWOZ-coref/raw/3f53c94c4a81e428b4c1c32e735f36b60d6aed48/MultiWOZ2_3.zip",
    "data.json",
)


def read(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield the dialogues of version 2.3 or else 2.1, in the publisher's splits."""
    version = _choose_version(raw)
    path = raw.find(version)
    splits = read_splits(raw, path)
    with raw.reading(path, version):
        for key, dialogue in read_json(path, object_hook=_without_states).items():
            id_ = key.removesuffix(".json")
            turns = [_turn(position, turn) for position, turn in enumerate(dialogue["log"])]
            yield CorpusDialogue(id_, splits.get(id_, "train"), turns)


def read_splits(raw: RawData, data: Path) -> dict[str, str]:
    """Return the split of each dialogue that is not for training, from the lists beside `data`."""
    splits: dict[str, str] = {}
    for name, split in (("valListFile", "validation"), ("testListFile", "test")):
        # 2.0 calls its lists JSON, though they are lines. 2.3 and 2.4 may have none, and keep the ids of 2.1.
        beside = (data.with_name(name + ending) for ending in (".txt", ".json"))
        listing = next(filter(Path.is_file, beside), None) or raw.find(VERSION_21, f"{name}.txt")
        ids = listing.read_text(encoding="utf-8-sig").split()
        splits |= {id_.removesuffix(".json"): split for id_ in ids}
    return splits


def _choose_version(raw: RawData) -> Download:
    """Return the newest version on disk. With neither there, 2.3 is tried as a download first."""
    if raw.has(VERSION_23):
        return VERSION_23
    if raw.may_download and not raw.has(VERSION_21):
        try:
            raw.find(VERSION_23)
            return VERSION_23
        except UnavailableError as error:
            logger.warning("Trying MultiWOZ 2.1 in place of 2.3. %s", error)
    return VERSION_21


def _without_states(node: Record) -> Record:
    # The states are most of the file; dropping them while parsing keeps memory down.
    node.pop("metadata", None)
    return node


def _turn(position: int, turn: Record) -> CorpusTurn:
    acts = [
        Act(
            name,
            tuple((slot, value) for slot, value in slots if slot != "none" and value not in ("?", "none")),
        )
        for name, slots in turn.get("dialog_act", {}).items()
    ]
    values = [
        (f"{act.name.split('-')[0]}-{slot}".lower(), value) for act in acts for slot, value in act.values
    ]
    # A turn without acts is one that the labelling missed, not one that does nothing.
    return CorpusTurn(
        SYSTEM if position % 2 else USER, turn["text"], acts or None, values, is_first=position == 0
    )


CORPUS = Corpus(
    name="multiwoz",
    title="MultiWOZ",
    homepage=REPOSITORY,
    terms="MIT",
    may_be_passed_on=True,
    citation="Budzianowski et al. MultiWOZ: A Large-Scale Multi-Domain Wizard-of-Oz Dataset for "
    "Task-Oriented Dialogue Modelling. EMNLP 2018; Eric et al. MultiWOZ 2.1. arXiv:1907.01669, 2019; "
    "Han et al. MultiWOZ 2.3. arXiv:2010.05594, 2020.",
    published_dialogues=10_438,
    read=read,
    table=TABLE,
    original_label=lambda name: name.split("-")[1],  # the thesis drops the domain
)
