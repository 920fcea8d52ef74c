"""Reads what a JSON Schema says of a slot: what it means, and which values it can take."""

from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote

from .errors import TodaError

Node = Mapping[Any, Any]  # a schema, or a part of one

MAX_DEPTH = 16  # of `$ref`, `allOf`, `anyOf` and `oneOf` within each other
MAX_STEPS = 2000  # parts of the schema that one slot may draw on
MAX_VALUES = 100

PLAIN_TYPES = frozenset({"string", "number", "integer"})
TYPES = PLAIN_TYPES | {"boolean", "null", "array", "object"}
BOOLEANS = ("true", "false")
KEYWORDS = frozenset(
    {"$comment", "$defs", "$id", "$ref", "$schema", "definitions", "allOf", "anyOf", "oneOf"}
    | {"title", "description", "default", "deprecated", "example", "examples"}
    | {"type", "nullable", "const", "enum", "format", "pattern", "minLength", "maxLength"}
    | {"minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf"}
    | {"items", "prefixItems", "minItems", "maxItems", "uniqueItems"}
    | {"properties", "additionalProperties", "required"}
)
LIST, OBJECT = "a list", "an object"


class UnfillableError(Exception):
    """A slot holds one plain value, and this part of a schema asks for something else, which it names."""


def is_json_schema(given: Node) -> bool:
    """Return whether a mapping is a JSON Schema, and not slots that happen to be named as its keywords."""
    if any(key in given for key in ("$schema", "$ref", "$defs")):
        return True
    type_, fields = str(given.get("type")).casefold(), given.get("properties")
    if isinstance(fields, Mapping) and (
        type_ == "object" or (fields and all(isinstance(own, Mapping) for own in fields.values()))
    ):
        return True
    has_parts = any(is_list_of_mappings(given.get(key)) for key in ("allOf", "anyOf", "oneOf"))
    return (type_ in TYPES or has_parts) and given.keys() <= KEYWORDS


def is_list_of_mappings(given: object) -> bool:
    """Return whether this is a list of one or more mappings, and so no list of a slot's values."""
    return isinstance(given, list | tuple) and bool(given) and all(isinstance(own, Mapping) for own in given)


def is_true(flag: object) -> bool:
    """Return whether a flag is set, also where YAML has left it as text."""
    return str(flag).casefold() in ("true", "yes")


def listed_values(given: object) -> tuple[str, ...]:
    """Return a list of allowed values as text, each once, and without a null."""
    if not isinstance(given, list | tuple):
        raise TodaError("its values should be a list, such as [small, large].")
    if len(given) > MAX_VALUES + 1:  # one may be the null
        raise UnfillableError(f"over the limit of {MAX_VALUES} values")
    if not all(isinstance(own, str | int | float | None) for own in given):
        raise UnfillableError("a choice among lists or objects")
    texts = (own if isinstance(own, str) else str(own).lower() for own in given if own is not None)
    # The text of an enum's member is its value, not its name.
    values = tuple(dict.fromkeys(str.__str__(text) for text in texts if text.strip()))
    if len(values) > MAX_VALUES:
        raise UnfillableError(f"over the limit of {MAX_VALUES} values")
    return values


class Walk:
    """Follows the references of one part of a schema, and gives up on a circle or a maze of them."""

    def __init__(self, root: Node) -> None:
        self._root, self._steps = root, 0

    def resolved(self, node: object, depth: int = 0) -> Node:
        """Return a part with what its `$ref` and its `allOf` say written into it."""
        self._steps += 1
        if depth > MAX_DEPTH:
            raise UnfillableError(f"references more than {MAX_DEPTH} deep")
        if self._steps > MAX_STEPS:
            raise UnfillableError(f"made of more than {MAX_STEPS:,} parts")
        if not isinstance(node, Mapping):
            if is_true(node):  # JSON Schema's way to say "anything"
                return {}
            raise UnfillableError("not a schema")
        parts = _parts(node, "allOf")
        if len(parts) > 1:
            raise UnfillableError("an allOf of several parts")
        if "$ref" in node:
            parts.append(self._target(node["$ref"]))
        own = {key: node[key] for key in KEYWORDS - {"$ref", "allOf"} if node.get(key) is not None}
        if "const" in node:
            own["enum"] = [node["const"]]
        for part in parts:
            inner = self.resolved(part, depth + 1)
            both = [part.get("properties") for part in (inner, own)]
            own = {**inner, **own}
            if isinstance(both[0], Mapping) and isinstance(both[1], Mapping):
                own["properties"] = {**both[0], **both[1]}
        return own

    def described(self, node: object) -> tuple[object, tuple[str, ...]]:
        """Return a property's description, and its values if it can take only those."""
        description, title, values = self._read(node, 0)
        if values == ():
            raise UnfillableError("always empty")
        return description or title, listed_values(values or ())

    def _read(self, given: object, depth: int) -> tuple[object, object, tuple[str, ...] | None]:
        """Return a description, a title and the values, which are None where any words will do."""
        node = self.resolved(given, depth)
        description, title, types = node.get("description"), node.get("title"), _types(node)
        if "enum" in node:
            nullable = "null" in types or is_true(node.get("nullable"))
            values = listed_values(node["enum"])
            return description, title, tuple(own for own in values if not (nullable and own == "null"))
        if not (parts := _parts(node, "oneOf") + _parts(node, "anyOf")):
            return description, title, _values_of_types(types, node)
        _values_of_types(types, node)  # refuses a list or an object that has such parts
        options, refusals = [], []
        for part in parts:
            try:
                options.append(self._read(part, depth + 1))
            except UnfillableError as error:
                if str(error) not in (LIST, OBJECT):  # "a text or a list" can be filled with the text
                    raise
                refusals.append(error)
        options = [option for option in options if option[2] != ()]
        if refusals and not options:
            raise refusals[0]
        if len(options) == 1:
            description, title = description or options[0][0], title or options[0][1]
        if any(values is None for *_, values in options):
            return description, title, None
        return description, title, tuple(dict.fromkeys(own for *_, values in options for own in values or ()))

    def _target(self, reference: object) -> object:
        if not (isinstance(reference, str) and reference.partition("/")[0] == "#"):
            raise UnfillableError("a $ref to outside the schema")
        node: object = self._root
        for step in reference.split("/")[1:]:
            key = unquote(step).replace("~1", "/").replace("~0", "~")
            keys = dict(enumerate(node)) if isinstance(node, list) else node
            found = int(key) if isinstance(node, list) and key.isdecimal() and len(key) < 9 else key
            if not (isinstance(keys, Mapping) and found in keys):
                raise UnfillableError("a $ref to nothing")
            node = keys[found]
        return node


def _parts(node: Node, key: str) -> list[object]:
    parts = node.get(key) or []
    if not isinstance(parts, list | tuple):
        raise UnfillableError(f"its {key} is not a list")
    return list(parts)


def _types(node: Node) -> set[str]:
    given = node.get("type", [])
    names = given if isinstance(given, list | tuple) else [given]
    if not all(isinstance(name, str | None) for name in names):
        raise UnfillableError(OBJECT)
    return {(name or "null").casefold() for name in names}


def _values_of_types(types: set[str], node: Node) -> tuple[str, ...] | None:
    if unknown := types - TYPES:
        raise UnfillableError(f"of the unknown type {min(unknown)[:40]!r}")
    if types & PLAIN_TYPES:
        return None
    if "boolean" in types:
        return BOOLEANS
    if "array" in types or "items" in node or "prefixItems" in node:
        raise UnfillableError(LIST)
    if "object" in types or "properties" in node or "additionalProperties" in node:
        raise UnfillableError(OBJECT)
    return () if types else None
