"""A conversation gets the same answers from a file, a list, a frame, a dataset, a session and a pipeline."""

import json
import pickle

import pandas as pd
import pytest
from datasets import Dataset
from hypothesis import given, settings
from hypothesis import strategies as st
from transformers import pipeline

import toda_hf.auto  # noqa: F401
from conftest import toda
from toda_hf import ContextTagger, Tagger, TodaError, Tracker, TripPy

TEXTS = [
    "yes",
    "that\u2019s all",
    "that's all",
    "<p>Find me a <b>ferry</b>.</p>",
    "Thanks &amp; bye",
    "  No, another one.\u00a0",
    "From where?",
]
FORMS = [
    ("dialogue_id", "speaker", "text", ("user", "system")),
    ("conversation_id", "speaker", "text", ("User", "SYSTEM")),
    ("session_id", "role", "content", ("user", "assistant")),
    ("Chat ID", "Sender", "Message", ("Customer", "Agent 2")),
]
SAID = st.lists(
    st.tuples(
        st.sampled_from(["caf\u00e9", "cafe\u0301", "b"]), st.integers(0, 1), st.sampled_from([*TEXTS, None])
    ),
    min_size=1,
    max_size=8,
)


@pytest.fixture(scope="module")
def tagger(tiny_model):
    return Tagger(tiny_model, backend="torch")


@pytest.fixture(scope="module")
def piped(tiny_model):
    return pipeline("dialogue-acts", model=str(tiny_model))


def assert_same_tags(found, expected):
    for row, other in zip(found, expected, strict=True):
        assert row["scores"] == (other["scores"] and pytest.approx(other["scores"], abs=2e-4))


@settings(max_examples=20)
@given(SAID, st.sampled_from(FORMS))
def test_every_route_gives_the_same_tags(tagger, piped, tiny_model, tmp_path_factory, said, form):
    id_key, speaker_key, text_key, names = form
    said = [("b", 0, "yes"), *said]
    rows = [{id_key: id_, speaker_key: names[side], text_key: text} for id_, side, text in said]
    path = tmp_path_factory.mktemp("route") / "log.jsonl"
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    expected = toda("tag", path, "--model", tiny_model, "--backend", "onnx-fp32").rows

    first, second = tagger.session(), tagger.session()
    live = [(first if id_ == "b" else second).add(names[side], text) for id_, side, text in said]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("warnings.warn", lambda *_, **__: None)
        frame = tagger.tag(pd.DataFrame(rows)).to_dict("records")
        with_nan = tagger.tag([row | {text_key: row[text_key] or float("nan")} for row in rows])
        for found in (
            tagger.tag(rows),
            with_nan,
            frame,
            tagger.tag(Dataset.from_list(rows)),
            live,
            piped(rows),
        ):
            assert_same_tags(found, expected)


def test_conversations_in_a_list_stay_apart(tagger, piped):
    rows = [{"conversation_id": id_, "speaker": "user", "text": "yes"} for id_ in "ab"]
    for first, second in (tagger.tag(rows), piped(rows)):
        assert first["scores"] == second["scores"]


def test_markup_and_curly_quotes_change_no_tag(tagger):
    plain, dressed = (tagger.session().add("user", text) for text in ("that's all", "<p>that\u2019s all</p>"))
    assert plain["scores"] == dressed["scores"]


def test_a_system_prompt_is_no_turn_on_any_route(tagger, piped):
    said = [("system", "Find me a ferry."), ("user", "yes"), ("assistant", "From where?"), ("user", "yes")]
    messages = [{"role": role, "content": text} for role, text in said]
    expected = [{"scores": None}, *tagger.tag(messages[1:])]
    by_message, by_name = tagger.session(), tagger.session()
    for found in (piped(messages), list(map(by_message.add, messages))):
        assert_same_tags(found, expected)
    # By its name alone, `system` may be the agent until the agent turns out to have another.
    assert_same_tags([by_name.add(*turn) for turn in said][2:], expected[2:])


def test_a_pipeline_takes_a_threshold_for_good_or_for_one_call(piped, tiny_model):
    turns = [{"speaker": "user", "text": "Thanks, bye."}]
    (usual,) = piped(turns)
    expected = [act for act, score in usual["scores"].items() if score >= 1e-4]
    assert len(expected) > len(usual["acts"])
    assert piped(turns, threshold=1e-4)[0]["acts"] == expected
    assert pipeline("dialogue-acts", model=str(tiny_model), threshold=1e-4)(turns)[0]["acts"] == expected
    assert piped(turns) == [usual]
    with pytest.raises(TodaError, match="above 0"):
        piped(turns, threshold=50)


def test_an_offer_counts_whatever_the_agent_is_called(trippy, monkeypatch):
    offers = []
    monkeypatch.setattr(
        TripPy, "changes_of", lambda _, memories: [offers.append(m.offered) or {} for m in memories]
    )
    tracker = Tracker(trippy)
    for name in ("system", "assistant"):
        turns = [
            {"speaker": name, "text": "This?", "values": {"day": "Friday"}},
            {"speaker": "user", "text": "yes"},
        ]
        tracker.track(turns)
        session = tracker.session()
        session.add(name, "This?", {"day": "Friday"})
        session.add("user", "yes")
    assert offers == [{"day": "Friday"}] * 4


@pytest.mark.parametrize("backend", ["torch", "onnx-fp32"])
def test_a_pickled_session_goes_on_where_it_was(tiny_model, backend):
    session = Tagger(tiny_model, backend=backend).session()
    session.add("system", "From where?")
    assert pickle.loads(pickle.dumps(session)).add("user", "yes") == session.add("user", "yes")


def test_a_model_in_memory_is_used_as_it_is_and_left_as_it_was(tagger, tiny_model, trippy):
    turns = [{"speaker": "user", "text": "Thanks, bye."}]
    model = ContextTagger.from_pretrained(tiny_model).train()
    assert Tagger(model, threshold=0.9).tag(turns)[0]["scores"] == tagger.tag(turns)[0]["scores"]
    assert (model.training, model.encoder.training, model.config.threshold) == (True, True, 0.5)
    assert Tracker(TripPy.from_pretrained(trippy)).track(turns) == Tracker(trippy).track(turns)
    with pytest.raises(TodaError, match="Give a tracker"):
        Tracker(model)
