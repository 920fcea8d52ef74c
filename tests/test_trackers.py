"""Both trackers, through `Tracker`, `toda track` and transformers."""

import json
import re

import pandas as pd
import pytest
import torch
from datasets import Dataset
from huggingface_hub import ModelCard
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.torch import load_file
from torch.testing import assert_close
from transformers import AutoModel, pipeline

import toda_hf.auto  # noqa: F401
from conftest import python, toda
from invented_states import SPLITS, booking, rows_of
from toda_hf import Tagger, TodaError, Tracker, TripPy
from toda_hf.models.trippy_heads import KEEP, SPAN

ROWS = rows_of([booking(), booking("old town", "dontcare", "Café Orla", "19:45", cancels=False)])
TURNS = [{key: row[key] for key in ("dialogue_id", "speaker", "text")} for row in ROWS]
NEW_TIMES = ["10:45", "12:30", "19:15"]


def states(turns):
    return [turn["state"] for turn in turns]


def test_it_copies_refers_clears_and_knows_dontcare(any_tracker):
    assert Tracker(any_tracker).track(TURNS) == ROWS


def test_interleaved_dialogues_and_live_sessions_give_the_same_states(any_tracker):
    tracker = Tracker(any_tracker)
    first, second = ROWS[:10], ROWS[10:]
    mixed = [turn for pair in zip(TURNS[:10], TURNS[10:], strict=True) for turn in pair]
    assert tracker.track(mixed) == [row for pair in zip(first, second, strict=True) for row in pair]
    session = tracker.session()
    live = [session.add({"user": "customer", "system": "bot"}[row["speaker"]], row["text"]) for row in second]
    assert states(live) == states(second)
    assert session.state == second[-2]["state"]


def test_a_new_value_comes_back_as_typed_and_a_known_one_as_it_is_known(trippy):
    turns = [
        {"speaker": s, "text": text} for s, text, _ in booking("OLD  TOWN", name="Café Wawel", time="10:45")
    ]
    state = Tracker(trippy).track(turns)[4]["state"]
    assert (state["restaurant-area"], state["restaurant-time"]) == ("old town", "10:45")


def test_trippy_copies_new_values_though_it_was_trained_on_known_ones_alone(train, tracker_keys):
    dialogues = [booking(name=name, time=time) for name in ("Wawel", "Keel House") for time in NEW_TIMES]
    tracked = Tracker(train(**tracker_keys["trippy"], max_steps=200)).track(
        [row | {"state": None} for row in rows_of(dialogues)]
    )
    assert [turn["state"].get("restaurant-time") for turn in tracked[4::10]] == NEW_TIMES * 2


def test_trippy_takes_an_offer_that_the_system_lists_but_does_not_say(trippy):
    session = Tracker(trippy).session()
    for speaker, text, _ in booking()[:3]:
        session.add(speaker, text)
    session.add("system", "It is good. Shall I book it?", values={"restaurant-name": "Zur Möwe"})
    assert session.add("user", "Yes, book a table at 10:30.")["state"]["restaurant-name"] == "Zur Möwe"


@pytest.mark.parametrize(("closed", "expected"), [(False, "nearby"), (True, "10:45")])
def test_with_closed_values_a_span_that_fits_the_slot_beats_a_likelier_one(trippy, closed, expected):
    tracker = pipeline("dialogue-state", model=str(trippy))
    model = tracker.model
    model.config.closed_values = closed
    slot = model.config.slots.index("restaurant-time")

    def scripted(module, inputs, logits):
        gate, span, refer = (torch.zeros_like(own) for own in logits)
        gate[..., KEEP], gate[:, slot, SPAN] = 10, 20
        span[:, 1, slot], span[:, 2, slot, 0], span[:, 4, slot, 1] = 10, 9, 9
        return gate, span, refer

    model.heads.register_forward_hook(scripted)
    assert tracker([{"speaker": "user", "text": "nearby 10:45"}])[0]["state"] == {"restaurant-time": expected}


def test_any_text_gives_a_state_of_the_models_slots(any_tracker):
    tracker = Tracker(any_tracker)
    odd = st.sampled_from(
        ["", " ", "[SEP] </s> <extra_id_0>", "quay " * 2_000, "a" * 5_000, "\ud83d", "😀 10:"]
    )

    @settings(max_examples=10)
    @given(st.lists(st.tuples(st.sampled_from(["user", "system"]), st.text(max_size=30) | odd), max_size=4))
    def check(said):
        turns = [{"speaker": speaker, "text": text} for speaker, text in said]
        for turn, result in zip(turns, tracker.track(turns), strict=True):
            assert (result["state"] is not None) == (turn["speaker"] == "user" and bool(turn["text"].strip()))
            assert set(result["state"] or ()) <= set(tracker.slots)

    check()


def test_frames_and_datasets_come_back_as_they_came(trippy):
    tracker = Tracker(trippy)
    frame = pd.DataFrame(TURNS).rename(columns={"text": "said"})
    assert list(tracker.track(frame, text_column="said")["state"]) == states(ROWS)
    tracked = tracker.track(Dataset.from_list(TURNS))["state"]
    assert [state and {k: v for k, v in state.items() if v} for state in tracked] == states(ROWS)


@pytest.mark.parametrize("ending", ["csv", "xlsx", "parquet", "jsonl"])
def test_what_track_writes_is_read_back_as_states(trippy, tmp_path, ending):
    log, out = tmp_path / "log.csv", tmp_path / f"out.{ending}"
    pd.DataFrame(TURNS).to_csv(log, sep=";", index=False)
    assert toda("track", log, "--model", trippy, "-o", out).status == 0
    [scores] = toda("evaluate", "--model", trippy, "--data", out, "--json").json["results"]
    assert (scores["turns"], scores["joint_goal_accuracy"]) == (10, 1)
    assert "--prefix" in toda("track", out, "--model", trippy).error


def test_track_reads_transcripts_and_nested_messages(trippy, tmp_path):
    names = {"user": "Customer", "system": "Agent"}
    (tmp_path / "log.txt").write_text("\n".join(f"{names[s]}: {text}" for s, text, _ in booking()))
    assert states(toda("track", tmp_path / "log.txt", "--model", trippy).rows) == states(ROWS[:10])
    messages = [{"role": s.replace("system", "assistant"), "content": text} for s, text, _ in booking()]
    (tmp_path / "log.json").write_text(json.dumps({"messages": messages}))
    [talk] = toda("track", tmp_path / "log.json", "--model", trippy, "--nested").rows
    assert states(talk["messages"]) == states(ROWS[:10])


def test_a_tracker_and_a_tagger_are_not_mistaken_for_each_other(trippy, tiny_model):
    with pytest.raises(TodaError, match="toda track"):
        Tagger(trippy)
    with pytest.raises(TodaError, match="toda tag"):
        Tracker(tiny_model)


def test_it_reloads_and_saves_again_unchanged(any_tracker, tmp_path):
    AutoModel.from_pretrained(any_tracker).save_pretrained(tmp_path)
    assert_close(
        *(load_file(folder / "model.safetensors") for folder in (any_tracker, tmp_path)), atol=0, rtol=0
    )
    assert pipeline("dialogue-state", model=str(tmp_path))(TURNS) == ROWS


def test_mintl_writes_the_same_for_a_dialogue_alone_as_among_others_that_end_sooner(mintl):
    tracker, size = Tracker(mintl), len(booking())
    shifted = [turn | {"dialogue_id": at} for at in range(0, size, 2) for turn in TURNS[at:size]]
    alone = [turn for at in range(0, size, 2) for turn in tracker.track(TURNS[at:size])]
    assert states(tracker.track(shifted)) == states(alone)
    assert states(alone[:size]) == states(ROWS[:size])


@pytest.mark.slow
def test_without_toda_the_pipeline_gives_the_same_states(trippy, mintl, tmp_path):
    script = """
        import json, sys
        from transformers import pipeline

        tracks = [pipeline("dialogue-state", model=path, trust_remote_code=True) for path in sys.argv[2:]]
        print(json.dumps([track(json.loads(sys.argv[1])) for track in tracks]))
    """
    assert python(script, json.dumps(TURNS), trippy, mintl, without_toda=True, cwd=tmp_path) == [ROWS, ROWS]


def test_the_card_holds_the_measured_scores_and_its_snippets_run(any_tracker, monkeypatch, capsys):
    card = ModelCard.load(any_tracker / "README.md")
    results = json.loads((any_tracker / "results.json").read_text())
    assert card.data.eval_results[0].metric_value == round(results["eval_joint_goal_accuracy"], 4)
    assert str(any_tracker.parents[1]) not in card.content
    monkeypatch.chdir(any_tracker)
    capsys.readouterr()
    for snippet in re.findall(r"```python\n(.*?)```", card.text, re.DOTALL):
        exec(snippet, {})
    first, second = capsys.readouterr().out.splitlines()
    assert first == second
    assert "'state': {" in first


@pytest.mark.parametrize("architecture", ["distilbert", "roberta"])
def test_trippy_trains_over_other_encoders(train, tracker_keys, make_encoder, architecture):
    folder = train(
        **tracker_keys["trippy"] | {"base_model": str(make_encoder(architecture)), "max_tokens": 180}
    )
    assert TripPy.from_pretrained(folder).config.encoder_config.model_type == architecture
    assert len(Tracker(folder).track(rows_of(SPLITS["dev"])[1:2] + TURNS)) == len(TURNS) + 1
