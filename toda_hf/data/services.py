"""Finds the tools or services in a schema, whichever vendor's form it has, and the fields of each."""

from collections.abc import Mapping
from typing import Any, NamedTuple

from .errors import TodaError, first_line
from .json_schema import (
    MAX_DEPTH,
    Node,
    UnfillableError,
    Walk,
    is_json_schema,
    is_list_of_mappings,
    is_true,
)

MAX_SERVICES = 1000

# Where OpenAI and Gemini, Anthropic, MCP, Gemini again and a response format keep a tool's JSON Schema.
PARAMETERS = (
    "parameters",
    "input_schema",
    "inputSchema",
    "parametersJsonSchema",
    "parameters_json_schema",
    "schema",
)
ONE_TOOL = ("function", "json_schema")
MANY_TOOLS = ("tools", "functions", "functionDeclarations", "function_declarations")


class Service(NamedTuple):
    """A tool or a service, with a JSON Schema for each field, whose references start from `root`."""

    name: str
    fields: list[tuple[object, object]]
    root: Node


def find_services(given: object, depth: int = 0) -> list[Service] | None:
    """Return the tools or services that something defines, or None if it is in no form that has any."""
    if depth > MAX_DEPTH:
        raise TodaError(f"its tools are nested more than {MAX_DEPTH} deep. Give a plain list of them.")
    if isinstance(given, list | tuple):
        return _in_list(given, depth)
    if isinstance(given, type) and hasattr(given, "model_json_schema"):
        return [_of_json_schema(_schema_of_class(given), given.__name__)]
    if not isinstance(given, type) and hasattr(given, "model_dump"):  # a tool, as a vendor's SDK holds it
        given = given.model_dump(mode="json", by_alias=True, exclude_none=True)
    return _in_mapping(given, depth) if isinstance(given, Mapping) else None


def _in_list(given: list[Any] | tuple[Any, ...], depth: int) -> list[Service] | None:
    if len(given) > MAX_SERVICES:
        raise TodaError(f"it is over the limit of {MAX_SERVICES:,} entries. Keep those that you need.")
    services: list[Service] = []
    strays = []
    for number, item in enumerate(given, start=1):
        if isinstance(item, list | tuple):
            raise TodaError(f"its entry {number} is a list within the list. Give one plain list.")
        if (found := find_services(item, depth + 1)) is not None:
            services += found
        elif not _takes_nothing(item):
            strays.append(number)
        elif "name" in item:
            services.append(Service(str(item["name"]), [], {}))
        if len(services) > MAX_SERVICES:
            raise TodaError(f"it is over the limit of {MAX_SERVICES:,} tools. Keep those that you need.")
    if not any(service.root for service in services):
        return None
    if strays:
        raise TodaError(
            f"its entry {strays[0]} is no tool or service, as the others are. "
            'Give it a `name`, and `parameters` such as {"type": "object", "properties": {...}}.'
        )
    return services


def _takes_nothing(item: object) -> bool:
    """Return whether this could be a tool without parameters, such as a vendor's own search."""
    return isinstance(item, Mapping) and not any(item.get(key) for key in (*PARAMETERS, *ONE_TOOL, "slots"))


def _in_mapping(given: Node, depth: int) -> list[Service] | None:
    name = given.get("name")
    if isinstance(given.get("service_name"), str) and is_list_of_mappings(given.get("slots")):
        return [_of_sgd(given)]
    if isinstance(name, str):
        for key in PARAMETERS:
            if isinstance(schema := given.get(key), Mapping) and is_json_schema(schema):
                return [_of_json_schema(schema, name)]
        if given.get("type") == "function" and _takes_nothing(given):
            return [Service(name, [], given)]
    for key in ONE_TOOL:
        if isinstance(tool := given.get(key), Mapping) and isinstance(tool.get("name"), str):
            return find_services({**tool, "type": "function"}, depth + 1)
    for key in MANY_TOOLS:
        if is_list_of_mappings(given.get(key)):
            return find_services(given[key], depth + 1) or []
    if "jsonrpc" in given and isinstance(given.get("result"), Mapping):  # an MCP server's whole reply
        return find_services(given["result"], depth + 1)
    return [_of_json_schema(given)] if is_json_schema(given) else None


def _schema_of_class(class_: Any) -> Node:
    try:
        return dict(class_.model_json_schema())
    except (TypeError, RuntimeError) as error:  # pydantic's own errors are of these kinds
        raise TodaError(f"{class_.__name__} has no JSON Schema ({first_line(error)}).") from error


def _of_json_schema(root: Node, name: str = "") -> Service:
    called = repr(name[:60]) if name else "it"
    try:
        schema = Walk(root).resolved(root)
    except UnfillableError as error:
        raise TodaError(f"{called} cannot be read ({error}). List its fields under `properties`.") from None
    choices = [schema[key] for key in ("anyOf", "oneOf") if is_list_of_mappings(schema.get(key))]
    if any("properties" in part or "$ref" in part for parts in choices for part in parts):
        raise TodaError(f"{called} is a choice among objects. List all its fields under `properties`.")
    fields, title = schema.get("properties") or {}, schema.get("title")
    if not isinstance(fields, Mapping):
        raise TodaError(f"{called} should have a mapping of names to schemas under `properties`.")
    return Service(name or (title if isinstance(title, str) else ""), list(fields.items()), root)


def _of_sgd(service: Node) -> Service:
    intents = service["intents"] if is_list_of_mappings(service.get("intents")) else []
    lists = [intent.get(key) for intent in intents for key in ("required_slots", "optional_slots")]
    # The others are results, such as a phone number, which only the system gives.
    taken = {
        name for own in lists if isinstance(own, list | Mapping) for name in own if isinstance(name, str)
    }
    fields: list[tuple[object, object]] = []
    for slot in service["slots"]:
        name, values = slot.get("name"), slot.get("possible_values")
        if not taken or not isinstance(name, str) or name in taken:
            # A slot that is not categorical lists mere examples.
            listed = {"enum": values} if values and is_true(slot.get("is_categorical", True)) else {}
            fields.append((name, {"description": slot.get("description"), **listed}))
    return Service(service["service_name"], fields, service)
