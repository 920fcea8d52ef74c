"""SwDA and MapTask: talk between peers, one act for each turn, in Nathan Duran's line format and splits."""

from collections.abc import Iterator
from functools import partial

from toda_hf.corpora.alignment import Act, CorpusTurn
from toda_hf.corpora.corpus import Corpus, CorpusDialogue
from toda_hf.corpora.raw import Download, RawData

SPEAKERS = {"A": "A", "B": "B", "g": "A", "f": "B"}  # MapTask's giver and follower


def read(raw: RawData, archive: Download) -> Iterator[CorpusDialogue]:
    """Yield the conversations of one archive, in the splits that it lists."""
    # The lists decide: MapTask's folders hold stray files of other splits.
    for name, split in (("train", "train"), ("val", "validation"), ("test", "test")):
        listing = raw.find(archive, f"metadata/{name}_split.txt")
        for id_ in listing.read_text(encoding="utf-8-sig").split():
            path = listing.parents[1] / name / f"{id_}.txt"
            with raw.reading(path, archive):
                lines = path.read_text(encoding="utf-8-sig").splitlines()
                yield CorpusDialogue(id_, split, [_turn(line) for line in lines if line])


def _turn(line: str) -> CorpusTurn:
    speaker, text, act = line.split("|")
    if not act:
        raise ValueError("a line ends before its act")
    return CorpusTurn(SPEAKERS[speaker], text, [Act(act)])


def _archive(folder: str, repository: str, commit: str) -> Download:
    return Download(folder, f"{repository}/archive/{commit}.zip", "metadata/train_split.txt")


SWDA_REPOSITORY = "https://github.com/NathanDuran/Switchboard-Corpus"
MAPTASK_REPOSITORY = "https://github.com/NathanDuran/Maptask-Corpus"

SWDA = Corpus(
    name="swda",
    title="SwDA",
    homepage=SWDA_REPOSITORY,
    terms="the transcripts may not be passed on",
    citation="Jurafsky, Shriberg and Biasca. Switchboard SWBD-DAMSL Shallow-Discourse-Function Annotation "
    "Coders Manual. University of Colorado, 1997.",
    published_dialogues=1_155,
    read=partial(read, archive=_archive("swda", SWDA_REPOSITORY, "2aec5da98f15808d578c83328b871907b9d31f05")),
    table=None,
)
MAPTASK = Corpus(
    name="maptask",
    title="MapTask",
    homepage=MAPTASK_REPOSITORY,
    terms="CC BY-NC-SA 2.5",
    may_be_passed_on=True,
    citation="Anderson et al. The HCRC Map Task Corpus. Language and Speech 34(4), 1991.",
    published_dialogues=128,
    read=partial(
        read, archive=_archive("maptask", MAPTASK_REPOSITORY, "7478ba45d1014090bef9fc8bb55705ec26e95ca3")
    ),
    table=None,
)
