"""Makes turns of the timed words that speech recognisers give."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from itertools import groupby
from typing import NamedTuple

from toda_hf.logs.named.export import Export
from toda_hf.logs.named.message import Message

PAUSE_SECONDS = 0.4  # after a shorter one, what the other side says meanwhile is no interruption
SENTENCE_ENDS = (".", "?", "!", "\u3002", "\uff1f", "\uff01")


class Word(NamedTuple):
    """A word, or a longer piece of speech, with its start and end in seconds."""

    text: str
    speaker: str
    start: float
    end: float
    channel: str = ""


def turns_of(
    export: Export, recording: str, place: str, words: Iterable[Word], setting: str
) -> Iterator[Message]:
    """Give a turn for each stretch in which one speaker talks. People who talk at once keep whole phrases.

    Args:
        setting: How to ask the recogniser to tell speakers apart, for the error if it has not.
    """
    phrases = sorted(_phrases(words), key=lambda phrase: phrase[0].start)
    if phrases and not any(phrase[0].speaker for phrase in phrases):
        raise export.refusal(
            place, f"the transcript does not tell its speakers apart. Transcribe it with {setting}."
        )
    for speaker, own in groupby(phrases, lambda phrase: phrase[0].speaker):
        said = [word for phrase in own for word in phrase]
        start = timedelta(seconds=said[0].start)
        at = f"{place}, second {said[0].start:g}".lstrip(", ")
        yield Message(recording, at, " ".join(word.text for word in said), speaker=speaker, time=start)
    if not phrases:
        yield Message(recording, place, left_out="recording(s) with no speech")


def warn_of_numbering(export: Export) -> None:
    """Tell the user that one flag may not suit every recording in a file."""
    export.warn(
        "each recording numbers its speakers afresh, so one number may be different sides in two of them."
    )


def _phrases(words: Iterable[Word]) -> list[list[Word]]:
    phrases: list[list[Word]] = []
    latest: dict[str, list[Word]] = {}  # by channel
    for word in words:
        last = latest[word.channel][-1] if word.channel in latest else None
        goes_on = last and last.speaker == word.speaker and word.start - last.end < PAUSE_SECONDS
        if not (last and goes_on) or last.text.endswith(SENTENCE_ENDS):
            phrases.append([])
            latest[word.channel] = phrases[-1]
        latest[word.channel].append(word)
    return phrases
