"""Transcripts: `Speaker: text` lines, with or without times, and the lines that continue them."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from pathlib import PurePath
from typing import NamedTuple

from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SPEAKERS
from toda_hf.data.names import usual_role
from toda_hf.data.text import COLOUR_CODE
from toda_hf.logs.detection.speakers import told_roles
from toda_hf.logs.layout import folded
from toda_hf.logs.log import Entry, Log, listing
from toda_hf.logs.replay import Replay

DATE = r"(?:\d{1,4}[/.-]\d{1,2}[/.-]\d{1,4}|(?:\d{1,2} [^\W\d]{3,9}|[^\W\d]{3,9} \d{1,2}),? \d{4})"
CLOCK = (
    r"\d{1,2}[:.]\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:\s?[ap](?:\.\s?)?m\b\.?)?"
    r"(?:Z|\s?[+-]\d\d:?\d\d|\s(?:UTC|GMT))?"
)
TIME = rf"(?:{DATE}(?:,?\s|T))?{CLOCK}"
LEADING_TIME = re.compile(rf"\u200e?[\[(]?({TIME})[\])]?(?:\s?[-|:]\s|\s+|(?<=[\])]))", re.IGNORECASE)
SPEAKER = re.compile(
    rf"\*{{0,2}}(?P<speaker>[\w+@][^:\[\]*,!?]{{0,40}}?)\*{{0,2}}\s?(?:[\[(](?P<time>{TIME})[\])]\s?)?"
    r"[:\uff1a](?!//)\*{0,2}",
    re.IGNORECASE,
)
# Between conversations: a rule, with or without a title in it, or a heading such as "Chat 12".
RULE = re.compile(r"[-=_*#~]{3,}(.{0,100}[-=_*#~]{3,})?")
HEADING = re.compile(
    r"[#\s]{0,5}(conversation|chat|dialog(ue)?|session|ticket|call)(\W?id)?\W{0,3}\S{0,40}\d\S{0,40}",
    re.IGNORECASE,
)
MAX_NAME_WORDS = 4
# Salesforce gives the time since the chat began, as in "( 1m 5s ) Sam: Hello".
ELAPSED = re.compile(r"\(\s?(?=\d)(?:(\d\d?)h ?)?(?:(\d\d?)m ?)?(?:(\d\d?)s)?\s?\)\s?")


class Opening(NamedTuple):
    """A line, split into the time and the speaker that it may start with, and the rest."""

    time: str
    speaker: str
    text: str


@dataclass
class Block:
    """A turn, or a line between turns such as "[10:32] The agent has joined", which has no speaker."""

    line: int
    time: str
    speaker: str
    lines: list[str]
    is_below_title: bool
    is_below_blank: bool

    @property
    def text(self) -> str:
        """Its lines, without the time and the speaker."""
        return "\n".join(self.lines).strip()


class Style:
    """Tells `Agent: hello` from a line of a message that looks like it, as `Address: 4 Quay Street` does.

    Args:
        lines: All lines of the log's transcripts, which show how its turns begin.
    """

    def __init__(self, log: Log, lines: Iterable[str]) -> None:
        counts: Counter[str] = Counter()
        stamped = set()
        for time, speaker, _ in (opening_of(_clean(line)) for line in lines):
            if speaker:
                counts[speaker] += 1
                stamped |= {speaker} if time else set()
        told = told_roles(log.layout)
        roles = {speaker: told.get(folded(speaker)) or usual_role(speaker) for speaker in counts}
        self._known = {name for name, role in roles.items() if role in SPEAKERS or folded(name) in told}
        self._by_time = 2 * sum(counts[speaker] for speaker in stamped) > counts.total()
        self._by_any_name = not self._by_time and not set(roles.values()) >= set(SPEAKERS)
        self.has_times = any(self._opens_turn(Opening("a time", speaker, "")) for speaker in stamped)
        others = [speaker for speaker in counts if speaker not in self._known]
        if others and not (self._by_time or self._by_any_name):
            log.warn(
                f"lines that start with {listing(others)} are read as text, not as turns. If one is a "
                f"speaker, add {log.option('agent', others[0])} or {log.option('user', others[0])}."
            )

    def blocks(self, lines: Iterable[str]) -> Iterator[Block]:
        """Give a transcript's turns, and whatever else stands between them other than titles."""
        block, above, is_below_title = None, "", False
        for number, line in enumerate(map(_clean, lines), start=1):
            opening = opening_of(line)
            if is_title(line, above):
                is_below_title = True
            elif self._opens_turn(opening) or (
                line and not self._goes_on(block, is_below_title, line, opening)
            ):
                yield from [block] if block else []
                time, speaker, text = opening if self._opens_turn(opening) else ("", "", line)
                block, is_below_title = Block(number, time, speaker, [text], is_below_title, not above), False
            elif block and block.speaker and not is_below_title:
                block.lines.append(line.strip())
            above = line
        yield from [block] if block else []

    def _opens_turn(self, opening: Opening) -> bool:
        is_enough = self._by_any_name or (self._by_time and opening.time)
        return opening.speaker in self._known or bool(opening.speaker and is_enough)

    def _goes_on(self, block: Block | None, is_below_title: bool, line: str, opening: Opening) -> bool:
        is_notice = self.has_times and _is_stamped(line, opening.time)
        return bool(block and block.speaker) and not (is_below_title or is_notice)


def read_transcript(log: Log, lines: Iterable[str]) -> None:
    """Fill the log from a text file's lines, which are read afresh for each pass."""
    style = Style(log, lines)
    turns, titles, blanks, is_below_title = 0, 0, 0, False
    for block in style.blocks(lines):
        is_below_title = is_below_title or block.is_below_title
        if block.speaker:
            titles += bool(turns and is_below_title)
            blanks += bool(turns and block.is_below_blank)
            turns, is_below_title = turns + 1, False
    if not turns:
        if not any(map(_clean, lines)):
            raise TodaError(f"{log.name} is empty.")
        raise TodaError(
            f"{log.name} has no lines like `Customer: hello`, and no header with a text column. "
            f"If it is a table, name that column with {log.option('text_column')}."
        )
    # Titles part conversations. Without any, blank lines do, unless most turns have one.
    by_blanks = not titles and 0 < 2 * blanks < turns
    if by_blanks:
        log.warn(
            f"its blank lines are taken to part {blanks + 1:,} conversations. "
            f"If it is one, add {log.option('id_column', '')}."
        )
    name, conversations = PurePath(log.name).stem, 1 + (blanks if by_blanks else titles)

    def entries() -> Iterator[Entry]:
        number, has_turns = 1, False
        for block in style.blocks(lines):
            is_break = block.speaker and block.is_below_blank if by_blanks else block.is_below_title
            if is_break and has_turns and number < conversations:
                number, has_turns = number + 1, False
            has_turns = has_turns or bool(block.speaker)
            row = {"dialogue_id": f"{name}-{number}" if conversations > 1 else name}
            row |= {"time": block.time} if style.has_times else {}
            yield Entry(row | {"speaker": block.speaker, "text": block.text}, f"line {block.line}")

    log.entries, log.title = Replay(entries), "a transcript"


def is_title(line: str, above: str = "") -> bool:
    """Return whether a line is a rule or a heading between two conversations."""
    return bool(RULE.fullmatch(line) or (HEADING.fullmatch(line) and (not above or RULE.fullmatch(above))))


def opening_of(line: str) -> Opening:
    """Split off the time and the speaker that a line starts with, if any."""
    time, rest = "", line.lstrip()
    if stamp := LEADING_TIME.match(rest):
        time, rest = stamp[1], rest[stamp.end() :]
    elif (elapsed := ELAPSED.match(rest)) and any(elapsed.groups()):
        time, rest = ":".join(f"{int(part or 0):02}" for part in elapsed.groups()), rest[elapsed.end() :]
    match = SPEAKER.match(rest)
    if not match or len(match["speaker"].split()) > MAX_NAME_WORDS:
        return Opening(time, "", rest)
    speaker, text = match["speaker"].strip(), rest[match.end() :]
    if speaker[-1].isdigit() and text[:1].isdigit():  # the colon of "at 10:30"
        return Opening(time, "", rest)
    return Opening(time or match["time"] or "", speaker, text.strip())


def _clean(line: str) -> str:
    return COLOUR_CODE.sub("", line).rstrip()


def _is_stamped(line: str, time: str) -> bool:
    """Return whether a line is a notice. A bare time, as in "10:30 would suit me", is a message's words."""
    return bool(time) and (not line.lstrip().startswith(time) or bool(re.match(DATE, time)))
