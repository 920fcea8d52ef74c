"""Slots and turns for the tests of `--slots`."""

from conftest import ROOT

TOOL = ROOT / "examples" / "bike_tool.json"
SLOTS = {"food": "the kind of food", "area": ["north", "quay"]}
COLUMNS = ["state", "state_scores", "state_turns"]
TURNS = [
    {"speaker": "user", "text": "hello some polish food"},
    {"speaker": "system", "text": "Polish food in the north, right?"},
    {"speaker": "user", "text": "yes"},
    {"speaker": "system", "text": "Which day?"},
    {"speaker": "user", "text": "thanks bye"},
]
