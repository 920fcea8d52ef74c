"""The six DialoGLUE corpora beside MultiWOZ: lone utterances, of which only the training text is read."""

import csv
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path

from toda_hf.corpora.alignment import CorpusTurn
from toda_hf.corpora.corpus import TEXT, Corpus, CorpusDialogue
from toda_hf.corpora.raw import Download, RawData, read_json
from toda_hf.data.labels import USER

Texts = Callable[[Path], Iterable[str]]


def _read(raw: RawData, download: Download, texts: Texts) -> Iterator[CorpusDialogue]:
    for number, path in enumerate(raw.find_all(download)):
        with raw.reading(path, download):
            for line, text in enumerate(texts(path)):
                yield CorpusDialogue(f"{number}-{line}", "train", [CorpusTurn(USER, text.strip(), None)])


def _column(path: Path, name: str, delimiter: str) -> list[str]:
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [row[name] for row in csv.DictReader(file, delimiter=delimiter)]


def _user_inputs(path: Path) -> list[str]:
    return [example["userInput"].get("text", "") for example in read_json(path)]


def _clinc(path: Path) -> list[str]:
    return [text for text, _ in read_json(path)["train"]]


def _top(path: Path) -> list[str]:
    rows = (line.split("\t") for line in path.read_text(encoding="utf-8-sig").splitlines() if line)
    return [text for text, _, _ in rows]


def _corpus(
    title: str, homepage: str, download: Download, texts: Texts, size: int, terms: str, citation: str
) -> Corpus:
    return Corpus(
        name=download.folder,
        title=title,
        homepage=homepage,
        terms=terms,
        may_be_passed_on=True,
        citation=citation,
        published_dialogues=size,
        read=partial(_read, download=download, texts=texts),
        table=None,
        holds=(TEXT,),
        groups=("dialoglue",),
    )


POLYAI = "https://github.com/PolyAI-LDN/task-specific-datasets"
POLYAI_FILES = f"{POLYAI}/raw/57ec275d8078af65b7731c2a98be812d844a6d6b"
POLYAI_ARCHIVE = f"{POLYAI}/archive/57ec275d8078af65b7731c2a98be812d844a6d6b.zip"
CLINC = "https://github.com/clinc/oos-eval"
HWU = "https://github.com/xliuhw/NLU-Evaluation-Data"
TOP = "http://fb.me/semanticparsingdialog"
SPAN_CONVERT = (
    "Coope et al. Span-ConveRT: Few-shot Span Extraction for Dialog with Pretrained Conversational "
    "Representations. ACL 2020."
)

CORPORA = (
    _corpus(
        "BANKING77",
        POLYAI,
        Download("banking77", f"{POLYAI_FILES}/banking_data/train.csv", "train.csv"),
        partial(_column, name="text", delimiter=","),
        10_003,
        "CC BY 4.0",
        "Casanueva et al. Efficient Intent Detection with Dual Sentence Encoders. NLP4ConvAI 2020.",
    ),
    _corpus(
        "CLINC150",
        CLINC,
        Download(
            "clinc150",
            f"{CLINC}/raw/828f8093932c8fe6ca7936c3d2e52903b1c523de/data/data_full.json",
            "data_full.json",
        ),
        _clinc,
        15_000,
        "CC BY 3.0",
        "Larson et al. An Evaluation Dataset for Intent Classification and Out-of-Scope Prediction. "
        "EMNLP 2019.",
    ),
    _corpus(
        "HWU64",
        HWU,
        Download(
            "hwu64",
            f"{HWU}/archive/f6071b496b17d71e6eb43f543af0707f4ff30557.zip",
            "KFold_1/trainset/*.csv",
        ),
        partial(_column, name="answer_from_anno", delimiter=";"),
        9_960,
        "CC BY 4.0",
        "Liu et al. Benchmarking Natural Language Understanding Services for Building Conversational "
        "Agents. IWSDS 2019.",
    ),
    _corpus(
        "RESTAURANT8K",
        POLYAI,
        Download("restaurant8k", f"{POLYAI_FILES}/span_extraction/restaurant8k/train_0.json", "train_0.json"),
        _user_inputs,
        8_198,
        "CC BY 4.0",
        SPAN_CONVERT,
    ),
    _corpus(
        "DSTC8 spans",
        POLYAI,
        Download("dstc8_span", POLYAI_ARCHIVE, "*_1/train_0.json"),
        _user_inputs,
        5_569,
        "CC BY 4.0; cut from SGD, which is CC BY-SA 4.0",
        SPAN_CONVERT,
    ),
    _corpus(
        "TOP",
        TOP,
        Download("top", TOP, "train.tsv"),
        _top,
        31_279,
        "CC BY-SA",
        "Gupta et al. Semantic Parsing for Task Oriented Dialog using Hierarchical Representations. "
        "EMNLP 2018.",
    ),
)
