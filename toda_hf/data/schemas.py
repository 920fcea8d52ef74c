"""Reads the slots to track from a mapping, a JSON Schema, tools, an SGD schema or a pydantic model."""

import warnings
from collections import Counter
from collections.abc import Mapping, Sequence

from .errors import TodaError, did_you_mean
from .json_schema import KEYWORDS, MAX_VALUES, UnfillableError, Walk, is_true
from .services import Service, find_services
from .slots import Schema, Slot

MAX_SLOTS = 300
MAX_NAME = 200  # characters, also of a value
MAX_DESCRIPTION = 5000
MAX_NAMED = 10  # of the slots that are left out, in a message

VALUES = ("values", "possible_values")  # other words for `enum`
SLOT_KEYS = KEYWORDS | set(VALUES)
FORMS = "Give a mapping of names to descriptions, a JSON Schema, a tool's definition or an SGD schema."
ONE_VALUE = "A slot holds one text, number or choice, so give each part that you need a slot of its own."


def read_schema(given: object, place: str = "slots") -> Schema:
    """Return the slots that something describes. A warning names any that cannot be filled, such as lists.

    With several tools or services, a slot is named `service-slot`.

    Args:
        given: A mapping of names to descriptions, to lists of values or to both as `description` and
            `values`; a JSON Schema; one or more tools or SGD services; a pydantic model; or `Slot`s.
        place: What a message calls it, such as its file.
    """
    try:
        if isinstance(given, list | tuple) and given and all(isinstance(own, Slot) for own in given):
            return _checked(given)
        services = find_services(given)
        slots, left_out = _slots_of(_plain(given) if services is None else services, services is not None)
        if not slots:
            raise TodaError(
                f"no slot can be filled: {_listed(left_out)}. {ONE_VALUE}"
                if left_out
                else f"it has no slot, property or parameter. {FORMS}"
            )
        schema = _checked(slots)
    except TodaError as error:
        raise TodaError(f"{place}: {error}") from None
    if left_out:
        warnings.warn(f"{place}: left out {_listed(left_out)}. {ONE_VALUE}", stacklevel=2)
    return schema


def _plain(given: object) -> list[Service]:
    """Return a mapping or a list of slots as services, one for each slot, since each may name its own."""
    if isinstance(given, Mapping) and list(given) == ["slots"]:
        given = _under_slots(given)
    if isinstance(given, Mapping):
        _check_count(len(given))
        return [Service("", [(name, _as_property(name, own))], {}) for name, own in given.items()]
    if not isinstance(given, list | tuple):
        hint = "Pass the model's class, not an instance." if hasattr(given, "model_dump") else FORMS
        raise TodaError(f"it describes no slots. {hint}")
    _check_count(len(given))
    return [_entry(own) for own in given]


def _under_slots(given: Mapping[object, object]) -> object:
    """Return what stands under a heading `slots`, unless that is the name of the only slot."""
    inner = given["slots"]
    if isinstance(inner, list | tuple) and not any(isinstance(own, Mapping) for own in inner):
        raise TodaError("the list under `slots` could be names or values. Write each as `name: description`.")
    is_slot = isinstance(inner, Mapping) and inner.keys() <= {"description", "enum", *VALUES}
    return inner if isinstance(inner, Mapping | list | tuple) and not is_slot else given


def _entry(given: object) -> Service:
    """Return an entry of a list: a name, `name: description`, or a mapping with the `name` in it."""
    if not isinstance(given, Mapping):
        return Service("", [(given, {})], {})
    if len(given) == 1 and "name" not in given:
        return Service("", [(name, _as_property(name, own)) for name, own in given.items()], {})
    if list(given) == ["name"] and len(str(given["name"]).split()) > 1:  # a slot called `name`, described
        return Service("", [("name", _as_property("name", given["name"]))], {})
    name, service = given.get("name"), _text(given.get("service"), "a service's name")
    rest = {key: own for key, own in given.items() if key not in ("name", "service", "is_categorical")}
    if not is_true(given.get("is_categorical", True)):
        rest.pop("possible_values", None)
    return Service(service, [(name, _as_property(name, rest))], {})


def _as_property(name: object, given: object) -> object:
    """Return what a mapping says of a slot as JSON Schema."""
    if isinstance(given, list | tuple):
        return {"enum": given} if given else {}
    if not isinstance(given, Mapping):
        return {"description": given}
    if stray := [str(key)[:40] for key in given if key not in SLOT_KEYS]:
        hint = did_you_mean(stray[0], ("description", "values")) or " Slots cannot be nested."
        raise TodaError(
            f"the slot {_short(name)} has the key {stray[0]!r}, not `description` or `values`.{hint}"
        )
    values = next((given[key] for key in (*VALUES, "enum") if given.get(key)), None)
    return {**given, "enum": values}


def _slots_of(services: list[Service], may_prefix: bool) -> tuple[list[Slot], list[str]]:
    """Return the slots that can be filled, and the name of each other with the reason."""
    _check_count(sum(len(service.fields) for service in services))
    slots, left_out = [], []
    for service in services:
        prefix = f"{service.name}-" if may_prefix and len(services) > 1 and service.name else ""
        for key, field in service.fields:
            name = _text(key, "a slot's name").strip()
            if name and not name.startswith(prefix):  # MultiWOZ's names have theirs already
                name = prefix + name
            is_words = isinstance(field, str) and field not in ("true", "false")
            try:
                description, values = Walk(service.root).described({"title": field} if is_words else field)
                slots.append(Slot(name, _text(description, "its description").strip(), values, service.name))
            except UnfillableError as error:
                left_out.append(f"{_short(name)} ({error})")
            except TodaError as error:
                raise TodaError(f"the slot {_short(name)}: {error}") from None
    return slots, left_out


def _checked(slots: Sequence[Slot]) -> Schema:
    _check_count(len(slots))
    for slot in slots:
        called = f"the slot {_short(slot.name)}"
        if not isinstance(slot.values, tuple) or len(slot.values) > MAX_VALUES:
            raise TodaError(f"{called} should have a tuple of at most {MAX_VALUES} values.")
        texts = [("name", slot.name), ("service", slot.service), *(("value", own) for own in slot.values)]
        for what, text in [*texts, ("description", slot.description)]:
            limit = MAX_DESCRIPTION if what == "description" else MAX_NAME
            if not isinstance(text, str) or any("\ud800" <= char <= "\udfff" for char in text[:limit]):
                raise TodaError(f"{called} has a {what} that is not text.")
            if len(text) > limit:
                raise TodaError(f"{called} has a {what} over the limit of {limit:,} characters. Shorten it.")
        if not slot.name.strip():
            raise TodaError("a slot has no name. Give it one.")
    name, count = Counter(slot.name for slot in slots).most_common(1)[0]
    if count > 1:
        raise TodaError(f"{count} slots are called {_short(name)}. Give each a name of its own.")
    return tuple(slots)


def _check_count(count: int) -> None:
    if count > MAX_SLOTS:
        raise TodaError(f"its {count:,} slots are over the limit of {MAX_SLOTS}. Keep those that you need.")


def _text(given: object, what: str) -> str:
    if not isinstance(given, str | None):
        raise TodaError(f"{what} should be text, not {type(given).__name__}.")
    return given or ""


def _short(name: object) -> str:
    return repr(name[:80] if isinstance(name, str) else "")


def _listed(names: list[str]) -> str:
    more = f" and {len(names) - MAX_NAMED} more" if len(names) > MAX_NAMED else ""
    return ", ".join(names[:MAX_NAMED]) + more
