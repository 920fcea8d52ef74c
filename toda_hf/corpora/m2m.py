"""M2M (sim-M and sim-R): simulated film and restaurant bookings, paraphrased by crowd workers."""

from collections.abc import Callable, Iterator

from toda_hf.corpora.alignment import Act, CorpusTurn, Row, Table
from toda_hf.corpora.corpus import Corpus, CorpusDialogue
from toda_hf.corpora.raw import Download, RawData, Record, read_json
from toda_hf.data.labels import SYSTEM, USER


def has_spans(act: Act, turn: CorpusTurn) -> bool:
    """Return whether the turn has a value, the thesis's `x=y`. M2M marks those as spans, not in acts."""
    return bool(turn.values)


# Table 4.2 of the thesis.
TABLE = Table(
    [
        Row("inform", "INFORM"),
        Row("request", "REQUEST"),
        Row("user-negate", "NEGATE"),
        Row("sys-negate", "NEGATE"),
        Row("user-hi", "GREETING"),
        Row("user-hi inform", "GREETING", when=has_spans),
        Row("reqalts", "REQUEST_ALTS"),
        Row("repeat", "CANT_UNDERSTAND"),
        Row("affirm", "AFFIRM"),
        Row("affirm inform", "AFFIRM", when=has_spans),
        Row("sys-expl-confirm", "CONFIRM"),
        Row("sys-notify-failure", "NOTIFY_FAILURE"),
        Row("sys-notify-success", "NOTIFY_SUCCESS"),
        Row("sys-offer", "OFFER SELECT"),
        Row("thank_you", "THANK_YOU"),
        Row("bye", "GOOD_BYE"),  # the printed table leaves this cell empty
    ],
    no_universal_label="OTHER",
)

REPOSITORY = "https://github.com/google-research-datasets/simulated-dialogue"
ARCHIVE = Download(
    "m2m", f"{REPOSITORY}/archive/9c5752ffa60d00c58efe52ce2ec6a29f2c2bb47b.zip", "sim-[MR]/*.json"
)


def read(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield the dialogues of sim-M and sim-R, in the publisher's splits."""
    for domain in ("sim-M", "sim-R"):
        yield from read_domain(raw, domain, read_turn)


def read_domain(
    raw: RawData, domain: str, turn: Callable[[str, Record], CorpusTurn]
) -> Iterator[CorpusDialogue]:
    """Yield one domain's dialogues, where `turn` makes a speaker's turn of an exchange."""
    for name, split in (("train", "train"), ("dev", "validation"), ("test", "test")):
        path = raw.find(ARCHIVE, f"{domain}/{name}.json")
        with raw.reading(path, ARCHIVE):
            for dialogue in read_json(path):
                turns = [
                    turn(speaker, exchange)
                    for exchange in dialogue["turns"]
                    for speaker in (SYSTEM, USER)
                    if f"{speaker}_utterance" in exchange
                ]
                yield CorpusDialogue(f"{name}-{dialogue['dialogue_id']}", split, turns)


def read_turn(speaker: str, exchange: Record) -> CorpusTurn:
    """Return one speaker's half of an exchange, with its acts and the values of its spans."""
    utterance = exchange[f"{speaker}_utterance"]
    values = [
        (span["slot"], " ".join(utterance["tokens"][span["start"] : span["exclusive_end"]]))
        for span in utterance["slots"]
    ]
    return CorpusTurn(
        speaker, utterance["text"], [Act(act["type"]) for act in exchange[f"{speaker}_acts"]], values
    )


CORPUS = Corpus(
    name="m2m",
    title="M2M",
    homepage=REPOSITORY,
    terms="no licence stated",
    citation="Shah et al. Building a Conversational Agent Overnight with Dialogue Self-Play. "
    "arXiv:1801.04871, 2018.",
    published_dialogues=3_008,
    read=read,
    table=TABLE,
)
