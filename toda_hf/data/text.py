"""Cleans a cell into a name or into a turn's text, in the same way on every route in."""

import html
import re
from unicodedata import normalize

from .errors import TodaError

MAX_CELL_CHARACTERS = 1_000_000

# Only tags that format a message. Anything else in angle brackets is what someone typed.
BLOCKS = "p|div|br|hr|li|ul|ol|h[1-6]|table|tbody|thead|tr|td|th|blockquote|pre|html|head|body|meta"
INLINE = "a|b|i|u|s|em|strong|span|font|code|small|sub|sup|img|o:p"
IS_HTML = re.compile(rf"</(?:{BLOCKS}|{INLINE})>|<br\s?/?>|\A<(?:p|div)>", re.IGNORECASE)
UNSEEN = re.compile(r"<(style|title)\b[^<>]*>[^<]*</\1>|<![^<>]*>", re.IGNORECASE)
TAG = re.compile(rf"</?(?:({BLOCKS})|{INLINE})(?:[\s/][^<>]*)?>", re.IGNORECASE)
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # as a terminal's log has them
# What phones and exports put in place of the plain characters that the models were trained on.
AS_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u00a0", "''\"\" ", "\0")
NEEDS_CLEANING = re.compile("[<&\x1b\0\u00a0]")  # most turns have none of these
ENTITY = re.compile(r"&(?:[a-zA-Z]{2,10}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")


def is_missing(value: object) -> bool:
    """Return whether a cell holds nothing at all."""
    return value is None or (isinstance(value, float) and value != value)  # pandas writes NaN


def name_of(cell: object) -> str:
    """Return a cell as a name. A spreadsheet's 7.0 is `7`, and an object about an author gives their role."""
    if type(cell) is str:  # as nearly all are
        return cell.strip()
    if isinstance(cell, dict):
        cell = next((cell[key] for key in ("role", "type", "name", "id") if cell.get(key)), cell)
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    return "" if is_missing(cell) else str(cell).strip()


def id_of(cell: object) -> str:
    """Return a cell as an id, in which the two Unicode spellings of an accented letter are one."""
    return normalize("NFC", name_of(cell))


def text_of(cell: object, place: str) -> str:
    """Return a message as the models read it. `place` says where it stands, for an error."""
    return straightened(written_text(cell, place))


def straightened(text: str) -> str:
    """Return a text with straight quotes in place of curly ones."""
    return text if text.isascii() else text.translate(AS_TYPED)


def written_text(cell: object, place: str) -> str:
    """Return what a reader of the message would see, without markup."""
    if isinstance(cell, dict) and not cell.keys() & {"text", "parts"}:
        raise TodaError(f"{place}: the text is an object, with no 'text' in it.")
    text = _joined(cell)
    if len(text) > MAX_CELL_CHARACTERS:
        raise TodaError(f"{place}: the text is over the limit of {MAX_CELL_CHARACTERS:,} characters.")
    if not NEEDS_CLEANING.search(text):
        return text.strip()
    text = COLOUR_CODE.sub("", text)
    if IS_HTML.search(text):
        text = " ".join(TAG.sub(lambda tag: " " if tag[1] else "", UNSEEN.sub("", text)).split())
    return (
        ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
        .replace("\0", "")
        .replace("\u00a0", " ")
        .strip()
    )


def or_refusal(content: object, refusal: object) -> object:
    """Return a message's content, or the `refusal` that OpenAI gives beside an empty one."""
    is_empty = is_missing(content) or (isinstance(content, str | list) and not content)
    return refusal if is_empty and isinstance(refusal, str) else content


def _joined(content: object) -> str:
    """Join the parts of a message that are words, and leave out images, sound and tool calls."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(_joined, content)))
    if isinstance(content, dict):
        is_words = content.get("type") not in ("reasoning", "thinking") and not content.get("thought")
        words = (content.get(key) for key in ("text", "refusal", "parts", "value") if is_words)
        return _joined(next(filter(None, words), None))
    return name_of(content)
