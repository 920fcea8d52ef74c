"""BConTrasT's conversations in English and German, from which a teacher of English teaches German too."""

from collections.abc import Iterator

from toda_hf.corpora.alignment import CorpusTurn
from toda_hf.corpora.corpus import TRANSLATIONS, Corpus, CorpusDialogue, stable_split
from toda_hf.corpora.raw import RawData, read_json
from toda_hf.corpora.support.publishers import BCONTRAST
from toda_hf.data.labels import SYSTEM, USER

# Each side's speaker, and the keys of its English and its German.
SIDES = {"customer": (USER, "target", "source"), "agent": (SYSTEM, "source", "target")}


def read(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield each conversation in the split that `support` has it in."""
    for path in raw.find_all(BCONTRAST.download):
        with raw.reading(path, BCONTRAST.download):
            for id_, said in read_json(path).items():
                yield CorpusDialogue(id_, stable_split(f"{BCONTRAST.name}-{id_}"), list(map(_turn, said)))


def _turn(said: dict[str, str]) -> CorpusTurn:
    speaker, english, german = SIDES[said["speaker"]]
    return CorpusTurn(speaker, said[english].strip(), None, translation=said[german].strip())


CORPUS = Corpus(
    name=BCONTRAST.name,
    title=BCONTRAST.title,
    homepage=BCONTRAST.homepage,
    terms=BCONTRAST.terms,
    citation=BCONTRAST.citation,
    published_dialogues=550,
    read=read,
    table=None,
    may_be_passed_on=True,
    holds=(TRANSLATIONS,),
)
