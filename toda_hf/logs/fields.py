"""Reads a conversation's own fields, such as a team or a reward, as users name and type them."""

import re
from collections.abc import Collection, Iterable, Mapping
from datetime import datetime
from math import isfinite

from toda_hf.data.dialogue import Dialogue
from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.data.names import plain
from toda_hf.data.text import name_of
from toda_hf.logs.log import listing
from toda_hf.logs.moments import read_moment

TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
# `1,500` is left as text, since it is one number in Britain and another in France.
DECIMAL_COMMA = re.compile(r"(?<=\d),(?=(\d{1,2}|\d{4,})$)")
# The fields that may say when a conversation began, the likeliest first.
STARTS = "started_at start_time started start_date created_at create_time created timestamp time date"
# A date with its year first, or a Unix time. One field cannot show whether `01/02/2025` is in January.
SURE_TIME = re.compile(r"\d{4}[-/]\d\d?[-/]\d.*|1\d{9}(\d{3})*(\.\d+)?")


def find_field(fields: Iterable[Mapping[str, object]], name: str, others: Collection[str] = ()) -> str:
    """Return the field that a user's name means, or raise a `TodaError` that lists those there are.

    Args:
        fields: The fields of each conversation.
        name: What the user typed.
        others: Names that are accepted too, if no field is called so.
    """
    known = list(dict.fromkeys([*(field for own in fields for field in own), *others]))
    if found := [field for field in known if plain(field) == plain(name)]:
        return name if name in found and name not in others else found[0]
    hint = did_you_mean(name, known) or (f" There are {listing(known)}." if known else "")
    raise TodaError(f"No column {name!r} has one value for each conversation.{hint}")


def start_of(dialogue: Dialogue) -> datetime | None:
    """Return when a conversation began: the time of its first entry, or else a field such as `started_at`."""
    if times := [entry.time for entry in dialogue.entries if entry.time]:
        return min(times)
    own = {plain(name.removeprefix("metadata.")): value for name, value in dialogue.fields.items()}
    texts = (name_of(own.get(plain(name))) for name in STARTS.split())
    return next((read_moment(text) for text in texts if SURE_TIME.fullmatch(text)), None)


def field_text(value: object) -> str:
    """Return a field's value as text, in which `3`, `3.0` and `"3.0 "` are the same. A blank one is empty."""
    return re.sub(r"^(-?\d+)\.0$", r"\1", name_of(value))


def field_number(value: object) -> float | None:
    """Return a field's value as a number, with true and yes as 1, or None if it is blank or is no number."""
    text = field_text(value).casefold()
    try:
        number = TRUTHS[text] if text in TRUTHS else float(DECIMAL_COMMA.sub(".", text))
    except ValueError:
        return None
    return number if isfinite(number) else None
