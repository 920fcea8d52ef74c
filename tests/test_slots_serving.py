"""`POST /track` with the server's slots, or with a request's own."""

import json
import pickle
from dataclasses import replace

import pytest
from fastapi.testclient import TestClient

from slot_examples import SLOTS, TOOL, TURNS
from toda_hf import Tagger, Tracker
from toda_hf.serve import create_app
from toda_hf.serve.snapshot import Snapshot

pytest_plugins = ["slot_fixtures"]

OTHER = json.loads(TOOL.read_text())


@pytest.fixture(scope="module")
def tagger(tiny_model):
    return Tagger(tiny_model)


@pytest.fixture(scope="module")
def tracker(untrained_tracker):
    return Tracker(untrained_tracker, slots=SLOTS)


@pytest.fixture(scope="module")
def client(tagger, tracker):
    return TestClient(create_app(tagger, tracker))


def track(client, status=200, **request):
    response = client.post("/track", content=json.dumps(request))
    assert response.status_code == status, response.text
    return response.json()


def test_a_requests_slots_stand_in_for_the_servers_for_that_request(client, tracker, untrained_tracker):
    assert track(client, turns=TURNS, slots=OTHER)["turns"] == Tracker(untrained_tracker, slots=TOOL).track(
        TURNS
    )
    assert track(client, turns=TURNS)["turns"] == tracker.track(TURNS)


def test_a_tracker_of_other_slots_keeps_them_in_another_process(tracker):
    other = tracker.with_slots(TOOL)
    assert pickle.loads(pickle.dumps(other)).track(TURNS) == other.track(TURNS) != tracker.track(TURNS)


def test_a_server_without_a_tracker_answers_with_the_ready_one(as_ready_tracker, tagger, tracker):
    with TestClient(create_app(tagger)) as client:
        reply = track(client, turns=TURNS, slots=SLOTS | {"extras": {"type": "array"}})
        assert reply["turns"] == tracker.track(TURNS)
        assert "left out 'extras'" in reply["warnings"][0]
        assert "send `slots`" in track(client, 404, turns=TURNS)["error"]
        body = client.get("/openapi.json").json()["paths"]["/track"]["post"]["requestBody"]
        assert track(client, **body["content"]["application/json"]["schema"]["examples"][0])["turns"]


def test_a_live_conversation_goes_on_at_any_server_with_the_same_slots(
    as_ready_tracker, client, tagger, tracker
):
    messages = [
        {"role": "system", "content": "Be brief."},
        {"role": "user", "content": "polish food \ud83d"},
        {"role": "assistant", "content": None, "tool_calls": [{"id": "1", "function": {"name": "find"}}]},
        {"role": "tool", "tool_call_id": "1", "content": "[]"},
        {"role": "assistant", "content": "In the north?"},
        {"role": "user", "content": "yes"},
    ]
    servers = [(client, {}), (TestClient(create_app(tagger)), {"slots": SLOTS})]
    reply, found = {"session": "new"}, []
    for at, message in enumerate(messages):
        server, slots = servers[at % 2]
        reply = track(server, turns=[message], session=reply["session"], **slots)
        found += reply["turns"]
    assert found == tracker.track(messages)
    assert "other slots" in track(client, 400, turns=TURNS, session=reply["session"], slots=OTHER)["error"]


@pytest.mark.parametrize(
    "change",
    [
        {"scores": {}},
        {"scores": dict.fromkeys(SLOTS, float("nan"))},
        {"turns": dict.fromkeys(SLOTS, 99)},
        {"topic": {"unknown": True}},
        {"system": "x" * 50_000},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_memory_that_the_tracker_could_not_have_is_refused(client, change):
    snapshot = Snapshot.from_text(track(client, turns=TURNS, session="new")["session"])
    session = snapshot.model_copy(update={"memory": replace(snapshot.memory, **change)}).as_text()
    assert "session is damaged" in track(client, 400, turns=TURNS, session=session)["error"]


def test_a_request_cannot_name_a_file_or_ask_for_endless_work(client):
    assert "the slots themselves" in track(client, 400, turns=TURNS, slots=str(TOOL))["error"]
    assert "has no slot" in track(client, 400, turns=TURNS, slots={})["error"]
    slots = {f"slot {number}": "" for number in range(250)}
    for request in ({"turns": [{"messages": TURNS * 201}]}, {"turns": TURNS * 201, "session": "new"}):
        assert "may have 1,000 turns" in track(client, 400, slots=slots, **request)["error"]
