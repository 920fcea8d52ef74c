"""Takes out of an email what it quotes of earlier ones, which is not its author's speech."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import dropwhile
from typing import TypeVar

import quotequail

from toda_hf.data.dialogue import ToolEvent, Turn
from toda_hf.data.text import IS_HTML, TAG, UNSEEN, straightened, written_text

Said = TypeVar("Said", bound=Turn | ToolEvent)

QUOTED = re.compile(r"\s*>")
# A date, a time or an address tells "On 4 March, Sam wrote:" from "On reflection, this is what I wrote:".
OF_MAIL = re.compile(r"\d[:h]\d\d|\w@\w|\b(19|20)\d\d\b|\d[/.]\d\d?[/.]\d")
INTRODUCES = re.compile(r"[:\uff1a][ \t\r]*$", re.MULTILINE)
OTHER_SIGNS = re.compile(
    r"^\s*(---|____|Begin forwarded)|^\*?(From|Von|De|Van|Från|От кого) ?:|\d .{0,80}@\S{1,80}>\s*$",
    re.MULTILINE,
)
# Where an export has joined an email's lines into one.
RUN_IN = re.compile(r"(?<=[^\s>]) +(On [^\n]{0,50}?\d:\d\d[^\n]{1,150}? wrote:|-{5} ?Original Message ?-{5})")
DESK_LINE = re.compile(r"^[\s>]*(##-.{5,100}-##|\W*Please (type your )?reply above this line\W*)$", re.I)
MAX_LINE_CHARACTERS, MAX_LINES = 300, 500  # of what the library sees, as it is slow on more


def own_words(cell: object, place: str) -> tuple[str, bool]:
    """Return a message's clean text without what it quotes, and whether it quoted anything."""
    text = written_text(cell, place)
    if not isinstance(cell, str):
        return text, False
    is_html = "<" in cell and bool(IS_HTML.search(cell))
    if is_html and (":" in text or "##-" in text or "<blockquote" in cell.lower()):
        lines = list(_lines_of_html(cell, place))
    else:
        lines = (RUN_IN.sub("\n\\1\n", text) if " wrote:" in text or "-----" in text else text).split("\n")
    if len(lines) == 1:
        return text, False
    own = _above_desk_line(lines)
    own = _without_replies(own) if _may_quote("\n".join(own)) else own
    if is_html and any(line.strip() and not QUOTED.match(line) for line in own):
        own = [line for line in own if not QUOTED.match(line)]
    return (text, False) if own == lines else ((" " if is_html else "\n").join(own).strip(), True)


def without_quote(turn: Turn, cell: object) -> Turn:
    """Return a live or listed turn with the words that it would have in a file. `cell` is its raw text."""
    text, has_quote = own_words(cell, "the turn")
    return replace(turn, text=straightened(text)) if has_quote and text else turn


def without_echoes(entries: Iterable[Said]) -> tuple[Said, ...]:
    """Return a dialogue's entries without the lines that start with `>` and repeat an earlier turn.

    With no line such as "Sam wrote:" above them, only the repetition tells these from Markdown.
    """
    entries = tuple(entries)
    if not any(isinstance(entry, Turn) and ">" in entry.text for entry in entries):
        return entries
    kept: list[Said] = []
    earlier = ""
    for entry in entries:
        if isinstance(entry, Turn):
            lines = entry.text.split("\n")
            own = [line for line in lines if not (QUOTED.match(line) and _bare(line) in earlier)]
            earlier = f"{earlier[-20_000:]} {' '.join(map(_bare, lines))}"
            if any(_bare(line) for line in set(lines) - set(own)) and "".join(own).strip():
                entry = replace(entry, text="\n".join(own).strip())
        kept.append(entry)
    return tuple(kept)


def _bare(line: str) -> str:
    return " ".join(straightened(line).lstrip("> \t").split())


def _lines_of_html(markup: str, place: str) -> Iterator[str]:
    """Give the lines that a reader would see, with `>` before those of a block quote."""
    markup = UNSEEN.sub("", markup)
    depth, end, parts = 0, 0, []
    for tag in TAG.finditer(markup + "<br>"):
        parts.append(markup[end : tag.start()])
        end = tag.end()
        if tag[1]:
            if line := " ".join(written_text("".join(parts), place).split()):
                yield "> " * bool(depth) + line
            parts = []
            if tag[1].lower() == "blockquote":
                depth = max(0, depth + (-1 if tag[0].startswith("</") else 1))


def _may_quote(text: str) -> bool:
    ends = (colon.start() for colon in INTRODUCES.finditer(text))
    return bool(OTHER_SIGNS.search(text) or any(OF_MAIL.search(text, max(end - 200, 0), end) for end in ends))


def _above_desk_line(lines: list[str]) -> list[str]:
    """Cut a reply at the line that a help desk puts at the top of its emails."""
    at = next((at for at, line in enumerate(lines) if DESK_LINE.match(line[:MAX_LINE_CHARACTERS])), None)
    if at is None:
        return lines
    return lines[:at] if "".join(lines[:at]).strip() else lines[at + 1 :]


def _without_replies(lines: list[str]) -> list[str]:
    """Return the lines above a quote, and the answers between and below its lines if those are marked."""
    short = [line[:MAX_LINE_CHARACTERS].rstrip() for line in lines[:MAX_LINES]]
    start, end = _introduction(short) or (len(lines), len(lines))
    headers_at = _headers(short[:start])
    if headers_at is not None:
        start, end = headers_at, len(lines)
    below = list(dropwhile(lambda line: not line.strip(), lines[end:]))
    if below and QUOTED.match(below[0]):
        return [*lines[:start], *(line for line in below if not QUOTED.match(line))]
    # With nothing above it, a forwarded message or a message's own header is all that there is to read.
    is_reply = end < len(lines) and "".join(short[start:end]).endswith(":")
    return lines[:start] if "".join(lines[:start]).strip() or (is_reply and below) else lines


def _introduction(lines: list[str]) -> tuple[int, int] | None:
    """Return where a quote's introduction starts and ends, if the lines have one."""
    text = "\n".join(lines)
    _, *quoted = quotequail.quote(text, limit=len(lines) + 1, quote_intro_line=True)
    if quoted:
        start = len(lines) - quoted[0][1].count("\n") - 1
        end = quotequail.quote(text, limit=len(lines) + 1)[0][1].count("\n") + 1
        said = " ".join(lines[start:end])
        is_rule = not said.strip("_")  # Outlook draws one above its headers, and people draw them too
        is_forward = said.startswith("---") or said.lower().startswith("begin")
        if not is_rule and (is_forward or OF_MAIL.search(said) or _is_quote_next(lines, end)):
            return start, end
    # In a language that the library does not know, the marked lines below give it away.
    for at, line in enumerate(lines):
        has_date = re.search(r"\b20\d\d|\d/\d\d?/\d", line) and re.search(r"\d[:h.]\d\d|\w@\w", line)
        if has_date and INTRODUCES.search(line) and _is_quote_next(lines, at + 1):
            return at, at + 1
    return None


def _is_quote_next(lines: list[str], at: int) -> bool:
    return bool(QUOTED.match("".join(lines[at : at + 3])))


def _headers(lines: list[str]) -> int | None:
    """Return where Outlook's From, Sent and Subject start. A journey's From, To and Date are not those."""
    for at, line in enumerate(lines):
        if ":" in line and OTHER_SIGNS.match(line):
            block = "\n".join(own.replace(" :", ":", 1) for own in lines[at : at + 12])
            found = quotequail.unwrap(block) or {}
            has_sender = "from" in found and "text_top" not in found
            has_date = "date" in found or re.search(r"\n\*?(Envoyé|Enviad[oa]|Skickat)\b", block)
            if has_sender and has_date and ("subject" in found or "@" in found["from"]):
                above = "\n".join(lines[:at]).rstrip("_- \n")
                return above.count("\n") + bool(above)
    return None
