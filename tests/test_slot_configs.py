"""The configs whose slots have descriptions, built from invented corpora and read back."""

import json
import shutil
from contextlib import suppress

import pytest
from datasets import load_dataset

from conftest import toda
from invented_corpora import write
from invented_slots import WRITTEN, sgd, write_corpora
from toda_hf import TodaError, Tracker
from toda_hf.corpora.folder import RECORD
from toda_hf.corpora.slots import written_files
from toda_hf.corpora.slots.described import read_described
from toda_hf.data.slots import Slot


def build(raw, out, *names):
    return toda("build", "--raw", raw, "--out", out, "--no-download", "--corpus", *names)


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("slots")
    write_corpora(folder / "raw")
    write(folder / "written" / "shops-01.txt", WRITTEN)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(written_files, "FOLDER", folder / "written")
        run = build(folder / "raw", folder / "toda", "slots", "multiwoz21")
    assert (run.status, "Warning" in run.err) == (0, False), run.err
    return folder / "toda"


@pytest.fixture
def package(tmp_path, monkeypatch):
    monkeypatch.setattr(written_files, "FOLDER", tmp_path / "written")
    return written_files.FOLDER


def everything(data, name):
    dialogues = []
    for split in ("train", "validation", "test"):
        with suppress(TodaError):  # a tiny corpus has no dialogue in some splits
            dialogues += read_described(str(data), f"{name}-slots", split)
    return dialogues


def states(dialogue):
    """Return the state after each user turn, with bare names and the first wordings."""
    said = [turn.state for turn in dialogue.turns if turn.speaker == "user"]
    return [{key.rpartition("-")[2]: values[0] for key, values in state.items()} for state in said]


def test_sgd_keeps_every_wording_and_the_state_of_a_service_that_is_not_in_the_turn(built):
    [dialogue] = read_described(str(built), "sgd-slots", "test")
    _, proposal, last, menu = dialogue.turns
    assert last.state == {"Ferries_1-port": ("St Ives", "Saint Ives"), "Rafts_1-port": ("dontcare",)}
    assert (last.services, last.offered) == (("Rafts_1",), {})
    assert (proposal.state, proposal.offered, menu.offered) == (None, {"Ferries_1-seats": "1"}, {})
    ferries, rafts = dialogue.services
    assert (ferries.is_in_training, rafts.is_in_training, rafts.complete) == (True, False, True)
    assert ferries.wordings == tuple(
        (
            Slot(f"{mark}port", f"{mark}The port", (), f"{mark}Boats"),
            Slot(f"{mark}seats", f"{mark}The seats", ("1", "2"), f"{mark}Boats"),
        )
        for mark in ("", "x")
    )


@pytest.mark.parametrize(("place", "wordings"), [("sgd-schemas", 2), ("elsewhere", 1)])
def test_rewordings_may_lie_apart_and_a_build_without_them_says_so(tmp_path, place, wordings):
    sgd(tmp_path / "sgd", rewordings=tmp_path / place)
    assert ("no rewordings" in build(tmp_path, tmp_path / "toda", "sgd-slots").err) == (wordings == 1)
    assert len(everything(tmp_path / "toda", "sgd")[0].services[0].wordings) == wordings


def test_m2m_has_a_service_for_each_domain_whose_wordings_share_their_values(built):
    for dialogue, name in zip(
        read_described(str(built), "m2m-slots", "train"), ("movie", "restaurant"), strict=True
    ):
        offer, answer = dialogue.turns
        assert (offer.offered, answer.state) == ({f"{name}-time": "noon"}, {f"{name}-time": ("noon",)})
        first, *others = ([slot.values for slot in wording] for wording in dialogue.services[0].wordings)
        assert any(first)
        assert others == [first, first]


def test_multiwoz_has_the_states_of_its_other_config(built):
    dialogues = read_described(str(built), "multiwoz21-slots", "test")
    assert [turn.state for dialogue in dialogues for turn in dialogue.turns] == [
        None if state is None else {pair["slot"]: (pair["value"],) for pair in state}
        for state in load_dataset(str(built), "multiwoz21-states", split="test")["state"]
    ]
    restaurant, hotel = dialogues[0].services
    assert "restaurant-time" in restaurant.keys
    assert Slot("parking", "the hotel-parking", ("yes", "no"), "a town") in hotel.wordings[0]
    assert [turn.services for turn in dialogues[0].turns[:8]] == [("restaurant",)] * 6 + [("hotel",)] * 2
    assert dialogues[1].services[0] is restaurant


def test_star_places_each_queried_value_where_it_was_typed_or_drops_the_dialogue(built):
    [dialogue] = everything(built, "star")
    first = {"Day": "Friday", "StartTimeHour": "6PM"}
    second = first | {"NumberGuests": "six"}
    assert states(dialogue) == [first, second, second | {"Day": "Monday"}]
    assert dialogue.turns[1].offered == {"party_plan-Day": "Friday"}
    assert not dialogue.services[0].complete


def test_multidogo_adds_up_its_spans_and_drops_unclear_conversations(built):
    [dialogue] = everything(built, "multidogo")
    whole = {"name": "orla keel", "claimid": "zq 41"}
    assert states(dialogue) == [{"name": "orla keel"}, whole, whole]
    assert not dialogue.services[0].complete


def test_nlupp_has_the_typed_spans_and_the_slots_of_its_domain(built):
    dialogues = sorted(everything(built, "nlupp"), key=lambda dialogue: dialogue.id)
    assert list(map(states, dialogues)) == [[{"rooms": "two"}], [{}]]
    assert dialogues[0].services[0].keys == ("hotels-date", "hotels-rooms")


def test_a_written_conversation_sets_accepts_and_withdraws_values(built):
    [dialogue] = everything(built, "support")
    asked = {"copies": "2", "note": "Shed"}
    assert states(dialogue) == [
        asked,
        asked,
        *({"copies": "2", "day": day} for day in ("Friday", "dontcare")),
    ]
    assert dialogue.turns[0].text == "a pair please,\nmarked Shed"
    assert dialogue.turns[1].offered == {"shops_01_0-day": "Friday"}
    assert dialogue.services[0].wordings[0][0] == Slot("copies", "how many keys", ("1", "2"), "key cutting")


def test_written_schemas_are_split_by_title_and_stay_put_as_files_are_added(package):
    def splits():
        return {(d.services[0].wordings[0][0].service, d.split) for d in written_files.read_written()}

    many = "".join(WRITTEN.replace("key cutting", f"shop {number}") for number in range(200))
    write(package / "b.txt", many)
    before = splits()
    write(package / "a.txt", WRITTEN + many)
    assert before < splits()
    assert len(splits()) == 201
    assert {split for _, split in before} == {"train", "validation", "test"}


@pytest.mark.parametrize(
    ("old", "new", "line", "cause"),
    [
        ("# key cutting", "key cutting", 1, "before any schema"),
        ("- day: when", "- day when", 3, "no slot"),
        ("- note:", "- day:", 4, "twice"),
        ("##", "##\n##", 5, "no turns"),
        ("copies=2", "copies=3", 6, "cannot be '3'"),
        ("note=Shed", "note=She", 6, "nobody typed"),
        ("note=Shed", "mark=Shed", 6, "sets no slot"),
        ("? | day=Friday", "? | day=Shed", 7, "nobody typed"),
        ("u | any sooner?", "x | any sooner?", 8, "no turn"),
        ("any sooner?", "any sooner? | day=", 8, "withdraw"),
    ],
)
def test_a_bad_written_line_is_refused_with_its_place(package, tmp_path, old, new, line, cause):
    write(package / "a.txt", WRITTEN.replace(old, new))
    error = build(tmp_path, tmp_path / "toda", "support-slots").error
    assert f"a.txt, line {line}: " in error
    assert cause in error


def test_a_public_copy_has_the_schemas_of_what_may_be_passed_on(built):
    listed = toda("push", built, "a/b", "--dry-run").out
    assert "data/sgd-slots/schemas.json" in listed
    assert "data/m2m-slots" not in listed
    assert "| `sgd-slots` | 2 | 1 |" in (built / "README.md").read_text(encoding="utf-8")
    assert "services" in load_dataset(str(built), "sgd-slots", split="train").features


def test_a_rebuild_replaces_its_own_schemas_but_not_edited_ones(built, tmp_path):
    own = shutil.copytree(built, tmp_path / "toda")
    (own / RECORD).unlink()
    sgd(tmp_path / "sgd", rewordings=tmp_path / "elsewhere")
    assert build(tmp_path, own, "sgd-slots").status == 0
    assert everything(own, "star") == everything(built, "star")
    (own / "data/sgd-slots/schemas.json").write_text("[]")
    assert "would be overwritten" in build(tmp_path, own, "sgd-slots").error
    with pytest.raises(TodaError, match="is damaged"):
        read_described(str(own), "sgd-slots", "train")


@pytest.mark.parametrize(
    ("config", "split", "cause"),
    [
        ("multiwoz21-states", "train", "no descriptions"),
        ("frames-slots", "train", "has no frames-slots"),
        ("sgd-slots", "dev", "Choose from train, validation, test"),
    ],
)
def test_what_cannot_be_read_is_named(built, config, split, cause):
    with pytest.raises(TodaError, match=cause):
        read_described(str(built), config, split)


def test_a_guided_tracker_trains_on_described_corpora_and_then_fills_any_slots(built, train):
    keys = {"schema_noise": 0.5, "value_noise": 0.5, "max_service_turns": 5}
    keys |= {"list_noise": 0.5, "other_talk": 0.5}
    run = train(model="guided", data=str(built), config=["sgd-slots", "multiwoz21-slots"], **keys)
    results = json.loads((run / "results.json").read_text())
    both = [results[f"eval_{name}-slots_slot_f1"] for name in ("sgd", "multiwoz21")]
    assert results["eval_slot_f1"] == pytest.approx(sum(both) / 2)
    assert "| sgd-slots |" in (run / "README.md").read_text()
    assert Tracker(run, slots={"colour": "the colour of the paint"}).slots == ["colour"]


def test_with_keep_schema_it_keeps_a_corpus_slots_and_is_scored_on_its_states(built, train):
    run = train(
        model="guided", data=str(built), config="multiwoz21-slots", keep_schema=True, closed_values=True
    )
    assert {"restaurant-food", "hotel-area"} <= set(Tracker(run).slots)
    report = toda("evaluate", "--model", run, "--data", built, "--config", "multiwoz21-states", "--json").json
    assert report["results"][0]["per_slot"].keys() == set(Tracker(run).slots)
