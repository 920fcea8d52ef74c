"""A context model that also gives signals and outcomes, and reads long turns in pieces."""

import csv
import io
import json
import pickle

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from transformers import AutoModel, pipeline

from conftest import toda
from toda_hf import ContextTagger, Tagger, fine_tune
from toda_hf.data.dialogue import Turn
from toda_hf.data.labels import OUTCOMES, SIGNALS, may_perform
from toda_hf.models.pieces import pieces_of

LONG = "Polish food. Which area? Nothing matches.\nOrla is cheap. Need more? booked ."
TURNS = [
    {"speaker": "user", "text": "hello some polish food"},
    {"speaker": "system", "text": LONG},
    {"speaker": "user", "text": "thanks bye"},
]


def numbers(turns):
    return np.array([[*turn["scores"].values(), *turn["signal_scores"].values()] for turn in turns])


def test_signals_follow_the_acts_and_belong_to_their_speakers(signalling):
    for turn in Tagger(signalling).tag(TURNS):
        assert list(turn) == ["speaker", "text", "acts", "scores", "signals", "signal_scores"]
        assert list(turn["signal_scores"]) == list(SIGNALS)
        assert turn["signals"] == [name for name, score in turn["signal_scores"].items() if score >= 0.5]
        for name, score in turn["signal_scores"].items():
            assert (score > 0) == may_perform(turn["speaker"], name)


def test_a_model_without_signals_adds_no_keys(tiny_model):
    tagger = Tagger(tiny_model)
    assert list(tagger.tag(TURNS)[0]) == ["speaker", "text", "acts", "scores"]
    session = tagger.session()
    session.add("user", "hello")
    assert (tagger.signals, session.outcome) == ([], None)


def test_every_backend_session_and_pipeline_agrees(signalling):
    expected = numbers(Tagger(signalling, backend="torch").tag(TURNS))
    outcomes = []
    for backend in ("torch", "onnx-fp32"):
        tagger = Tagger(signalling, backend=backend)
        session = tagger.session()
        np.testing.assert_allclose(numbers(tagger.tag(TURNS)), expected, atol=2e-4)
        np.testing.assert_allclose(numbers(map(session.add, TURNS)), expected, atol=2e-4)
        assert pickle.loads(pickle.dumps(session)).outcome_scores == session.outcome_scores
        outcomes.append(session.outcome_scores)
    assert outcomes[0] == pytest.approx(outcomes[1], abs=2e-4)
    assert sum(outcomes[0].values()) == pytest.approx(1, abs=1e-3)
    piped = pipeline("dialogue-acts", model=str(signalling), trust_remote_code=True)(TURNS)
    np.testing.assert_allclose(numbers(piped), expected, atol=2e-4)


def test_a_logs_own_signals_column_stays(signalling, tmp_path):
    (tmp_path / "log.csv").write_text("dialogue_id,speaker,text,signals\n1,user,hello,wifi weak\n")
    run = toda("tag", tmp_path / "log.csv", "--model", signalling, "-o", tmp_path / "out.csv")
    assert run.status == 0, run.err
    (row,) = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text(encoding="utf-8-sig")))
    assert row["signals"] == "wifi weak"
    assert list(json.loads(row["toda_signal_scores"])) == list(SIGNALS)
    (turn,) = Tagger(signalling).tag([TURNS[0] | {"signals": 3}])
    assert (turn["signals"], list(turn["toda_signal_scores"])) == (3, list(SIGNALS))


def test_a_long_turn_has_the_labels_of_all_its_pieces(signalling):
    tagger = Tagger(signalling, backend="torch")
    pieces = [{"speaker": "system", "text": piece.text} for piece in pieces_of(Turn("system", LONG), 30)]
    assert len(pieces) == 4
    (whole,) = numbers(tagger.tag([TURNS[1]]))
    np.testing.assert_allclose(whole, numbers(tagger.tag(pieces)).max(0), atol=2e-4)


@given(st.text("ab .?\n1", min_size=1, max_size=200), st.integers(5, 60))
def test_pieces_are_short_and_lose_nothing(text, limit):
    pieces = [piece.text for piece in pieces_of(Turn("user", text), limit)]
    assert "".join("".join(pieces).split()) == "".join(text.split())
    assert max(map(len, pieces)) <= limit or not text.strip()


def test_training_on_the_support_corpus_teaches_signals_outcomes_and_emoji(train, tmp_path):
    build = toda("build", "--corpus", "support", "--raw", tmp_path, "--out", tmp_path / "ds", "--no-download")
    assert build.status == 0, build.err
    keys = {"piece_characters": 200, "emoji": True, "calibrate": True, "max_eval_dialogues": 20}
    run = train(data=str(tmp_path / "ds"), config={"support": 0.1}, **keys)
    results = json.loads((run / "results.json").read_text())
    assert {"eval_signal_micro_f1", "eval_outcome_accuracy"} <= set(results)
    assert list(results["temperatures"]) == ["labels", "signals", "outcomes"]
    tagger = Tagger(run)
    assert (tagger.signals, tagger.outcomes) == (list(SIGNALS), list(OUTCOMES))
    ids = ContextTagger.from_pretrained(run).tokenizer(["👍", "👎"], add_special_tokens=False)["input_ids"]
    assert ids[0] != ids[1]


def test_heads_that_a_run_cannot_teach_are_dropped(train, signalling):
    assert Tagger(train(base_model=str(signalling))).signals == []


def test_toda_acts_defines_signals_and_outcomes():
    lines = toda("acts").out.splitlines()
    assert {"hold (system)", "frustration (user)", *OUTCOMES} <= set(lines)


def test_evaluate_scores_signals_and_outcomes(signalling, tmp_path):
    tagger = Tagger(signalling)
    session = tagger.session()
    tagged = [session.add(turn) for turn in TURNS]
    wrong = next(name for name in OUTCOMES if name != session.outcome)
    rows = [
        turn | {"dialogue_id": at, "labels": ["inform"], "signals": tag["signals"], "outcome": outcome}
        for at, outcome in enumerate([session.outcome, wrong, wrong, wrong, "pending"])
        for turn, tag in zip(TURNS, tagged, strict=True)
    ]
    (log := tmp_path / "log.json").write_text(json.dumps(rows))
    report = toda("evaluate", "--model", signalling, "--data", log, "--json").json
    assert [(own["turns"], own["micro_f1"]) for own in report["signals"]] == [(10, 1), (5, 1)]
    assert report["outcomes"] == {"dialogues": 4, "accuracy": 0.25}
    assert "4 dialogues: 25.0% right" in toda("evaluate", "--model", signalling, "--data", log).out


def test_signal_odds_and_outcome_temperature_change_their_own_heads(signalling, tmp_path):
    rows = [
        turn | {"dialogue_id": at, "labels": "inform|bye", "signals": "[]"}
        for at in range(9)
        for turn in TURNS
    ]
    (log := tmp_path / "log.json").write_text(json.dumps(rows))
    keys = {"base_model": str(signalling), "max_steps": 1, "calibrate": True, "bf16": False}

    def first_turn(name, **adjustment):
        fine_tune(log, tmp_path / name, **keys, **adjustment)
        session = Tagger(tmp_path / name).session()
        tag = session.add(TURNS[0])
        problem, outcomes = tag["signal_scores"]["problem"], list(session.outcome_scores.values())
        return tag["scores"], problem / (1 - problem), np.ptp(np.log(outcomes))

    acts, odds, gap = first_turn("plain")
    assert first_turn("raised", signal_odds=3)[:2] == (acts, pytest.approx(3 * odds, rel=0.02))
    assert first_turn("softer", outcome_temperature=3) == (acts, odds, pytest.approx(gap / 3, rel=0.02))


def test_a_topic_encoder_holds_the_vectors_of_turns_near_its_own(train, encoder):
    def vectors(model):
        batch = ContextTagger.from_encoder(encoder).tokenizer(["hello some polish food"], return_tensors="pt")
        return model.eval()(**batch)[0].mean(1)

    def likeness(**keys):
        run = train(max_steps=30, learning_rate=5e-3, **keys)
        own, plain = ContextTagger.from_pretrained(run).encoder, AutoModel.from_pretrained(encoder)
        return torch.cosine_similarity(vectors(own), vectors(plain)).item()

    assert likeness(topic_encoder=str(encoder), topic_weight=5) > 0.97 > likeness()
