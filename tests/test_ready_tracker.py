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
        (["What time suits you?", "any time"], {"time": "dontcare"}),
        pytest.param(
            ["Which day suits you?", "any day is fine"],
            {"day": "dontcare"},
            marks=pytest.mark.xfail(strict=True, reason="It frees the time too, as its card says."),
        ),
        (["Deliver it on Friday", "Noted.", "actually, forget the day for now"], {}),
    ],
)
def test_it_fills_described_slots(tracker, texts, state):
    assert state_after(tracker, *texts) == state


@pytest.mark.parametrize(
    ("text", "state"),
    [
        ("from Leeds to Hull please", {"from": "Leeds", "to": "Hull"}),
        ("to leeds from YORK", {"from": "York", "to": "Leeds"}),
        ("leaving York, going to Hull", {"from": "York", "to": "Hull"}),
        ("two tickets to York", {"to": "York"}),
        ("Book me a haircut on Monday", {}),
    ],
)
def test_slots_that_share_a_list_are_told_apart_and_other_talk_fills_none(tracker, text, state):
    stations = ["Leeds", "York", "Hull"]
    slots = {
        "from": {"description": "The station that the train leaves from", "values": stations},
        "to": {"description": "The station that the train goes to", "values": stations},
        "day": "The day of the train journey",
    }
    assert state_after(tracker.with_slots(slots), text) == state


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
