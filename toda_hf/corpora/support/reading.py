"""Joins the publishers' text with our labels, or with their own labels mapped to ours."""

import logging
from collections.abc import Iterator

from toda_hf.corpora.alignment import CorpusTurn
from toda_hf.corpora.corpus import CorpusDialogue, Publisher
from toda_hf.corpora.raw import RawData, UnavailableError
from toda_hf.corpora.support import mappings, publishers
from toda_hf.corpora.support.files import conversation, read_labellings, read_written
from toda_hf.corpora.support.publishers import Utterance
from toda_hf.data.errors import TodaError

logger = logging.getLogger(__name__)

LABELLED = (publishers.TWITTER, publishers.STAR, publishers.FLODIAL, publishers.BCONTRAST, publishers.TAU2)
MAPPERS: dict[Publisher, mappings.Mapper] = {
    publishers.STAR: mappings.map_star,
    publishers.MULTIDOGO: mappings.map_multidogo,
    publishers.NLUPP: mappings.map_nlupp,
}


def read_support(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield the written conversations, and then the labelled ones whose text can be had."""
    yield from read_written()
    for publisher in LABELLED:
        try:
            yield from _join(raw, publisher)
        except UnavailableError as error:
            logger.warning("Leaving %s out of support. %s", publisher.title, error)


def read_mapped(raw: RawData) -> Iterator[CorpusDialogue]:
    """Yield the conversations with mapped labels that can be had, but none that `support` has."""
    for publisher, mapper in MAPPERS.items():
        labelled = read_labellings(publisher.name)
        try:
            for id_, said in _read_text(raw, publisher):
                if said and id_ not in labelled:
                    yield conversation(publisher.name, id_, [_mapped_turn(turn, mapper) for turn in said])
        except UnavailableError as error:
            logger.warning("Leaving %s out of support-mapped. %s", publisher.title, error)
    if not raw.used:
        raise UnavailableError("None of its sources could be had.")


def _join(raw: RawData, publisher: Publisher) -> Iterator[CorpusDialogue]:
    labellings = read_labellings(publisher.name)
    missing = set(labellings)
    place = raw.root / publisher.name
    for id_, said in _read_text(raw, publisher):
        if (labelling := labellings.get(id_)) is None:
            continue
        if [turn.speaker for turn in said] != [speaker for speaker, _ in labelling.turns]:
            raise TodaError(
                f"Conversation {id_} of {publisher.title} has other turns than those that were labelled, so "
                f"{place} is another version of it. Replace that folder, or remove it."
            )
        missing.discard(id_)
        turns = [
            CorpusTurn(turn.speaker, turn.text.strip(), None, labels=labels)
            for turn, (_, labels) in zip(said, labelling.turns, strict=True)
        ]
        yield conversation(publisher.name, id_, turns, labelling.outcome)
    if missing:
        logger.warning("%s lacks %d of the %d labelled conversations.", place, len(missing), len(labellings))


def _read_text(raw: RawData, publisher: Publisher) -> publishers.Conversations:
    download = publisher.download
    if publisher.no_download and not raw.has(download):
        raise UnavailableError(
            f"{raw.root / download.folder} has no {download.holds}. {publisher.no_download}"
        )
    for path in raw.find_all(download):
        with raw.reading(path, download):
            yield from publishers.READERS[publisher](path)


def _mapped_turn(turn: Utterance, mapper: mappings.Mapper) -> CorpusTurn:
    yes, no = mappings.Verdict() if turn.original is None else mapper(turn.original)
    labels = sorted(yes) if yes or no else None
    return CorpusTurn(turn.speaker, turn.text.strip(), None, labels=labels, judged=yes | no)
