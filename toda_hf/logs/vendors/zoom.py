"""Zoom's text files: a meeting's saved chat, and a transcript with a name and a time above each speech."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from toda_hf.logs.vendors import Export, Format, Message, Record

CHAT_LINE = re.compile(
    r"(?P<time>(?:\d{4}-\d\d-\d\d )?\d\d:\d\d:\d\d)"
    r"(?:\s+From\s+(?P<name>[^:]{1,100}?)(?:\s+[tT]o\s[^:]{1,100})?\s?:|\t(?P<tabbed>[^:\t]{1,100}):(?=\t|$))"
)
REACTION = re.compile(r'(Reacted to ["“].*["”] with|Removed an? .{1,12} reaction from) .*', re.DOTALL)
REPLY = re.compile(r'Replying to ["“].{0,200}?["”]:?[ \t]*(\n|$)', re.DOTALL)

TIME = re.compile(r"\d{1,2}:\d\d(?::\d\d)?")
HEADING = re.compile(
    rf"(?:\[(?P<tagged>.{{1,60}})\] |(?P<name>[^:]{{1,60}}?)(?:  +|\t))(?P<time>{TIME.pattern})"
)
AVATAR = "user avatar"  # the picture beside a name, as a browser copies it
MAX_NAME_WORDS, MAX_TITLE_LINES = 6, 4


@dataclass
class Speech:
    """What stands under one name and time. A file's title has neither."""

    place: str
    name: str = ""
    time: str = ""
    lines: list[str] = field(default_factory=list)


def has_chat(start: str) -> bool:
    """Return whether a text starts with a line of Zoom's chat."""
    return bool(CHAT_LINE.match(start.lstrip().partition("\n")[0].rstrip()))


def read_chat(export: Export) -> Iterator[Message]:
    """Give each message, without the words that it replies to. A reaction is no turn."""
    for speech in _chat_speeches(export.records):
        text = "\n".join(speech.lines).strip()
        words = text[quote.end() :] if (quote := REPLY.match(text)) else text
        yield _message(export, speech, words, "reaction(s)" * bool(REACTION.fullmatch(text)))


def has_transcript(start: str) -> bool:
    """Return whether a text has names and times on lines of their own, from its first lines on."""
    lines = (Record(line, "") for line in start.splitlines())
    first, *others = list(_speeches(lines)) or [Speech("")]
    is_title = len(first.lines) <= MAX_TITLE_LINES and not any(": " in line for line in first.lines)
    return bool(first.name or (is_title and len(others) > 1 and others[0].name))


def read_transcript(export: Export) -> Iterator[Message]:
    """Give a turn for each speech. Its lines are the pieces that the recogniser heard."""
    for speech in _speeches(export.records):
        yield _message(export, speech, " ".join(speech.lines))


def _chat_speeches(records: Iterable[Record]) -> Iterator[Speech]:
    speech = None
    for line, place, _ in records:
        if opening := CHAT_LINE.match(line):
            yield from [speech] if speech else []
            speech = Speech(place, (opening["name"] or opening["tabbed"]).strip(), opening["time"])
            line = line[opening.end() :]
        if speech or line.strip():
            speech = speech or Speech(place)
            speech.lines.append(line.strip())
    yield from [speech] if speech else []


def _speeches(records: Iterable[Record]) -> Iterator[Speech]:
    speech, has_avatars = None, False
    for line, place in ((record.value.strip(), record.place) for record in records if record.value.strip()):
        speech = speech or Speech(place)
        if heading := HEADING.fullmatch(line):
            name, time = heading["tagged"] or heading["name"], heading["time"]
        elif TIME.fullmatch(line) and speech.time.count(":") in (0, line.count(":")) and speech.lines:
            is_pictured = speech.lines[-2:-1] == [AVATAR]
            has_avatars = has_avatars or is_pictured
            # A bare time within a long speech has no name above it.
            is_named = is_pictured or (not (has_avatars and speech.name) and _ends_in_name(speech))
            name, time = speech.lines.pop() if is_named else speech.name, line
        else:
            speech.lines.append(line)
            continue
        speech.lines = [own for own in speech.lines if own != AVATAR]
        yield from [speech] if speech.lines else []
        speech = Speech(place, name.strip(), time)
    yield from [speech] if speech else []


def _ends_in_name(speech: Speech) -> bool:
    line, is_only_line = speech.lines[-1], bool(speech.name) and len(speech.lines) == 1
    return not (is_only_line or len(line.split()) > MAX_NAME_WORDS or re.search(r":|\w\w[.?!,]$", line))


def _message(export: Export, speech: Speech, words: str, left_out: str = "") -> Message:
    source = {"time": speech.time, "speaker": speech.name, "text": "\n".join(speech.lines).strip()}
    time = f"00:{speech.time:0>5}" if speech.time.count(":") == 1 else speech.time
    return Message(
        export.stem, speech.place, words, speaker=speech.name, time=time, left_out=left_out, source=source
    )


ZOOM_CHAT = Format("zoom-chat", "a Zoom chat", read_chat, has_text=has_chat)
ZOOM_TRANSCRIPT = Format(
    "zoom-transcript", "a meeting's transcript", read_transcript, has_text=has_transcript
)
