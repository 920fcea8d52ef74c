"""Captions in WebVTT or SRT that say who speaks, as Zoom, Teams and speech recognisers write them."""

import html
import re
from collections.abc import Iterator
from datetime import timedelta
from itertools import zip_longest
from typing import NamedTuple

import webvtt

from toda_hf.data.names import usual_role
from toda_hf.logs.vendors import Export, Format, Message

TIMING = re.compile(r"\s*\d[\d:.,]*\s*-->")
START = re.compile(r"\s*(WEBVTT\b|(\S.*\n\s*){0,4}?\d+:\d[\d:.,]* *--> *\d+:\d)")
TIME = re.compile(r"(\d+(?::\d+){1,2})(?:[.,](\d{1,3})\d*)?")
VOICE = re.compile(r"<v(?:\.[^\s>]+)?\s+([^<>]+)>")
NEW_SPEAKER = re.compile(r"(>>|&gt;&gt;|-(?!\d))\s*")
POSITION = re.compile(r"\{\\[^{}]{0,40}\}")  # as SRT players understand it
LABEL = re.compile(
    r"\[(?P<tagged>[^\[\]]{1,60})\]:|\[(?P<numbered>(?i:speaker|spk|channel)[ _]?\w+)\]"
    r"|(?P<named>[^:?!]{1,60}?)\s?(?::(?:\s|$)|\uff1a)"
)
BRACKETED = re.compile(r"[\[(]([^\[\]()]{1,60})[\])]")  # a sound, as in [Music]
PAUSE = timedelta(seconds=10)  # after a longer one, the same speaker begins a new turn


class Piece(NamedTuple):
    """What one speaker says in one cue. The speaker is None where the cue does not say."""

    speaker: str | None
    text: str
    cue: webvtt.Caption
    place: str


def has_text(start: str) -> bool:
    """Return whether a text starts as captions do."""
    return bool(START.match(start))


def read(export: Export) -> Iterator[Message]:
    """Give a turn for each stretch of cues in which one speaker talks. A recording is one conversation."""
    cues = _cues(export)
    if voices := {name.strip() for cue, _ in cues for name in VOICE.findall(cue.raw_text)}:
        pieces = [piece for cue, place in cues for piece in _by_voice(cue, place, voices)]
    else:
        names = {_label(_lines(cue)[0])[0] for cue, _ in cues if _lines(cue)}
        pieces = [piece for cue, place in cues for piece in _by_label(cue, place, names)]
    if pieces and not any(piece.speaker for piece in pieces):
        raise export.refusal(
            pieces[0].place, "the captions do not say who speaks. Export them with the speakers' names."
        )
    turn: list[Piece] = []
    for piece in pieces:
        if BRACKETED.fullmatch(piece.text) or set(piece.text) - {" "} == {"♪"}:
            yield Message(export.stem, piece.place, piece.text, left_out="sound(s)")
            continue
        if piece.speaker is None:
            piece = piece._replace(speaker=turn[-1].speaker if turn else "")
            export.warn("a cue that names nobody is taken to go on with the speaker before it.")
        if turn and (piece.speaker != turn[-1].speaker or _pause(turn[-1].cue, piece.cue) > PAUSE):
            yield _message(export, turn)
            turn = []
        turn.append(piece)
    if turn:
        yield _message(export, turn)


def _cues(export: Export) -> list[tuple[webvtt.Caption, str]]:
    """Return the cues that have text, each with its place. The parser skips a broken cue, so check."""
    records = list(export.records)
    filled = [record for record in records if record.value.strip()]
    is_srt = len(filled) > 2 and filled[0].value.strip().isdigit() and "-->" in filled[1].value
    records = filled if is_srt else records
    lines = [record.value.strip() for record in records]
    lines = [TIME.sub(_usual_time, line) if TIMING.match(line) else line for line in lines]
    parsed = webvtt.from_buffer(lines, "srt") if is_srt else webvtt.from_buffer(["WEBVTT", "", *lines])
    timings = {at for at, line in enumerate(lines) if TIMING.match(line)}
    # In SRT, the line above a cue's times is its number.
    starts = [
        at for at in sorted(timings) if any(lines[at + 1 : at + 2]) and not (is_srt and at + 2 in timings)
    ]
    cues = []
    for at, cue in zip_longest(starts, (cue for cue in parsed.captions if cue.lines)):
        if at is None or cue is None or cue.lines[0] != lines[at + 1]:
            raise export.refusal(
                "" if at is None else records[at].place,
                "a cue cannot be read. Its times should look like 00:01:02.500 --> 00:01:04.000.",
            )
        cues.append((cue, records[at].place))
    return cues


def _usual_time(time: re.Match[str]) -> str:
    return f"{'00:' * (2 - time[1].count(':'))}{time[1]}.{time[2] or 0}"


def _lines(cue: webvtt.Caption) -> list[str]:
    return [line.strip() for line in POSITION.sub("", cue.text).split("\n") if line.strip()]


def _by_voice(cue: webvtt.Caption, place: str, voices: set[str]) -> Iterator[Piece]:
    """Give a cue's pieces. Without a voice tag, only a known voice's name is taken for a label."""
    unnamed, *parts = VOICE.split(cue.raw_text)
    for name, text in [(None, unnamed), *zip(parts[::2], parts[1::2], strict=True)]:
        words = " ".join(_lines(webvtt.Caption(text=text)))
        if name is None and (labelled := _label(words))[0] in voices:
            name, words = labelled
        if words.strip("- "):
            yield Piece(name and name.strip(), words, cue, place)


def _by_label(cue: webvtt.Caption, place: str, names: set[str | None]) -> Iterator[Piece]:
    """Give a cue's pieces. Past its first line, only a dash or a known name starts another's words."""
    pieces: list[Piece] = []
    lines = _lines(cue)
    for number, line in enumerate(lines):
        name, text = _label(line)
        if not number and len(lines) > 1 and (alone := re.fullmatch(r"\((\w[^()]{0,60})\)", line)):
            name, text = (alone[1], "") if alone[1].istitle() else (name, text)  # as Google Meet has it
        if not number or NEW_SPEAKER.match(line) or (name and (name in names or usual_role(name))):
            pieces.append(Piece(name, text, cue, place))
        else:
            pieces[-1] = pieces[-1]._replace(text=f"{pieces[-1].text} {line}".strip())
    return iter(pieces)


def _label(line: str) -> tuple[str | None, str]:
    """Return the name that a line starts with, and its words. The name is empty for an unnamed newcomer."""
    change = NEW_SPEAKER.match(line)
    line = line[change.end() :] if change else line
    label = LABEL.match(line)
    if label and _is_name(name := (label["tagged"] or label["numbered"] or label["named"]).strip()):
        return name, line[label.end() :].strip()
    return "" if change else None, line


def _is_name(text: str) -> bool:
    words = re.sub(r"\(.*\)", "", text).split()
    return len(words) <= 2 or 2 * sum(word[0].islower() for word in words) <= len(words)


def _pause(earlier: webvtt.Caption, later: webvtt.Caption) -> timedelta:
    return timedelta(seconds=later.start_in_seconds - earlier.end_in_seconds)


def _message(export: Export, turn: list[Piece]) -> Message:
    speaker, _, cue, place = turn[0]
    time = timedelta(milliseconds=cue.start_time.in_milliseconds())
    text = " ".join(piece.text for piece in turn if piece.text)
    name = html.unescape(speaker or "")
    source = {"time": cue.start, "speaker": name, "text": text}
    return Message(export.stem, place, text, speaker=name, time=time, source=source)


CAPTIONS = Format("captions", "captions", read, has_text=has_text)
