"""DSTC 2 and 3, as one corpus: spoken calls to a restaurant information line."""

from collections.abc import Iterator
from pathlib import Path

from toda_hf.corpora.alignment import Act, CorpusTurn, Row, Table, values_of
from toda_hf.corpora.corpus import Corpus, CorpusDialogue
from toda_hf.corpora.raw import Download, RawData, Record, read_json
from toda_hf.data.labels import SYSTEM, USER

# Table 4.2 of the thesis, with its note on DSTC 3.
TABLE = Table(
    [
        Row("inform", "inform"),
        Row("request", "request"),
        Row("user-negate", "negate"),
        Row("sys-negate", "negate"),
        Row("user-hi", "hello"),
        Row("sys-hi", "welcomemsg"),
        Row("reqalts", "reqalts reqmore"),
        Row("repeat", "repeat"),
        Row("restart", "restart"),
        Row("affirm", "affirm"),
        Row("sys-impl-confirm", "impl-conf"),
        Row("sys-expl-confirm", "expl-conf confirm-domain"),
        Row("user-confirm", "confirm"),
        Row("sys-notify-failure", "canthelp canthelp.exception canthelp.missing_slot_value"),
        Row("sys-offer", "offer select"),
        Row("thank_you", "thankyou"),
        Row("bye", "bye"),
        Row("ack", "ack"),
        Row("deny", "deny"),
    ],
    no_universal_label="canthear help null silence",
)

RELEASE = "https://github.com/matthen/dstc/releases/download/v1"
DSTC2_TRAINDEV = Download("dstc", f"{RELEASE}/dstc2_traindev.tar.gz", "dstc2_train.flist")
DSTC2_TEST = Download("dstc", f"{RELEASE}/dstc2_test.tar.gz", "dstc2_test.flist")
DSTC3_TEST = Download("dstc", f"{RELEASE}/dstc3_test.tar.gz", "dstc3_test.flist")
DSTC3_SEED = Download("dstc", f"{RELEASE}/dstc3_seed.tar.gz", "dstc3_seed.flist")


def read(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield the calls of DSTC 2 in its own splits, and those of DSTC 3 for training."""
    # The thesis tests on DSTC 2 alone, so all of DSTC 3 is for training.
    call_lists = [
        (DSTC2_TRAINDEV, "dstc2_train.flist", "train"),
        (DSTC2_TRAINDEV, "dstc2_dev.flist", "validation"),
        (DSTC2_TEST, "dstc2_test.flist", "test"),
        (DSTC3_TEST, "dstc3_test.flist", "train"),
    ]
    # A copy that lacks only the 11 seed calls is still worth building.
    if raw.has(DSTC3_SEED) or not raw.has(DSTC3_TEST):
        call_lists.append((DSTC3_SEED, "dstc3_seed.flist", "train"))
    for download, name, split in call_lists:
        call_list = raw.find(download, name)
        for call in call_list.read_text(encoding="utf-8").split():
            folder = call_list.parents[2] / "data" / call
            with raw.reading(folder, download):
                yield CorpusDialogue(f"{name[4]}-{folder.name}", split, list(_turns(folder)))


def _turns(call: Path) -> Iterator[CorpusTurn]:
    log, label = read_json(call / "log.json"), read_json(call / "label.json")
    for system, user in zip(log["turns"], label["turns"], strict=True):
        output = system["output"]
        acts = [_act(act) for act in output["dialog-acts"]] if "dialog-acts" in output else None
        yield CorpusTurn(SYSTEM, output["transcript"], acts, values_of(acts))
        acts = [_act(act) for act in user["semantics"]["json"]]
        yield CorpusTurn(USER, user["transcription"], acts, values_of(acts))


def _act(act: Record) -> Act:
    # A requested slot is written ["slot", "phone"], which is no value.
    return Act(act["act"], tuple((slot, str(value)) for slot, value in act["slots"] if slot != "slot"))


CORPUS = Corpus(
    name="dstc",
    title="DSTC 2 and 3",
    homepage="https://github.com/matthen/dstc",
    terms="GPL-3.0 (the licence of the publisher's repository)",
    may_be_passed_on=True,
    citation="Henderson, Thomson and Williams. The Second Dialog State Tracking Challenge. SIGDIAL 2014; "
    "The Third Dialog State Tracking Challenge. SLT 2014.",
    published_dialogues=5_510,
    read=read,
    table=TABLE,
)
