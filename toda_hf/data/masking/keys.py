"""Tells from the name of a column, or from a key in JSON, what its values are."""

import re
from enum import Enum, auto
from functools import lru_cache

from toda_hf.data.names import COLUMNS

Path = tuple[str, str]  # the key above a value, after the key above that
AS_KEY: Path = ("\0", "")  # for a key itself: records are often filed under an id or a name


class Holds(Enum):
    """The kind of value that a column or a JSON key holds, which decides how it is masked."""

    TEXT = auto()  # anything that somebody typed
    NAME = auto()  # a person's name, whatever it looks like
    SPEAKER = auto()  # a name, a user name, or a role such as `customer`
    PERSON = auto()  # the same, but perhaps no person at all, as under `from`
    TITLE = auto()  # the name of a person or of a thing
    PHONE = auto()
    NUMBER = auto()  # of an account, an order or a card, however short
    ADDRESS = auto()
    MEASURE = auto()  # a time, an amount or a count
    CATEGORY = auto()  # such as a team, by which people group conversations
    ID = auto()  # of a conversation
    KEY = auto()
    OTHER = auto()


PEOPLE = (
    "speaker|author|sender|from|to|who|actor|participant|user|customer|client|contact|visitor|caller|requester"
    "|agent|assignee|admin|operator|owner|member|passenger|guest|recipient|attendee|holder|cardholder|employee"
    "|submitter|person|patient|rep|profile|by"
)
THINGS = (
    "order|account|acct|card|booking|reservation|policy|claim|invoice|payment|tracking|confirmation|serial"
)
# Each pattern must match the last words of the key. The first that does decides.
RULES = {
    Holds.NAME: r"(?:first|last|given|family|middle|sur|fore|nick|maiden) ?name",
    Holds.PHONE: r"(?:phone|telephone|tel|mobile|fax|msisdn)(?: ?(?:number|no))?",
    Holds.NUMBER: rf"(?:{PEOPLE}|{THINGS}) ?(?:ids?|numbers?|no|num|ref|reference|code)"
    r"|last ?(?:four|4)|iban|ssn|cv[vc]|pin|password|passcode|api key|secret|(?:access|auth) token"
    r"|dob|date of birth|birth ?(?:date|day)",
    Holds.ADDRESS: r"street(?: address)?|address ?(?:line ?)?\d|zip(?: ?code)?|post(?:al)? ?code",
    Holds.SPEAKER: rf"(?:{PEOPLE}|full|display|real|screen)s? ?name|speaker",
    Holds.PERSON: rf"(?:{PEOPLE})s?|login|handle",
    Holds.TEXT: "|".join(" ".join(COLUMNS["text"]).split()).replace("_", " ") + "|subject|result|output",
    Holds.CATEGORY: r"(?:team|group|queue|department|inbox|channel|brand|model|version|task"
    r"|tool|function|role|type|status|category|labels?|intents?|acts|signals|tags?|language|locale|priority"
    r"|plan)(?: ?(?:name|id))?",
    Holds.MEASURE: r"(?:date|time|unix)?(?:time|stamp|date|timestamp)s?|ts|at|created|updated|sent|start|end"
    r"|epoch|nano|ms|millis|sec|secs|seconds|minutes|duration|latency|wait|amount|price|total|cost|balance|fee"
    r"|cents|count|quantity|tokens|size|bytes|score|rating|csat|reward|index|seed|turn(?: ?(?:id|number))?",
    Holds.TITLE: "names?",
}
PATTERNS = {holds: re.compile(rf"(?:\A| )(?:{rule})\Z") for holds, rule in RULES.items()}


@lru_cache(maxsize=4096)
def held_under(parent: str, key: str) -> Holds:
    """Return what a key such as `Customer Name`, `author.name` or `createdAt` says that its values are."""
    without_unit = re.sub(r"\([^()]*\)", "", f"{parent} {key}"[-200:])
    words = re.findall(r"[^\W_]+", re.sub(r"(?<=[a-z])(?=[A-Z])", " ", without_unit).lower())
    spaced = " ".join(words)
    if spaced.endswith("user agent"):  # a browser
        return Holds.OTHER
    return next((holds for holds, pattern in PATTERNS.items() if pattern.search(spaced)), Holds.OTHER)
