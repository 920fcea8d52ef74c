"""The schema-guided tracker, on a tiny model that has learnt the invented bookings."""

import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

from conftest import python, toda
from invented_states import BOOKING_SLOTS, booking, rows_of
from toda_hf import GuidedTracker, TodaError, Tracker, fine_tune

TURNS = [{"speaker": speaker, "text": text} for speaker, text, _ in booking()]
TEXTS = st.lists(
    st.sampled_from(["I", "need", "quay", "10:30", "Wawel", "[SEP]", "İ", "\ud83d", "😀", "yes", "\n"])
)
DIALOGUES = st.lists(
    st.tuples(st.sampled_from(["user", "system"]), TEXTS.map(" ".join)), min_size=1, max_size=6
)


@pytest.fixture(scope="module")
def tracker(guided):
    return Tracker(guided)


def states(rows):
    return [row["state"] for row in rows]


@pytest.mark.parametrize("changed", [{}, {"food": "dontcare", "area": "old town", "name": "Café Orla"}])
def test_it_copies_takes_an_offer_picks_from_a_list_refers_and_clears(tracker, changed):
    rows = rows_of([booking(**changed)])
    assert states(tracker.track([row | {"state": None} for row in rows])) == states(rows)


def test_each_value_has_a_confidence_and_the_turn_that_set_it(tracker):
    *_, last, answer = tracker.track(TURNS)
    turns = {"restaurant-area": 0, "restaurant-food": 2, "restaurant-name": 4, "hotel-area": 6}
    assert last["state_turns"] == turns | {"hotel-parking": 6}
    assert last["state_scores"].keys() == last["state"].keys()
    assert all(0.5 < score <= 1 for score in last["state_scores"].values())
    assert answer["state_scores"] is answer["state_turns"] is None


def test_a_value_comes_back_as_it_was_typed(tracker):
    (row,) = tracker.track([{"speaker": "user", "text": "I need a restaurant in the Old  Town."}])
    assert row["state"] == {"restaurant-area": "Old  Town"}


def test_the_order_of_the_slots_does_not_matter(guided, tracker):
    backwards = Tracker(guided, slots=dict(reversed(BOOKING_SLOTS.items())))
    for row, other in zip(tracker.track(TURNS)[::2], backwards.track(TURNS)[::2], strict=True):
        assert row["state"] == other["state"]
        assert row["state_scores"] == pytest.approx(other["state_scores"], abs=1e-3)


def test_onnx_runtime_and_torch_agree(guided, tracker):
    for row, other in zip(
        tracker.track(TURNS)[::2], Tracker(guided, backend="torch").track(TURNS)[::2], strict=True
    ):
        assert row["state"] == other["state"]
        assert row["state_scores"] == pytest.approx(other["state_scores"], abs=1e-3)
    assert states(Tracker(guided, backend="onnx").track(TURNS)) == states(tracker.track(TURNS))


@given(DIALOGUES)
def test_live_turns_give_what_a_whole_dialogue_does_and_every_value_was_typed_or_listed(tracker, said):
    rows = tracker.track([{"speaker": speaker, "text": text} for speaker, text in said])
    session = tracker.session()
    assert [session.add(speaker, text)["state"] for speaker, text in said] == states(rows)
    heard = "".join(row["text"] for row in rows).encode(errors="ignore").decode()
    for value in session.state.values():
        listed = ("dontcare", "yes", "no", "polish", "nepalese", "cornish")
        assert value in listed or all(word in heard for word in value.split())


def test_a_session_carries_on_after_pickling(tracker):
    session = tracker.session()
    for turn in TURNS[:4]:
        session.add(turn)
    assert pickle.loads(pickle.dumps(session)).add(TURNS[4]) == tracker.track(TURNS)[4]


def test_a_bots_own_list_of_offers_is_remembered(tracker):
    session = tracker.session()
    for turn in TURNS[:3]:
        session.add(turn)
    session.add("system", "Shall I book it?", values={"restaurant-name": "Keel House"})
    assert session._memory.offered == {"restaurant-name": "Keel House"}


def test_a_schema_too_large_for_one_pass_is_split(guided):
    slots = {f"extra-{number}": "a table for the hotel today " * 6 for number in range(120)} | BOOKING_SLOTS
    (row,) = Tracker(guided, slots=slots).track(TURNS[:1])
    assert row["state"]["restaurant-area"] == "quay"


def test_the_end_of_a_very_long_turn_is_read(tracker):
    text = "Thanks, bye. " * 5_000 + "\n" + "Thanks" + " " * 400 + "\nI need a restaurant in the hills."
    assert tracker.track([{"speaker": "user", "text": text}])[0]["state"]["restaurant-area"] == "hills"


def test_it_runs_without_torch(guided):
    script = """
        import json, sys
        from toda_hf import Tracker
        rows = Tracker(sys.argv[1]).track([{"speaker": "user", "text": "I need a restaurant in the quay."}])
        print(json.dumps([rows[0]["state"], "torch" in sys.modules]))
    """
    assert python(script, guided) == [{"restaurant-area": "quay"}, False]


@pytest.mark.slow
def test_its_pipeline_runs_without_toda(guided, tracker):
    script = """
        import json, sys
        from transformers import pipeline
        track = pipeline("dialogue-state", model=sys.argv[1], trust_remote_code=True)
        turns, slots = map(json.loads, sys.argv[2:])
        print(json.dumps([track(turns), track(turns, slots=slots)]))
    """
    fewer = dict(list(BOOKING_SLOTS.items())[:4])
    whole, part = python(script, guided, json.dumps(TURNS), json.dumps(fewer), without_toda=True)
    assert states(whole) == states(tracker.track(TURNS))
    assert states(part) == states(Tracker(guided, slots=fewer).track(TURNS))


def test_own_slots_start_from_a_guided_tracker_and_keep_its_weights(guided, tmp_path):
    rows = rows_of([booking(area=area) for area in ("quay", "hills", "old town")])
    results = fine_tune(rows, tmp_path / "own", slots=BOOKING_SLOTS, base_model=str(guided), max_steps=2)
    assert results["eval_joint_goal_accuracy"] == 1
    assert Tracker(tmp_path / "own").slots == list(BOOKING_SLOTS)


def test_a_labelled_slot_that_the_schema_lacks_is_refused(guided, tmp_path):
    slots = {name.replace("time", "times"): own for name, own in BOOKING_SLOTS.items()}
    with pytest.raises(
        TodaError, match=r"has the slot 'restaurant-time', which --slots lacks.*restaurant-times"
    ):
        fine_tune(rows_of([booking()] * 3), tmp_path / "own", slots=slots, base_model=str(guided))


def test_slots_and_models_that_do_not_go_together_are_refused(guided, trippy):
    with pytest.raises(TodaError, match="only the slots that it was trained on"):
        Tracker(trippy, slots=BOOKING_SLOTS)
    with pytest.raises(TodaError, match="Describe the slots"):
        Tracker()
    model = GuidedTracker.from_pretrained(guided)
    model.config.slots = None
    with pytest.raises(TodaError, match="fills the slots that you describe"):
        Tracker(model)


def test_it_is_scored_as_any_tracker_is(guided, state_dataset):
    report = toda(
        "evaluate", "--model", guided, "--data", state_dataset, "--config", "multiwoz21-states", "--json"
    )
    assert report.json["results"][0]["joint_goal_accuracy"] == 1
