"""Deepgram's transcripts, whole or streamed, with speakers or channels told apart."""

from collections.abc import Iterator
from dataclasses import replace
from datetime import timedelta

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.named.envelopes import find, holding
from toda_hf.logs.named.words import Word, turns_of, warn_of_numbering
from toda_hf.logs.replay import Replay
from toda_hf.logs.vendors import Export, Format, Message, Record, each, pick

SETTING = "diarize=true or multichannel=true"


def _is_streamed(node: Row) -> bool:
    return isinstance(pick(node, "channel.alternatives"), list)


def _is_response(node: Row) -> bool:
    is_uttered = isinstance(pick(node, "results.utterances"), list) and pick(node, "metadata.request_id")
    return bool(is_uttered) or any(each(node, "results.channels.alternatives")) or _is_streamed(node)


def read(export: Export) -> Iterator[Message]:
    """Give each recording's turns: its utterances if it has any, and otherwise its words by speaker."""
    responses = Replay(lambda: _responses(export))
    recordings = replace(export, records=list(responses) if isinstance(export.records, list) else responses)
    for number, (recording, records) in enumerate(recordings.grouped(lambda record: record.value[0])):
        place, first = records[0].place, records[0].value[1]
        utterances = list(each(first, "results.utterances"))
        words = [_word(own, own.get("channel", 0)) for own in utterances]
        words = _named(words or [word for record in records for word in _words(record.value[1])])
        if number and len({word.channel for word in words}) == 1:
            warn_of_numbering(export)
        if not (utterances and words[0].speaker):
            yield from turns_of(export, recording, place, words, SETTING)
            continue
        for word, utterance in sorted(zip(words, utterances, strict=True), key=lambda pair: pair[0].start):
            at, start = f"{place}, second {word.start:g}", timedelta(seconds=word.start)
            yield Message(recording, at, word.text, speaker=word.speaker, time=start, source=utterance)


def _responses(export: Export) -> Iterator[Record]:
    """Give each response with its recording's id. A stream's final results replace its interim ones."""
    for found in find(export, _is_response, "response"):
        unnamed = found.group if _is_streamed(found.value) else str(found.number)
        if found.value.get("is_final") is not False:
            yield Record(
                (name_of(pick(found.value, "metadata.request_id")) or unnamed, found.value), found.place
            )


def _words(response: Row) -> Iterator[Word]:
    if _is_streamed(response):
        channels = [(next(each(response, "channel_index"), 0), response["channel"])]
    else:
        channels = list(enumerate(each(response, "results.channels")))
    for number, channel in channels:
        best: Row = next(each(channel, "alternatives"), {})
        pieces = best.get("words") or list(each(best, "paragraphs.paragraphs")) or [best]
        yield from (word for piece in pieces if (word := _word(piece, number)).text)


def _word(piece: Row, channel: int) -> Word:
    text = name_of(pick(piece, "punctuated_word", "word", "transcript")) or " ".join(
        each(piece, "sentences.text")
    )
    return Word(text, name_of(piece.get("speaker")), piece.get("start", 0), piece.get("end", 0), str(channel))


def _named(words: list[Word]) -> list[Word]:
    """Name speakers by their channels, if there are several. Each channel numbers its own speakers from 0."""
    voices, channels = {(word.channel, word.speaker) for word in words}, {word.channel for word in words}
    if len(channels) < 2:
        return words
    is_shared = len(voices) > len(channels)
    return [
        word._replace(speaker=f"{word.channel}-{word.speaker}" if is_shared else word.channel)
        for word in words
    ]


DEEPGRAM = Format("deepgram", "Deepgram's transcript", read, holding(_is_response))
