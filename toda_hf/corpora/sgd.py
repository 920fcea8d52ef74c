"""The Schema-Guided Dialogue corpus: simulated dialogues in 20 domains, paraphrased by crowd workers."""

from collections.abc import Iterator

from toda_hf.corpora.alignment import Act, CorpusTurn, Row, Table
from toda_hf.corpora.corpus import Corpus, CorpusDialogue
from toda_hf.corpora.raw import Download, RawData, Record, read_json
from toda_hf.data.labels import SYSTEM, USER

# Table 4.7 of the thesis.
TABLE = Table(
    [
        Row("inform", "INFORM INFORM_INTENT"),
        Row("request", "REQUEST"),
        Row("user-negate", "NEGATE NEGATE_INTENT"),
        Row("reqalts", "REQUEST_ALTS REQ_MORE"),
        Row("affirm", "AFFIRM AFFIRM_INTENT"),
        Row("sys-expl-confirm", "CONFIRM OFFER_INTENT"),
        Row("sys-notify-failure", "NOTIFY_FAILURE"),
        Row("sys-notify-success", "NOTIFY_SUCCESS"),
        Row("sys-offer", "OFFER"),
        Row("thank_you", "THANK_YOU"),
        Row("bye", "GOODBYE"),
        Row("ack", "SELECT"),
    ],
    no_universal_label="INFORM_COUNT",
)

REPOSITORY = "https://github.com/google-research-datasets/dstc8-schema-guided-dialogue"
ARCHIVE = Download(
    "sgd", f"{REPOSITORY}/archive/e852981ae34990f4358979625854259302feaa78.zip", "dialogues_*.json"
)
SPEAKERS = {"USER": USER, "SYSTEM": SYSTEM}


def read(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield the dialogues in the publisher's splits."""
    for folder, split in (("train", "train"), ("dev", "validation"), ("test", "test")):
        for path in raw.find_all(ARCHIVE, f"{folder}/dialogues_*.json"):
            with raw.reading(path, ARCHIVE):
                for dialogue in read_json(path):
                    turns = [_turn(turn) for turn in dialogue["turns"]]
                    yield CorpusDialogue(f"{folder}-{dialogue['dialogue_id']}", split, turns)


def _turn(turn: Record) -> CorpusTurn:
    actions = [action for frame in turn["frames"] for action in frame["actions"]]
    values = [
        (action["slot"], value)
        for action in actions
        if action["slot"] not in ("intent", "count")  # arguments of acts, not slots of a service
        for value in action["values"]
    ]
    return CorpusTurn(
        SPEAKERS[turn["speaker"]], turn["utterance"], [Act(action["act"]) for action in actions], values
    )


CORPUS = Corpus(
    name="sgd",
    title="SGD",
    homepage=REPOSITORY,
    terms="CC BY-SA 4.0",
    may_be_passed_on=True,
    citation="Rastogi et al. Towards Scalable Multi-Domain Conversational Agents: "
    "The Schema-Guided Dialogue Dataset. AAAI 2020.",
    published_dialogues=22_825,
    read=read,
    table=TABLE,
)
