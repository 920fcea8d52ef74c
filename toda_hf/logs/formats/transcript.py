"""Transcripts: `Speaker: text` lines, with or without times, and the lines that continue them."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable
from itertools import pairwise
from pathlib import PurePath

from toda_hf.data.errors import TodaError
from toda_hf.data.labels import SPEAKERS
from toda_hf.data.names import usual_role
from toda_hf.data.text import COLOUR_CODE
from toda_hf.logs.detection.speakers import told_roles
from toda_hf.logs.log import Entry, Log, listing

DATE = r"(?:\d{1,4}[/.-]\d{1,2}[/.-]\d{1,4}|(?:\d{1,2} [^\W\d]{3,9}|[^\W\d]{3,9} \d{1,2}),? \d{4})"
CLOCK = (
    r"\d{1,2}[:.]\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?:\s?[ap]\.?m\b\.?)?(?:Z|\s?[+-]\d\d:?\d\d|\s(?:UTC|GMT))?"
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

Opening = tuple[str, str, str]  # a line's time, speaker and text


def read_transcript(log: Log, lines: Iterable[str]) -> None:
    texts = [COLOUR_CODE.sub("", line).rstrip() for line in lines]
    openings = [_opening(text) for text in texts]
    opens_turn = _turn_test(log, openings)
    starts = [at for at, opening in enumerate(openings) if opens_turn(opening)]
    if not starts:
        if not any(texts):
            raise TodaError(f"{log.name} is empty.")
        raise TodaError(
            f"{log.name} has no lines like `Customer: hello`, and no header with a text column. "
            f"If it is a table, name that column with {log.option('text_column')}."
        )
    titles = {at for at, text in enumerate(texts) if _is_title(text, texts[at - 1] if at else "")}
    breaks = _breaks(log, texts, starts, titles)
    has_times = any(openings[at][0] for at in starts)
    name = PurePath(log.name).stem

    blocks: list[tuple[int, Opening, list[str]]] = []  # a row's first line, and its lines of text
    is_open = False
    for at, (text, opening) in enumerate(zip(texts, openings, strict=True)):
        if at in titles:
            is_open = False
        elif opens_turn(opening):
            blocks.append((at, opening, [opening[2]]))
            is_open = True
        elif is_open and not (has_times and _is_stamped(text, opening[0])):
            blocks[-1][2].append(text.strip())
        elif text:  # a caption, or a notice such as "[10:32] The agent has joined"
            blocks.append((at, ("", "", ""), [text]))
            is_open = False
    entries = []
    for at, (time, speaker, _), parts in blocks:
        row = {"dialogue_id": f"{name}-{bisect_right(breaks, at) + 1}" if breaks else name}
        row |= {"time": time} if has_times else {}
        entries.append(Entry(row | {"speaker": speaker, "text": "\n".join(parts).strip()}, f"line {at + 1}"))
    log.entries, log.title = entries, "a transcript"


def _is_title(line: str, above: str) -> bool:
    return bool(RULE.fullmatch(line) or (HEADING.fullmatch(line) and (not above or RULE.fullmatch(above))))


def _breaks(log: Log, texts: list[str], starts: list[int], titles: set[int]) -> list[int]:
    """The lines where conversations begin: titles or, without any, blank lines if most turns have none."""
    gaps = (titles.intersection(range(start, end)) for start, end in pairwise(starts))
    if breaks := [min(gap) for gap in gaps if gap]:
        return breaks
    blanks = [at for at in starts[1:] if not texts[at - 1]]
    if not blanks or 2 * len(blanks) >= len(starts):
        return []
    log.warn(
        f"its blank lines are taken to part {len(blanks) + 1:,} conversations. "
        f"If it is one, add {log.option('id_column', '')}."
    )
    return blanks


def _opening(line: str) -> Opening:
    stamp = LEADING_TIME.match(line.lstrip())
    rest = line.lstrip()[stamp.end() :] if stamp else line.lstrip()
    time = stamp[1] if stamp else ""
    match = SPEAKER.match(rest)
    if not match or len(match["speaker"].split()) > MAX_NAME_WORDS:
        return time, "", rest
    speaker, text = match["speaker"].strip(), rest[match.end() :]
    if speaker[-1].isdigit() and text[:1].isdigit():  # the colon of "at 10:30"
        return time, "", rest
    return time or match["time"] or "", speaker, text.strip()


def _is_stamped(line: str, time: str) -> bool:
    """A bare time, as in "10:30 would suit me", is more likely a message's words."""
    return bool(time) and (not line.lstrip().startswith(time) or bool(re.match(DATE, time)))


def _turn_test(log: Log, openings: list[Opening]) -> Callable[[Opening], bool]:
    """Tells `Agent: hello` from a line of a message that looks like it, as `Address: 4 Quay Street` does."""
    named = [opening for opening in openings if opening[1]]
    told = told_roles(log.layout)
    roles = {speaker: told.get(speaker.casefold()) or usual_role(speaker) for _, speaker, _ in named}
    known = {speaker for speaker, role in roles.items() if role in SPEAKERS or speaker.casefold() in told}
    stamped = {speaker for time, speaker, _ in named if time}
    if stamped and 2 * sum(speaker in stamped for _, speaker, _ in named) > len(named):
        return lambda opening: opening[1] in known or bool(opening[0] and opening[1])
    if not set(roles.values()) >= set(SPEAKERS):
        return lambda opening: bool(opening[1])
    if others := list(dict.fromkeys(speaker for _, speaker, _ in named if speaker not in known)):
        log.warn(
            f"lines that start with {listing(others)} are read as text, not as turns. "
            f"If one is a speaker, add {log.option('agent', others[0])} or {log.option('user', others[0])}."
        )
    return lambda opening: opening[1] in known
