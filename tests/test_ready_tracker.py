"""The ready tracker, on invented chats and schemas that its training did not have."""

import pytest

from conftest import ROOT, toda
from toda_hf import Tracker
from toda_hf.ready_models import READY

EXAMPLES = ROOT / "examples"
SLOTS = {
    "order_number": "The number of the order",
    "email": "The customer's email address",
    "day": "The day of the delivery",
    "time": "The time of the delivery",
    "size": {"description": "The size of the box", "values": ["small", "medium", "large"]},
}


@pytest.fixture(scope="module")
def tracker():
    return Tracker(slots=SLOTS)


def state_after(tracker, *texts):
    """The state after these turns, which alternate and end with the user's."""
    speakers = ["system", "user"] * len(texts)
    turns = [{"speaker": speakers[at - len(texts)], "text": text} for at, text in enumerate(texts)]
    return tracker.track(turns)[-1]["state"]


@pytest.mark.parametrize(
    ("texts", "state"),
    [
        (["Hello there"], {}),
        (["my order is KW-48213"], {"order_number": "KW-48213"}),
        (["What is your email?", "jo.okafor@example.com"], {"email": "jo.okafor@example.com"}),
        (["A large box on Friday at 7:30 pm"], {"day": "Friday", "time": "7:30 pm", "size": "large"}),
        (["Deliver it on Friday", "Friday it is.", "not Friday, Saturday"], {"day": "Saturday"}),
        (["We can deliver on Monday. Is that all right?", "yes, fine"], {"day": "Monday"}),
        (["We can deliver on Monday. Is that all right?", "no, I am away"], {}),
        (["Which day suits you?", "any day is fine"], {"day": "dontcare"}),
        (["Deliver it on Friday", "Noted.", "actually, forget the day for now"], {}),
    ],
)
def test_it_fills_described_slots(tracker, texts, state):
    assert state_after(tracker, *texts) == state


def test_a_value_is_found_far_down_a_long_list(tracker):
    towns = [
        f"{first}{second}"
        for first in ("Ash", "Oak", "Elm", "Fern")
        for second in ("by", "ton", "ford", "ley", "wick")
    ]
    slots = {"town": {"description": "The town to deliver to", "values": [*towns, "Market Deeping"]}}
    assert state_after(tracker.with_slots(slots), "please send it to market deeping") == {
        "town": "Market Deeping"
    }


def test_a_list_can_have_none_as_a_value(tracker):
    slots = {"milk": {"description": "The milk in the coffee", "values": ["oat", "whole", "none"]}}
    assert state_after(tracker.with_slots(slots), "Which milk?", "none please") == {"milk": "none"}


def test_it_tracks_a_log_from_a_tools_definition():
    run = toda(
        "evaluate", "--slots", EXAMPLES / "bike_tool.json", "--data", EXAMPLES / "bike_hire.csv", "--json"
    )
    assert run.json["results"][0]["slot_f1"] > 0.9


def test_its_two_cards_are_the_same():
    assert (READY / "tracker" / "README.md").read_text() == (
        ROOT / "model_cards" / "toda-tracker.md"
    ).read_text()
