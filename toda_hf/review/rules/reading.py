"""Reads a user's file of rules, and refuses any rule that would not check what it seems to."""

import re
from collections import Counter
from fractions import Fraction
from pathlib import Path
from typing import Any

from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.logs.fields import field_number, field_text
from toda_hf.review.rules.events import FORMS, Event
from toda_hf.review.rules.kinds import AFTER, ALWAYS, BEFORE, LIMIT, NEVER, Rule
from toda_hf.training.keys import parse_yaml

MAX_FILE_BYTES = 200_000
MAX_CHOICES = 1000  # in one list

COMMON_KEYS = ("name", "where", "tolerate")
OWN_KEYS = {
    ALWAYS: ("within",),
    NEVER: (),
    BEFORE: ("needs", "within"),
    AFTER: ("needs", "within"),
    LIMIT: ("at_most", "at_least"),
}
KEYS = {*COMMON_KEYS, *OWN_KEYS, *(key for keys in OWN_KEYS.values() for key in keys)}


def read_rules(path: Path) -> list[Rule]:
    """Return the rules of a YAML file, which is a list of them, by itself or under `rules`."""
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES + 1)
    if len(content) > MAX_FILE_BYTES:
        raise TodaError(f"{path} is over the limit of {MAX_FILE_BYTES:,} bytes for rules.")
    try:
        given = parse_yaml(content.decode("utf-8-sig"), str(path))
    except UnicodeDecodeError:
        raise TodaError(f"{path} is not UTF-8 text. Save it as that.") from None
    if isinstance(given, dict) and [key.casefold() for key in given] == ["rules"]:
        (given,) = given.values()
    if not (isinstance(given, list) and given):
        raise TodaError(f"{path} should hold a list of rules, each starting with a dash: `- never: loop`.")
    rules = []
    for number, keys in enumerate(given, start=1):
        place = f"{path}, rule {number}"
        try:
            rules.append(_rule(keys, place))
        except TodaError as error:
            raise TodaError(f"{place}: {error}") from None
    name, count = Counter(rule.name for rule in rules).most_common(1)[0]
    if count > 1:
        raise TodaError(f"{path}: {count} rules are called {name!r}. Give each a `name` of its own.")
    return rules


def _rule(given: object, place: str) -> Rule:
    keys = _keys_of(given)
    kind = next(key for key in keys if key in OWN_KEYS)
    if kind == LIMIT:
        parts = _limit(keys)
    elif kind in (ALWAYS, NEVER):
        parts = {"needs" if kind == ALWAYS else "triggers": _events(keys, kind)}
    elif "needs" in keys:
        parts = {"triggers": _events(keys, kind), "needs": _events(keys, "needs")}
    else:
        raise TodaError(f"say what must come {kind} it, as in `needs: user affirm`.")
    if "within" in keys:
        if not (turns := re.fullmatch(r"([1-9][0-9]{0,8})( turns?)?", _text(keys, "within"))):
            raise TodaError("`within` should be a number of turns, from 1.")
        parts["within"] = int(turns[1])
    if "tolerate" in keys:
        parts["tolerate"] = _share(_text(keys, "tolerate"))
    if "where" in keys:
        parts["where"] = _where(keys["where"])
    described = [f"{key} {' or '.join(_texts(keys, key))}" for key in keys if key != "where"]
    described += [
        f"where {name} is {' or '.join(sorted(own))}" for name, own in parts.get("where", {}).items()
    ]
    name = _text(keys, "name") if "name" in keys else ", ".join(described)
    rule = Rule(name=name, place=place, kind=kind, **parts)
    if rule.needs_review and (kind in (BEFORE, AFTER) or rule.within):
        raise TodaError(
            "an outcome is of the whole conversation, so it goes only in a plain `always` or `never`."
        )
    return rule


def _keys_of(given: object) -> dict[str, object]:
    """Return a rule's keys in their usual spelling, once it is sure that they make one kind of rule."""
    if not isinstance(given, dict):
        raise TodaError("it should be lines of `key: value`, such as `never: loop`.")
    keys = {re.sub(r"[ -]", "_", key.casefold()): value for key, value in given.items()}
    if len(keys) < len(given):
        raise TodaError("a key is set twice.")
    for key in keys:
        if key not in KEYS:
            hint = did_you_mean(key[:40], KEYS) or f" There are {', '.join(sorted(KEYS))}."
            raise TodaError(f"a rule has no key {key[:40]!r}.{hint}")
    kinds = [key for key in keys if key in OWN_KEYS]
    if len(kinds) != 1:
        raise TodaError(f"it should have exactly one of {', '.join(OWN_KEYS)}. Start each rule with a dash.")
    allowed = (*OWN_KEYS[kinds[0]], *COMMON_KEYS)
    if stray := [key for key in keys if key not in (*kinds, *allowed)]:
        raise TodaError(f"`{kinds[0]}` takes no `{stray[0]}`, only {', '.join(allowed)}.")
    return keys


def _limit(keys: dict[str, object]) -> dict[str, Any]:
    bounds = {key: field_number(_text(keys, key)) for key in OWN_KEYS[LIMIT] if key in keys}
    numbers = {key: bound for key, bound in bounds.items() if bound is not None}
    if not numbers or numbers != bounds:
        raise TodaError("`limit` needs a plain number under `at_most` or `at_least`.")
    if len(numbers) == 2 and numbers["at_least"] > numbers["at_most"]:
        raise TodaError("`at_least` is above `at_most`.")
    return {"column": _text(keys, LIMIT), **numbers}


def _events(keys: dict[str, object], key: str) -> tuple[Event, ...]:
    events = tuple(map(Event.parse, _texts(keys, key, f"{FORMS}, or a list of those")))
    for event in events:
        if event.kind in ("tool", "tool-error") and re.search(r",| or |\|", event.value):
            raise TodaError("name several tools as a list, as in `[tool cancel_*, tool refund_*]`.")
    return events


def _share(text: str) -> Fraction:
    found = re.fullmatch(r"([0-9]{0,3}[.,]?[0-9]{1,9}) ?(%?)", text)
    share = Fraction(found[1].replace(",", ".")) / (100 if found[2] else 1) if found else None
    if share is None or share >= 1:
        raise TodaError("`tolerate` should be a share of the conversations under 100%, such as `10%`.")
    return share


def _where(given: object) -> dict[str, frozenset[str]]:
    if not (isinstance(given, dict) and given):
        raise TodaError("`where` should give fields with their values, as in `where: {team: billing}`.")
    return {name: frozenset(field_text(own).casefold() for own in _texts(given, name)) for name in given}


def _texts(keys: dict[str, object], key: str, wanted: str = "a value, or a list of values") -> list[str]:
    given = keys[key]
    values = given if isinstance(given, list) else [given]
    if not (0 < len(values) <= MAX_CHOICES and all(isinstance(own, str) and own.strip() for own in values)):
        raise TodaError(f"`{key[:40]}` should have {wanted}.")
    return [str(value).strip() for value in values]


def _text(keys: dict[str, object], key: str) -> str:
    given = keys[key]
    if not (isinstance(given, str) and given.strip()):
        raise TodaError(f"`{key}` should have one value.")
    return given.strip()
