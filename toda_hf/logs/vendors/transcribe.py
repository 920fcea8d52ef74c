"""Amazon Transcribe's batch transcripts, with speakers or channels told apart."""

from collections.abc import Iterator
from dataclasses import replace

from toda_hf.data.dialogue import Row
from toda_hf.data.text import name_of
from toda_hf.logs.named.cells import scalars_of
from toda_hf.logs.named.envelopes import find, holding
from toda_hf.logs.named.words import Word, turns_of, warn_of_numbering
from toda_hf.logs.vendors import Export, Format, Message, each, pick

SETTING = "ShowSpeakerLabels or ChannelIdentification"
PIECES = ("results.items", "results.audio_segments", "results.channel_labels", "results.speaker_labels")


def _is_job(node: Row) -> bool:
    return isinstance(pick(node, "results.transcripts"), list) and (
        pick(node, *PIECES) is not None or "jobName" in node
    )


def read(export: Export) -> Iterator[Message]:
    """Give each job's turns. Its one `transcript` runs all speakers together, so they come from its words."""
    for found in find(export, _is_job, "job"):
        results = found.value["results"]
        words = list(_words(results)) or list(_segments(results))
        words = words or [Word(text, "", 0, 0) for text in each(results, "transcripts.transcript") if text]
        if found.number > 1 and "channel_labels" not in results:
            warn_of_numbering(export)
        job = name_of(found.value.get("jobName")) or str(found.number)
        for turn in turns_of(export, job, found.place, words, SETTING):
            yield replace(turn, fields=scalars_of(found.value))


def _words(results: Row) -> Iterator[Word]:
    # Older jobs give each word's speaker only in `speaker_labels`.
    speakers = {
        float(item["start_time"]): item["speaker_label"]
        for item in each(results, "speaker_labels.segments.items")
    }
    segments = list(each(results, "speaker_labels.segments"))
    for channel in list(each(results, "channel_labels.channels")) or [results]:
        words: list[Word] = []
        for item in each(channel, "items"):
            text = item["alternatives"][0]["content"]
            if item.get("type") == "punctuation":
                words[-1:] = [word._replace(text=word.text + text) for word in words[-1:]]
                continue
            start, line = (
                float(item["start_time"]),
                name_of(channel.get("channel_label") or item.get("channel_label")),
            )
            around = (own["speaker_label"] for own in segments if float(own["end_time"]) > start)
            speaker = item.get("speaker_label") or speakers.get(start) or next(around, line)
            words.append(Word(text, speaker, start, float(item["end_time"]), line))
        yield from words


def _segments(results: Row) -> Iterator[Word]:
    for segment in each(results, "audio_segments"):
        speaker = name_of(pick(segment, "speaker_label", "channel_label"))
        yield Word(
            segment["transcript"], speaker, float(segment["start_time"]), float(segment["end_time"]), speaker
        )


TRANSCRIBE = Format("amazon-transcribe", "Amazon Transcribe's transcript", read, holding(_is_job))
