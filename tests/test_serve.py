"""`toda serve` and `toda chat --json`."""

import io
import json
import re
import signal
import socket
import subprocess
import sys
from base64 import urlsafe_b64encode
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection

import numpy as np
import pytest
from fastapi.testclient import TestClient
from hypothesis import given
from hypothesis import strategies as st

from conftest import toda
from invented_states import SPLITS, rows_of
from toda_hf import Tagger, Tracker, review
from toda_hf.serve import create_app
from toda_hf.serve.snapshot import Snapshot

TURNS = [
    {"speaker": "user", "text": "hello some polish food"},
    {"speaker": "system", "text": "Polish food, right?"},
    {"speaker": "user", "text": "yes"},
    {"speaker": "user", "text": "thanks bye"},
]
JSON_VALUES = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.text(max_size=4)
    | st.sampled_from(["user", "tool", "new"]),
    lambda inner: (
        st.lists(inner, max_size=3)
        | st.dictionaries(st.sampled_from(["speaker", "text", "role", "content", "id", "messages"]), inner)
    ),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def tagger(signalling):
    return Tagger(signalling)


@pytest.fixture(scope="module")
def client(tagger):
    with TestClient(create_app(tagger, max_megabytes=0.1)) as own:
        yield own


def post(client, route="/tag", status=200, **request):
    response = client.post(route, json=request)
    assert response.status_code == status, response.text
    return response.json()


def one_by_one(clients, turns, route="/tag"):
    """Send each turn to the next of several servers, and give the turns and the last reply."""
    reply, found = {"session": "new"}, []
    for at, turn in enumerate(turns):
        reply = post(clients[at % len(clients)], route, turns=[turn], session=reply["session"])
        found += reply["turns"]
    return found, reply


def chat(monkeypatch, model, *lines):
    text = "".join((line if isinstance(line, str) else json.dumps(line)) + "\n" for line in lines)
    monkeypatch.setattr(sys, "stdin", io.StringIO(text))
    return toda("chat", "--json", "--model", model).rows


def test_the_routes_answer_as_the_library_does(client, tagger):
    assert post(client, turns=TURNS) == {"turns": tagger.tag(TURNS), "warnings": []}
    assert post(client, "/review", turns=TURNS)["reviews"] == review(TURNS, model=tagger)
    assert client.get("/health").json()["routes"] == ["/tag", "/review", "/track"]
    assert "--tracker" in post(client, "/track", 404, turns=TURNS)["error"]


def test_a_log_with_its_own_keys_can_be_described(client, tagger):
    turns = [{"who": "Kim", "said": "yes"}, {"who": "Sam", "said": "bye"}]
    layout = {"speaker_column": "who", "text_column": "said", "user": "Kim"}
    assert post(client, turns=turns, **layout)["turns"] == tagger.tag(turns, **layout)


def test_a_warning_comes_back_with_its_own_request_only(tagger):
    with TestClient(create_app(tagger)) as client:  # pytest sets the hook for warnings anew for each test
        for _ in range(2):
            assert "have acts already" in post(client, turns=[TURNS[0] | {"acts": ["x"]}])["warnings"][0]
            assert post(client, turns=TURNS)["warnings"] == []


def test_the_openapi_page_has_examples_that_work(client):
    assert client.get("/").status_code == 200
    paths = client.get("/openapi.json").json()["paths"]
    assert set(paths) == {"/tag", "/review", "/track", "/health"}
    for route in ("/tag", "/review"):
        (example,) = paths[route]["post"]["requestBody"]["content"]["application/json"]["schema"]["examples"]
        post(client, route, **example)


def test_requests_at_once_do_not_mix(client, tagger):
    dialogues = [[TURNS[number * at % 4] for at in range(number + 1)] for number in range(32)]
    with ThreadPoolExecutor(32) as pool:
        replies = list(pool.map(lambda turns: post(client, turns=turns)["turns"], dialogues))
    for turns, tagged in zip(dialogues, replies, strict=True):
        for one, other in zip(tagged, tagger.tag(turns), strict=True):
            assert one["scores"] == pytest.approx(other["scores"], abs=2e-4)


def test_a_live_conversation_goes_on_in_any_server_of_the_same_model(client, tagger, signalling):
    turns, reply = one_by_one([client, TestClient(create_app(Tagger(signalling, backend="torch")))], TURNS)
    session = tagger.session()
    for served, turn in zip(turns, TURNS, strict=True):
        assert served["scores"] == pytest.approx(session.add(turn)["scores"], abs=2e-4)
    assert reply["outcome_scores"] == pytest.approx(session.outcome_scores, abs=2e-4)
    assert post(client, turns=[], session=reply["session"])["outcome"] == session.outcome


def test_a_prompt_is_forgotten_across_requests_once_the_assistant_speaks(client, tagger):
    turns = [{"speaker": "system", "text": "no"}, TURNS[0], {"speaker": "assistant", "text": "Which area?"}]
    served, _ = one_by_one([client], turns)
    assert served[-1]["scores"] == pytest.approx(tagger.tag(turns)[-1]["scores"], abs=2e-4)


@pytest.mark.slow
@pytest.mark.parametrize("family", ["bert", "udat"])
def test_every_family_of_tagger_can_be_live(families, family):
    tagger = Tagger(families[family])
    client = TestClient(create_app(tagger))
    assert one_by_one([client], TURNS)[0] == list(map(tagger.session().add, TURNS))
    assert "acts only" in post(client, "/review", 404, turns=TURNS)["error"]


@pytest.mark.slow
def test_a_tracker_answers_whole_and_live(tagger, trippy):
    turns = [{key: row[key] for key in ("speaker", "text")} for row in rows_of(SPLITS["train"][:1])]
    tracker = Tracker(trippy)
    client, expected = TestClient(create_app(tagger, tracker)), tracker.track(turns)
    assert any(turn["state"] for turn in expected)
    assert post(client, "/track", turns=turns)["turns"] == expected
    served, reply = one_by_one([client], turns, "/track")
    assert served == expected
    assert "another model" in post(client, "/tag", 400, turns=[], session=reply["session"])["error"]


def test_a_session_that_does_not_fit_the_model_is_refused(client):
    saved = one_by_one([client], TURNS[:1])[1]["session"]
    snapshot = Snapshot.from_text(saved)
    size = len(snapshot.memory) * 3 // 16
    changes = [
        {"memory": urlsafe_b64encode(np.full(size, np.nan, "<f4").tobytes()).decode()},
        {"memory": snapshot.memory[16:]},
        {"opening": [("Kim", "hello")]},
    ]
    damaged = [snapshot.model_copy(update=change).as_text() for change in changes]
    for session in ["", "é", saved[:-8], saved.swapcase(), *damaged]:
        assert "session is damaged" in post(client, status=400, turns=TURNS, session=session)["error"]


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (b"{", "not JSON"),
        (b"\xff", "not JSON"),
        (b"[" * 50_000, "nests too deeply"),
        (b'{"speaker": "user", "text": "hi"}', "Send the turns"),
        (b'{"reward": 1, "messages": []}', "keys of its own in a list"),
        (b'{"turns": [], "sesion": "new"}', "Did you mean 'session'"),
        (b'{"turns": [{"speaker": "user", "message": "hi"}], "session": "new"}', "found the keys"),
        (b'{"turns": [{"chat_id": 1}, {"chat_id": 2}], "session": "new"}', "several ids"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mistake_gets_one_line_that_names_it(client, body, message):
    response = client.post("/tag", content=body)
    assert response.status_code == 400
    assert message in response.json()["error"]


@given(st.sampled_from(["/tag", "/review"]), st.lists(JSON_VALUES, max_size=3), st.booleans())
def test_no_json_makes_the_server_fail(client, route, turns, live):
    assert client.post(route, json={"turns": turns} | ({"session": "new"} if live else {})).status_code < 500


def test_a_large_request_is_refused_with_or_without_its_length(client):
    for content in (b" " * 100_001, iter([b" " * 60_000] * 2)):
        response = client.post("/tag", content=content)
        assert (response.status_code, "limit of 0.1 MB" in response.text) == (413, True)


def test_a_token_guards_the_models_but_not_the_health_route(tagger):
    client = TestClient(create_app(tagger, token="s3cret"))
    for header, status in (("", 401), ("Bearer s3cre", 401), ("Bearer s3cret", 200)):
        assert client.post("/tag", json=TURNS, headers={"Authorization": header}).status_code == status
    assert client.get("/health").status_code == 200


def test_an_empty_token_or_a_busy_port_stops_the_command(monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        assert "Change --host or --port" in toda("serve", "--port", port).error
        monkeypatch.setenv("TODA_TOKEN", "")
        assert "cannot be empty" in toda("serve", "--port", port).error


@pytest.mark.slow
def test_the_command_serves_on_loopback_and_refuses_before_a_large_body_comes(signalling, tagger):
    command = [sys.executable, "-c", "from toda_hf.cli import main; main()", "serve", "--port=0"]
    with subprocess.Popen([*command, f"--model={signalling}"], stderr=subprocess.PIPE, text=True) as server:
        try:
            port = int(re.search(r"http://127\.0\.0\.1:(\d+)", server.stderr.readline())[1])
            with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
                connection.request("POST", "/tag", json.dumps(TURNS))
                assert json.load(connection.getresponse())["turns"] == tagger.tag(TURNS)
                connection.request("POST", "/tag", headers={"Content-Length": str(10**12)})
                assert connection.getresponse().status == 413
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.stderr.read(), server.wait()) == ("", 0)


def test_json_lines_keep_interleaved_conversations_apart(signalling, tagger, monkeypatch):
    lines = [turn | {"dialogue_id": name} for turn in TURNS for name in "ab"]
    replies = chat(monkeypatch, signalling, *lines, "", lines[0])
    session = tagger.session()
    expected = [session.add(turn)["scores"] for turn in TURNS]
    assert [reply["scores"] for reply in replies[1:-1:2]] == expected
    assert (replies[-2]["outcome_scores"], replies[-1]["scores"]) == (session.outcome_scores, expected[0])


def test_a_bad_line_gets_an_error_and_the_next_an_answer(signalling, tagger, monkeypatch):
    lines = ["hello", "x" * 4_000_001, {"turns": TURNS, "route": "review"}, TURNS]
    first, second, third, fourth = chat(monkeypatch, signalling, *lines)
    assert "not JSON" in first["error"] and "over the limit" in second["error"]
    assert (third["reviews"], fourth["turns"]) == (review(TURNS, model=tagger), tagger.tag(TURNS))


def test_typed_chat_shows_the_signals_and_the_outcome_so_far(signalling, tagger, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.StringIO("yes\n"))
    _, signals, outcome = toda("chat", "--model", signalling).out.strip().split(" | ")
    session = tagger.session()
    assert re.findall(r"(\S+) [01]\.\d\d", signals) == session.add("user", "yes")["signals"]
    assert outcome == f"so far: {session.outcome} {session.outcome_scores[session.outcome]:.2f}"
