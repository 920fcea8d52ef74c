"""Corpora whose slots have descriptions: the configs that end in `-slots`."""

from collections.abc import Callable, Iterator

from toda_hf.corpora import m2m, multiwoz, sgd
from toda_hf.corpora.corpus import SLOTS, Corpus, CorpusDialogue, Publisher
from toda_hf.corpora.raw import RawData
from toda_hf.corpora.slots.spans import read_multidogo, read_nlupp
from toda_hf.corpora.slots.star import read_star
from toda_hf.corpora.slots.tracked import read_m2m, read_multiwoz, read_sgd
from toda_hf.corpora.slots.written_files import read_written
from toda_hf.corpora.support.publishers import MULTIDOGO, NLUPP, STAR

Reader = Callable[[RawData], Iterator[CorpusDialogue]]


def _corpus(name: str, credit: Corpus | Publisher, read: Reader, dialogues: int, also: str = "") -> Corpus:
    return Corpus(
        name=f"{name}-{SLOTS}",
        title=f"{credit.title} slots",
        homepage=credit.homepage,
        terms=credit.terms,
        citation=f"{credit.citation} {also}".strip(),
        published_dialogues=dialogues,
        read=read,
        table=None,
        may_be_passed_on=isinstance(credit, Publisher) or credit.may_be_passed_on,
        holds=(SLOTS,),
        groups=(SLOTS,),
    )


SGD_X = (
    "Lee et al. SGD-X: A Benchmark for Robust Generalization in Schema-Guided Dialogue Systems. AAAI 2022."
)
MULTIWOZ_22 = "Zang et al. MultiWOZ 2.2. NLP4ConvAI 2020."

CORPORA = (
    _corpus("sgd", sgd.CORPUS, read_sgd, sgd.CORPUS.published_dialogues, SGD_X),
    _corpus("m2m", m2m.CORPUS, read_m2m, m2m.CORPUS.published_dialogues),
    _corpus("multiwoz21", multiwoz.CORPUS, read_multiwoz, multiwoz.CORPUS.published_dialogues, MULTIWOZ_22),
    # These two count the dialogues that are kept of a whole copy.
    _corpus("star", STAR, read_star, 2_198),
    _corpus("multidogo", MULTIDOGO, read_multidogo, 10_709),
    _corpus("nlupp", NLUPP, read_nlupp, 3_080),
    Corpus(
        name=f"support-{SLOTS}",
        title="Support slots",
        homepage="",
        terms="Apache-2.0; model-written and model-labelled",
        citation="",
        published_dialogues=0,
        read=lambda raw: read_written(),
        table=None,
        may_be_passed_on=True,
        holds=(SLOTS,),
        groups=(SLOTS,),
    ),
)
