"""A cell's value becomes a name, a turn's text or its labels."""

import ast
import html
import re
from typing import Any

from toda_hf.data.errors import TodaError
from toda_hf.logs.log import MAX_CELL_CHARACTERS

MAX_LABELS_CHARACTERS = 10_000

# Only tags that format a message. Anything else in angle brackets is what someone typed.
BLOCKS = "p|div|br|hr|li|ul|ol|h[1-6]|table|tbody|thead|tr|td|th|blockquote|pre|html|head|body|meta"
INLINE = "a|b|i|u|s|em|strong|span|font|code|small|sub|sup|img|o:p"
IS_HTML = re.compile(rf"</(?:{BLOCKS}|{INLINE})>|<br\s?/?>|\A<(?:p|div)>", re.IGNORECASE)
UNSEEN = re.compile(r"<(style|title)\b[^<>]*>[^<]*</\1>|<![^<>]*>", re.IGNORECASE)
TAG = re.compile(rf"</?(?:({BLOCKS})|{INLINE})(?:[\s/][^<>]*)?>", re.IGNORECASE)
COLOUR_CODE = re.compile(r"\x1b\[[\d;]*m")  # as a terminal's log has them
# What phones and exports put in place of the plain characters that the models were trained on.
AS_TYPED = str.maketrans("\u2018\u2019\u201c\u201d\u00a0", "''\"\" ", "\0")
ENTITY = re.compile(r"&(?:[a-zA-Z]{2,10}|#\d{1,7}|#[xX][\da-fA-F]{1,6});")


def is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, float) and value != value)  # pandas writes NaN


def name_of(cell: Any) -> str:
    """An id or a speaker. A spreadsheet's 7.0 is 7, and of an author's details, the role counts."""
    if isinstance(cell, dict):
        cell = next((cell[key] for key in ("role", "type", "name", "id") if cell.get(key)), cell)
    if isinstance(cell, float) and cell.is_integer():
        cell = int(cell)
    if isinstance(cell, bytes):
        cell = cell.decode(errors="replace")
    return "" if is_missing(cell) else str(cell).strip()


def text_of(cell: Any, place: str) -> str:
    """What a reader of the message would see."""
    if isinstance(cell, dict) and not cell.keys() & {"text", "parts"}:
        raise TodaError(f"{place}: the text is an object, with no 'text' in it.")
    text = _joined(cell)
    if len(text) > MAX_CELL_CHARACTERS:
        raise TodaError(f"{place}: the text is over the limit of {MAX_CELL_CHARACTERS:,} characters.")
    text = COLOUR_CODE.sub("", text)
    if IS_HTML.search(text):
        text = " ".join(TAG.sub(lambda tag: " " if tag[1] else "", UNSEEN.sub("", text)).split())
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), text).translate(AS_TYPED).strip()


def _joined(content: Any) -> str:
    """Of content in parts, those that are words: not images, sound or tool calls."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(_joined, content)))
    if isinstance(content, dict):
        is_words = content.get("type") not in ("reasoning", "thinking") and not content.get("thought")
        words = (content.get(key) for key in ("text", "refusal", "parts", "value") if is_words)
        return _joined(next(filter(None, words), None))
    return name_of(content)


def labels_of(cell: Any, place: str) -> list[str] | None:
    """From `a|b`, `a, b` or a list in JSON's or Python's spelling. An empty cell is "not labelled"."""
    if is_missing(cell) or (isinstance(cell, str) and not cell.strip()):
        return None
    if isinstance(cell, str):
        if len(cell) > MAX_LABELS_CHARACTERS:
            raise TodaError(
                f"{place}: the labels are over the limit of {MAX_LABELS_CHARACTERS:,} characters."
            )
        cell = _split_labels(cell.strip())
    names = cell if isinstance(cell, list | tuple | set) else [cell]
    if not all(isinstance(name, str | int | float) for name in names):
        raise TodaError(f'{place}: the labels should be names, as in a|b or ["a", "b"].')
    return list(dict.fromkeys(filter(None, map(name_of, names))))


def _split_labels(text: str) -> Any:
    if text[0] + text[-1] in ("[]", "()", "{}"):
        try:
            # numpy prints a list without its commas, and Python would join the names.
            return ast.literal_eval(re.sub(r"""(?<=['"])\s+(?=['"])""", ",", text))
        except (ValueError, SyntaxError, TypeError, MemoryError, RecursionError):
            text = text[1:-1]  # typed without quotes: [a, b]
    if text.startswith("["):
        return None
    return [name.strip(" '\"") for name in re.split(r"[|,;\n]", text)]
