"""The forms in which slots can be given, and what is said of those that cannot be filled."""

import json
import random
import warnings
from dataclasses import asdict
from enum import Enum
from typing import Literal

import pytest
import yaml
from pydantic import BaseModel, Field

from toda_hf import TodaError
from toda_hf.data.slots import Slot
from toda_hf.tasks.states.slot_files import load_slots

pytestmark = pytest.mark.filterwarnings("error")

PARAMETERS = {
    "type": "object",
    "properties": {
        "day": {"type": "string", "description": "The day of the ride"},
        "size": {"type": "string", "enum": ["small", "large"]},
    },
    "required": ["day"],
}
HIRE = (Slot("day", "The day of the ride", (), "hire"), Slot("size", "", ("small", "large"), "hire"))
FLAT = {"name": "hire", "description": "Hire a bike", "parameters": PARAMETERS}
MCP = {"name": "hire", "inputSchema": PARAMETERS}
SGD = {
    "service_name": "hire",
    "slots": [
        {
            "name": "day",
            "description": "The day of the ride",
            "is_categorical": False,
            "possible_values": ["Monday"],
        },
        {"name": "size", "description": "", "is_categorical": True, "possible_values": ["small", "large"]},
        {"name": "price", "description": "What it costs", "is_categorical": False, "possible_values": []},
    ],
    "intents": [{"name": "Hire", "required_slots": ["day"], "optional_slots": {"size": "small"}}],
}
FORMS = {
    "JSON Schema": PARAMETERS | {"title": "hire"},
    "a reference": {"$ref": "#/$defs/a", "$defs": {"a": PARAMETERS | {"title": "hire"}}},
    "OpenAI's chat": {"type": "function", "function": FLAT},
    "OpenAI's responses": {"type": "function", "strict": True} | FLAT,
    "a response format": {"type": "json_schema", "json_schema": {"name": "hire", "schema": PARAMETERS}},
    "a whole request": {"model": "any", "messages": [], "tools": [{"type": "function", "function": FLAT}]},
    "Anthropic": {"name": "hire", "input_schema": PARAMETERS},
    "Gemini": [{"functionDeclarations": [json.loads(json.dumps(FLAT).replace("string", "STRING"))]}],
    "MCP": MCP,
    "MCP's reply": {"jsonrpc": "2.0", "id": 1, "result": {"tools": [MCP]}},
    "beside a vendor's own tool": [{"type": "web_search"}, FLAT],
    "SGD": SGD,
    "SGD's list": [SGD],
    "slots as dicts": [asdict(slot) | {"values": list(slot.values)} for slot in HIRE],
}


def of_properties(**properties):
    return {"type": "object", "properties": properties}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_slots_from_python_json_and_yaml(form, tmp_path):
    given = FORMS[form]
    (tmp_path / "a.json").write_text(json.dumps(given, indent="\t"), encoding="utf-16")
    (tmp_path / "a.yml").write_text(yaml.safe_dump(given, sort_keys=False), encoding="utf-8-sig")
    for source in (given, json.dumps(given), tmp_path / "a.json", str(tmp_path / "a.yml"), HIRE, list(HIRE)):
        assert load_slots(source) == HIRE


def test_a_mapping_gives_descriptions_values_or_both():
    given = {"a": "Words", "b": [1, 2.5, True], "c": {"description": "Both", "values": ["x"]}, "d": None}
    slots = (Slot("a", "Words"), Slot("b", "", ("1", "2.5", "true")), Slot("c", "Both", ("x",)), Slot("d"))
    assert load_slots(given) == load_slots({"slots": given}) == slots
    assert load_slots([{name: own} for name, own in given.items()]) == slots
    assert load_slots("[day, size]") == (Slot("day"), Slot("size"))


def test_slots_named_as_a_schemas_keywords_are_slots():
    names = "type name description properties parameters function tools title items schema service_name slots"
    meanings = ["The kind", ["a", "b"], {"description": "Words"}, {"values": ["a"]}, {"enum": ["a"]}]
    chance = random.Random(0)
    for _ in range(500):
        given = {name: chance.choice(meanings) for name in chance.sample(names.split(), chance.randint(2, 5))}
        assert [slot.name for slot in load_slots(given)] == list(given)


def test_several_services_put_their_names_first():
    other = {"name": "cancel", "input_schema": of_properties(day={}, **{"cancel-why": {}})}
    slots = load_slots([FLAT, other, {"name": "ping", "description": "Takes nothing"}])
    assert [slot.name for slot in slots] == ["hire-day", "hire-size", "cancel-day", "cancel-why"]
    assert [slot.service for slot in slots] == ["hire", "hire", "cancel", "cancel"]


@pytest.mark.parametrize(
    ("schema", "description", "values"),
    [
        ({"type": "boolean", "title": "Helmet"}, "Helmet", ("true", "false")),
        ({"type": ["integer", "null"], "enum": [1, 2, None]}, "", ("1", "2")),
        ({"const": "x"}, "", ("x",)),
        ({"oneOf": [{"const": "s", "title": "Small"}, {"const": "l"}], "title": "Size"}, "Size", ("s", "l")),
        ({"anyOf": [{"$ref": "#/$defs/a~1b"}, {"type": "null"}]}, "Inner", ("x", "y")),
        ({"allOf": [{"$ref": "#/$defs/a~1b"}], "description": "Outer"}, "Outer", ("x", "y")),
        ({"anyOf": [{"enum": ["x"]}, {"type": "string"}, {"type": "array"}]}, "", ()),
        (True, "", ()),
    ],
)
def test_a_property(schema, description, values):
    given = of_properties(a=schema) | {"$defs": {"a/b": {"enum": ["x", "y"], "description": "Inner"}}}
    assert load_slots(given) == (Slot("a", description, values),)


def test_a_pydantic_model_and_a_tool_held_in_one():
    class Size(Enum):
        SMALL = "small"

    class Hire(BaseModel):
        day: str = Field(description="The day")
        size: Size | None = None
        bikes: Literal[1, 2] = 1

    class Tool(BaseModel):
        name: str
        input_schema: dict

    assert load_slots(Hire) == (
        Slot("day", "The day", (), "Hire"),
        Slot("size", "Size", ("small",), "Hire"),
        Slot("bikes", "Bikes", ("1", "2"), "Hire"),
    )
    assert load_slots([Tool(name="hire", input_schema=PARAMETERS)]) == HIRE
    with pytest.raises(TodaError, match="class, not an instance"):
        load_slots(Hire(day="Monday"))


@pytest.mark.parametrize(
    ("schema", "reason"),
    [
        ({"type": "array", "items": {"enum": ["x"]}}, "a list"),
        ({"anyOf": [{"type": "array"}, {"type": "null"}]}, "a list"),
        ({"properties": {"street": {}}}, "an object"),
        ({"enum": list(range(101))}, "over the limit of 100 values"),
        ({"$ref": "other.json#/a"}, "to outside the schema"),
        ({"$ref": "#/$defs/missing"}, "to nothing"),
        ({"$ref": "#/properties/odd"}, "more than 16 deep"),
        ({"anyOf": [{"$ref": "#/properties/odd"}] * 50}, "more than 16 deep"),
        ({"allOf": [{}, {}]}, "several parts"),
        ({"type": "date"}, "unknown type 'date'"),
    ],
)
def test_what_cannot_be_filled_is_named_and_left_out(schema, reason):
    with pytest.warns(UserWarning, match=f"slots: left out 'odd' .*{reason}.*a slot of its own"):
        assert load_slots(of_properties(day={}, odd=schema)) == (Slot("day"),)
    with pytest.raises(TodaError, match=f"no slot can be filled: 'odd' .*{reason}"):
        load_slots(of_properties(odd=schema))


def test_a_file_keeps_what_was_typed(tmp_path):
    (tmp_path / "a.yaml").write_text("no: [yes, no, 07:30, 1.50, 010]\non:\n")
    assert load_slots(tmp_path / "a.yaml") == (
        Slot("no", "", ("yes", "no", "07:30", "1.50", "010")),
        Slot("on"),
    )
    assert load_slots('{"price": [1.50]}')[0].values == ("1.50",)


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.yaml", "day: One\nday: Two", "line 2: day is set twice"),
        ("a.json", '{"day": "One", "day": "Two"}', "'day' is set twice"),
        ("a.json", '{"day": "One",\n}', "line [12], column .*not JSON"),
        ("a.yaml", "hotel:\n  area: Where", "'hotel' has the key 'area'.*cannot be nested"),
        ("a.yaml", "day:\n  descripton: When", "Did you mean 'description'"),
        ("a.yaml", "size:\n  values: small, large", "'size': its values should be a list"),
        ("a.yaml", "a: &a {description: x}\n<<: *a", "line 2: `<<` is not supported"),
        ("a.yaml", "slots: [day, size]", "names or values"),
        ("a.yaml", "", "describes no slots"),
        ("a.yaml", "[day, day]", "2 slots are called 'day'"),
        ("a.json", '{"type": "function", "function": {"name": "ping"}}', "has no slot"),
        ("a.json", json.dumps([FLAT, {"name": "b", "parameters": {"day": "x"}}]), "entry 2 is no tool"),
        ("a.json", json.dumps({"oneOf": [PARAMETERS, PARAMETERS]}), "a choice among objects"),
        ("a.json", json.dumps({f"s{n}": "" for n in range(301)}), "301 slots are over the limit of 300"),
        ("a.json", json.dumps({"day": "x" * 5001}), "over the limit of 5,000 characters"),
        ("a.json", '{"day": "\\ud800"}', "not text"),
        (
            "a.yaml",
            "0: &0 [x]\n" + "".join(f"{n + 1}: &{n + 1} [*{n}, *{n}]\n" for n in range(40)),
            "aliases",
        ),
        ("a.json", "[" * 100_000, "nested too deeply"),
        ("a.json", " " * 2_000_001, "over the limit of 2,000,000 bytes"),
    ],
    ids=lambda text: text[:30],
)
def test_a_mistake_names_the_file(name, text, message, tmp_path):
    (tmp_path / name).write_text(text)
    with pytest.raises(TodaError, match=f"{name}.*{message}"):
        load_slots(tmp_path / name)


def test_any_json_gives_slots_or_a_message():
    keys = "type name properties parameters function tools $ref enum anyOf allOf const slots service_name a"
    leaves = ["object", "function", "string", "#", "#/properties/a", "", None, 1, True]
    chance = random.Random(0)

    def invent(depth):
        kind = chance.random() if depth else 1
        if kind < 0.55:
            return {key: invent(depth - 1) for key in chance.sample(keys.split(), chance.randint(0, 4))}
        return [invent(depth - 1) for _ in range(2)] if kind < 0.7 else chance.choice(leaves)

    read = 0
    for _ in range(3000):
        given = chance.choice([invent(4), [invent(3)], of_properties(a=invent(3))])
        try:
            with warnings.catch_warnings(action="ignore"):
                slots = load_slots(given)
        except TodaError:
            continue
        assert load_slots([asdict(slot) for slot in slots]) == slots
        read += 1
    assert read > 100
