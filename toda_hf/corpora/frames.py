"""Frames: people plan a holiday with a human wizard, comparing offers as they go."""

import re
from collections.abc import Iterator

from toda_hf.corpora.alignment import Act, CorpusTurn, Row, Table, values_of
from toda_hf.corpora.corpus import Corpus, CorpusDialogue, assign_splits
from toda_hf.corpora.raw import Download, RawData, Record, read_json
from toda_hf.data.labels import SYSTEM, USER

BOOK = ("action", "book")
GREETING = re.compile(r"\b(hi|hello|hey|greetings|good (morning|afternoon|evening))\b", re.IGNORECASE)


def books(act: Act, turn: CorpusTurn) -> bool:
    """Return whether the act is about making the booking."""
    return BOOK in act.values


def has_other_value(act: Act, turn: CorpusTurn) -> bool:
    """Return whether the act has a value besides the booking action."""
    return any(pair != BOOK for pair in act.values)


# Table 4.7 of the thesis, and the greetings that its section 4.1.2 adds.
TABLE = Table(
    [
        Row("inform", "inform", when=lambda act, turn: has_other_value(act, turn) or not books(act, turn)),
        Row("request", "request request_compare moreinfo"),
        Row("request", "suggest", when=lambda act, turn: bool(act.bare_slots)),
        Row("user-negate", "negate"),
        Row("sys-negate", "negate"),
        Row("user-hi", "greeting"),
        Row("sys-hi", "greeting"),
        Row("reqalts", "request_alts"),
        Row("repeat", "reject"),
        Row("affirm", "affirm"),
        Row("sys-expl-confirm", "confirm hearmore"),
        Row("sys-expl-confirm", "suggest", when=books),
        Row("user-confirm", "confirm"),
        Row("sys-notify-failure", "canthelp no_result"),
        Row("sys-notify-success", "inform", when=books),
        Row("sys-offer", "offer"),
        Row("sys-offer", "suggest", when=has_other_value),
        Row("thank_you", "thankyou"),
        Row("bye", "goodbye"),
    ],
    no_universal_label="sorry switch_frame you_are_welcome",
    implied=lambda turn: [Act("greeting")] if GREETING.search(turn.text) else [],
)

ARCHIVE = Download(
    "frames",
    "https://download.microsoft.com/download/4/b/f/4bf15895-4152-4008-8e68-605912cf7a65/Frames-dataset.zip",
    "frames.json",
)
TEST_PARTICIPANTS = {"U21E41CQP", "U231PNNA3"}
SPEAKERS = {"user": USER, "wizard": SYSTEM}
FRAME_POINTERS = {"ref", "ref_anaphora", "read", "write", "id"}


def read(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield the dialogues, with two participants' as the test split, as in the thesis."""
    path = raw.find(ARCHIVE)
    with raw.reading(path, ARCHIVE):
        dialogues = read_json(path)
        test = {dialogue["id"] for dialogue in dialogues if dialogue["user_id"] in TEST_PARTICIPANTS}
        splits = assign_splits((dialogue["id"] for dialogue in dialogues), test)
        for dialogue in dialogues:
            yield CorpusDialogue(
                dialogue["id"], splits[dialogue["id"]], [_turn(turn) for turn in dialogue["turns"]]
            )


def _turn(turn: Record) -> CorpusTurn:
    acts = [_act(act) for act in turn["labels"]["acts"]]
    values = [(slot, value) for slot, value in values_of(acts) if slot not in ("intent", "action")]
    return CorpusTurn(SPEAKERS[turn["author"]], turn["text"], acts, values)


def _act(act: Record) -> Act:
    slots = [(arg["key"], arg.get("val")) for arg in act["args"] if arg["key"] not in FRAME_POINTERS]
    return Act(
        act["name"],
        values=tuple((slot, str(value)) for slot, value in slots if value is not None),
        bare_slots=tuple(slot for slot, value in slots if value is None),
    )


CORPUS = Corpus(
    name="frames",
    title="Frames",
    homepage="https://www.microsoft.com/en-us/research/project/frames-dataset/",
    terms="non-commercial research only; may not be passed on",
    citation="El Asri et al. Frames: A Corpus for Adding Memory to Goal-Oriented Dialogue Systems. "
    "SIGDIAL 2017.",
    published_dialogues=1_369,
    read=read,
    table=TABLE,
)
