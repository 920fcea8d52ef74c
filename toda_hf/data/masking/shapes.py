"""Finds the personal data that has a shape: emails, links, numbers, codes and street addresses.

No checksum or dialling plan is asked for, because a mistyped number gives away nearly as much as a right one.
Every pattern is bounded or starts at the edge of a word, so that the time grows with the length of the text.
"""

import re
import string
from collections.abc import Callable, Iterator
from contextlib import suppress
from ipaddress import ip_address
from typing import NamedTuple

ADDRESS, CARD, EMAIL, ID, IP, NAME, PHONE, URL = KINDS = (
    *("ADDRESS", "CARD", "EMAIL", "ID", "IP", "NAME", "PHONE", "URL"),
)

MONTHS = (
    "jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?|sep(?:t|tember)?"
    "|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?"
)
UNITS = (
    "[ap]m|st|nd|rd|th|[kmgt]b(?:ps)?|[kmg]?hz|mah|[km]?g|ml|[kcm]m|ms|[pkwvx]|kwh|rpm|lbs?|oz|ft|inch(?:es)?"
    "|(?:sec|second|min|minute|hr|hour|day|night|week|month|year|mile|point|piece|star|dollar|euro|pound"
    "|buck|rupee|credit|token)s?|usd|eur|gbp|inr"
)
STREETS = (
    "street|st|road|rd|avenue|ave|lane|ln|drive|boulevard|blvd|court|close|crescent|terrace|place|square|way"
    "|gardens|highway|hwy|parkway"
)
ENDINGS = "com|org|net|edu|gov|info|io|ai|app|dev|co|uk|de|fr|nl|eu|ca|au|br|ch|ly|gl"
DATE = (
    rf"(?:19|20)\d\d[-/.](?:[01]?\d)[-/.][0-3]?\d|[0-3]?\d[-/.](?:[0-3]?\d|{MONTHS})[-/.](?:19|20)?\d\d"
    r"|(?:19|20)\d\d[-/](?:(?:19|20)\d\d|[01]\d|q[1-4]|w\d\d)|[01]?\d/20\d\d"
)
CLOCK = r"\d\d?:\d\d(?::\d\d(?:[.,]\d{1,9})?)?(?: ?[ap]m)?(?:z|\ ?[+-]\d\d:?\d\d)?"
AMOUNT = r"\d{1,3}(?:,\d{3}){1,4}(?:\.\d+)?|\d{1,5},\d\d?|\d{1,12}\.\d{1,20}"
PATTERNS = {
    "placeholder": rf"(?-i:\[(?:{'|'.join(KINDS)})_\d+\])",
    "blob": r"(?<![\w+/])(?=[a-z+/]{0,40}\d)[a-z\d+/]{200,}=*",  # an image or a file, in base64
    EMAIL: r"(?<![\w.+%-])\w[\w.+%'-]{0,80}(?:@|%40|&#64;|\ ?[(\[]at[)\]]\ ?)"
    r"[\w-]{1,63}(?:\.[\w-]{1,63}){0,8}"
    r"|(?<![\w.+-])[\w.+-]{1,80}(?:\ ?@\ ?|\ at\ )[\w-]{1,63}(?:\.|\ dot\ )(?:com|org|net|co\.uk)\b",
    URL: rf"(?:\b(?:[a-z][a-z\d]{{1,12}}://|www\.|data:\w+/)"
    rf"|(?<![\w.@-])(?:[\w-]{{1,63}}\.){{1,5}}(?-i:{ENDINGS})\b"
    r"(?!['\w-]))(?:[^\s<>\"`)\]]*[^\s<>\"`)\].,;:!?'*])?",
    "handle": r"(?<![\w.@])@(?!type\b|context\b|timestamp\b)[a-z_\d][\w.]{1,40}\w",  # not JSON's keys
    IP: r"(?<![\w.:])(?:\d{1,3}(?:\.\d{1,3}){3}(?!\.?\d)"
    r"|(?=[\da-f:]*::|(?:[\da-f]+:){7})[\da-f:]{6,39}(?!\w))",
    ADDRESS: rf"\b\d{{1,5}}[a-z]?,?\ (?!(?:{UNITS}|the|a|to|on|in|at|for|of|is|and|or)\b)"
    rf"(?:(?!(?:the|a|to|on|in|at|my|your|one)\ )[\w'.]{{1,20}}\ ){{1,3}}(?:{STREETS})\b"
    r"|(?-i:\b[A-Z]{1,2}\d[A-Z\d]?\ \d[ABD-HJLNP-UW-Z]{2}\b)",  # a British postcode
    "iban": r"(?-i:\b[A-Z]{2}\d\d(?:\ [A-Z\d]{4}){2,7}(?:\ \d{1,3})?\b)",
    "harmless": rf"(?<![\w+-])(?:(?:{DATE})(?:[t\ ]{CLOCK})?|{CLOCK})(?![\w]|[-./]\d)"
    rf"|[$£€¥₹]\ ?\d[\d,.]*|(?<![\w.+-])(?:{AMOUNT})(?![\w]|[-.]\d)"
    rf"|(?<![\w-])\d{{1,5}}[-\ ]?(?:{UNITS})(?![\w-])",
    # Groups of digits, of which only the first may be a single digit unless there is a country code.
    "digits": r"(?<![\w+-])(?:(?:\+\d{1,3}|00\d\d)(?:[-.\ ]?\(?\d{1,15}+\)?){1,8}|(?:\d[-.\ ])?"
    r"(?:\(\d{2,5}\)[-.\ ]?|\d{2,8}[-.\ ])\d{2,8}(?:[-.\ ]\d{2,8}){0,6})(?:x\d{1,6})?(?![\w]|[-:/]\w)",
    "code": r"(?<![\w])(?=[\w-]{0,80}\d)\w+(?:-\w+)*",
}
SHAPE = re.compile("|".join(f"(?P<{name}>{pattern})" for name, pattern in PATTERNS.items()), re.IGNORECASE)
MAY_HAVE_SHAPE = re.compile(r"[\d@]|\w[.:][\w/:]| dot |at[)\]]")  # most turns have none of these
QUANTITY = re.compile(rf"(?:\d+[-x.])*\d+-?(?:{UNITS})(?:-[a-z]+)*|\d{{1,3}}(?:-[a-z]{{3,}})+", re.IGNORECASE)
YEAR = re.compile(r"(?:19|20)\d\d")
BEFORE_SHORT_NUMBER = re.compile(
    r"(?:#|\b(?:number|no|num|id|pin|cv[vc]|ssn|ending|ends|digits|order|account|card|ticket|reference|ref)\b"
    r"(?:\W{1,3}(?:is|in|with|are)\b)?)[ :#*.]{0,4}\Z",
    re.IGNORECASE,
)
# Each has the length of what it stands for, so that positions hold.
AS_TYPED = str.maketrans("\u00a0\u202f\u2009\u2010\u2011\u2012\u2013\u2212\u3000", "   ----- ")
# The same in full width, as Chinese and Japanese keyboards have them.
AS_TYPED |= {ord(plain) + 0xFEE0: ord(plain) for plain in string.ascii_letters + string.digits + "@-.+()/_"}


class Span(NamedTuple):
    """A stretch of text, and the kind of personal data that it is."""

    start: int
    end: int
    kind: str


def find_shapes(text: str) -> Iterator[Span]:
    """Give the stretches of a text that have the shape of personal data, from left to right."""
    if not MAY_HAVE_SHAPE.search(text):
        return
    position = 0
    while match := SHAPE.search(text, position):
        position = match.end()
        if kind := _kind_of(match):
            yield Span(*match.span(), kind)
        elif match.lastgroup == "digits" and " " in match[0]:  # its later groups may be numbers on their own
            position = match.start() + match[0].index(" ")


def replaced(text: str, spans: list[Span], replacement: Callable[[str, str], str]) -> str:
    """Return a text in which each span is replaced by what `replacement` makes of its text and kind."""
    pieces, position = [], 0
    for start, end, kind in spans:
        pieces += [text[position:start], replacement(text[start:end], kind)]
        position = end
    return "".join(pieces) + text[position:]


def _kind_of(match: re.Match[str]) -> str | None:
    found, shape = match[0], match.lastgroup
    if shape == "placeholder":  # it gets a new number, so that it cannot be mistaken for one of ours
        return found[1 : found.index("_")]
    if shape == IP:
        with suppress(ValueError):
            return IP if ip_address(found) else None
    if shape in (IP, "digits"):
        return _kind_of_digits(found)
    if shape == "code":
        return _kind_of_code(found, match.string[max(0, match.start() - 30) : match.start()])
    return {"harmless": None, "handle": NAME, "iban": ID, "blob": ID}.get(shape or "", shape)


def _kind_of_digits(number: str) -> str | None:
    digits = sum(map(str.isdigit, number))
    if digits < 7:
        is_sort_code = re.fullmatch(r"\d\d-\d\d-\d\d|\d{4,}[- ]\d+|\d+-\d{4,}", number)
        return ID if is_sort_code and not YEAR.match(number) else None
    if 15 <= digits <= 19 and not number.startswith(("+", "0")):
        return CARD
    return PHONE if digits <= 15 and (number.startswith("0") or not number.isdigit()) else ID


def _kind_of_code(code: str, before: str) -> str | None:
    if code.isdigit():
        if len(code) >= 7:
            return _kind_of_digits(code)
        is_round = len(code) == 4 and code.endswith("00")
        if len(code) >= 4 and not (is_round or YEAR.fullmatch(code)):
            return ID
        return ID if len(code) >= 3 and BEFORE_SHORT_NUMBER.search(before) else None
    if QUANTITY.fullmatch(code) or re.fullmatch(r"\d{1,3}-\d{1,3}", code):
        return None
    digits, runs = sum(map(str.isdigit, code)), len(re.findall(r"\d+", code))
    is_reference = len(code) >= 6 and (code.isupper() or runs > 1) and "-" not in code
    return ID if digits >= 3 or is_reference else None
