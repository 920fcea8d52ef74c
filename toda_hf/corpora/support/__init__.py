"""Support conversations with acts, signals and outcomes: the configs `support` and `support-mapped`."""

from toda_hf.corpora.corpus import MAPPED, SUPPORT, Corpus
from toda_hf.corpora.support import publishers
from toda_hf.corpora.support.files import read_labellings
from toda_hf.corpora.support.reading import LABELLED, read_mapped, read_support

_LABELLED = {publisher: len(read_labellings(publisher.name)) for publisher in LABELLED}
_MAPPED = {
    publishers.STAR: 6_205 - _LABELLED[publishers.STAR],
    publishers.MULTIDOGO: 14_215,
    publishers.NLUPP: 3_080,
}

CORPORA = (
    Corpus(
        name=SUPPORT,
        title="Support",
        homepage="",
        terms="Apache-2.0 for the model-written text and the model's labels; "
        + "; ".join(f"{publisher.title}: {publisher.terms}" for publisher in _LABELLED),
        citation=" ".join(publisher.citation for publisher in _LABELLED),
        published_dialogues=0,
        read=read_support,
        table=None,
        may_be_passed_on=True,
        holds=(SUPPORT,),
        publishers=_LABELLED,
    ),
    Corpus(
        name=MAPPED,
        title="Support, mapped",
        homepage="",
        terms="; ".join(f"{publisher.title}: {publisher.terms}" for publisher in _MAPPED),
        citation=" ".join(publisher.citation for publisher in _MAPPED),
        published_dialogues=0,
        read=read_mapped,
        table=None,
        may_be_passed_on=True,
        holds=(MAPPED,),
        groups=(SUPPORT,),
        publishers=_MAPPED,
    ),
)
