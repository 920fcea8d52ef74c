"""The six augmentations: their labels stay true."""

import sys

import pytest
from datasets import load_dataset
from hypothesis import given
from hypothesis import strategies as st

from conftest import toda
from invented_states import SPLITS, booking, bookings, rows_of
from toda_hf import TodaError, augment_turns, group_dialogues

ROWS = rows_of(SPLITS["train"])


@pytest.fixture
def reword(monkeypatch):
    """Gives a turn's new text, where a model writes these beams for it."""

    def reword(text, beams, method="paraphrase", **labelling):
        class Scripted:
            def __init__(self, *_):
                pass

            def __call__(self, texts, *_, **__):
                return [beams for _ in texts]

        monkeypatch.setattr(f"toda_hf.augment.{method}.Generator", Scripted)
        return augment_turns([{"dialogue_id": "a", "speaker": "user", "text": text} | labelling], method)[-1][
            "text"
        ]

    return reword


def new_of(rows, method, **options):
    result = augment_turns(rows, method, **options)
    assert result[: len(rows)] == [row | {"source_id": None, "augmentation": None} for row in rows]
    return [dialogue["turns"] for dialogue in group_dialogues(result[len(rows) :])]


@given(st.integers(0, 1_000))
def test_a_replaced_entity_changes_in_every_turn_and_state(seed):
    sources = bookings(5, seed)
    made = new_of(rows_of(sources), "entity-replacement", seed=seed)
    assert made
    for turns in made:
        source, state = sources[int(turns[0]["source_id"][1:])], turns[6]["state"]
        values = [state[f"restaurant-{name}"] for name in ("area", "food", "name", "time")]
        expected = booking(*values, cancels="restaurant-time" not in source[8][2])
        assert [(turn["speaker"], turn["text"]) for turn in turns] == [turn[:2] for turn in expected]
        assert [turn["state"] for turn in turns[::2]] == [turn[2] for turn in expected[::2]]
        assert state != source[6][2]
        assert (values[1] == "dontcare") == (source[6][2]["restaurant-food"] == "dontcare")


def test_a_value_that_is_also_called_by_a_part_of_its_name_stays():
    turns = booking(name="Keel House")
    turns[5] = ("system", "The Keel is booked.", {})
    made = new_of(rows_of([turns, *SPLITS["train"]]), "entity-replacement")[0]
    assert made[6]["state"]["restaurant-name"] == "Keel House"
    assert made[6]["state"]["restaurant-time"] != "10:30"


def test_a_slip_of_the_labels_is_not_spread():
    made = new_of(rows_of([*SPLITS["train"], booking(area="Wednesday")]), "entity-replacement")
    assert len(made) > len(SPLITS["train"])
    assert "Wednesday" not in {turns[6]["state"]["restaurant-area"] for turns in made}


def test_sequential_has_the_last_state_and_all_the_acts():
    rows = [row | {"labels": [f"act{at}"]} for at, row in enumerate(rows_of([booking()]))]
    [turns] = new_of(rows, "sequential")
    assert len(turns) == 6
    assert turns[2]["text"] == " ".join(row["text"] for row in rows[2:7:2])
    assert (turns[2]["state"], turns[2]["labels"]) == (rows[6]["state"], ["act2", "act4", "act6"])


@pytest.mark.parametrize("method", ["crop", "rotate"])
def test_a_parse_rewrites_the_users_turns_and_keeps_values_and_negations(parser, method):
    made = new_of(ROWS, method)
    assert len(made) == len(SPLITS["train"])
    for turns in made:
        for turn, (speaker, text, state) in zip(
            turns, SPLITS["train"][int(turns[0]["source_id"][1:])], strict=True
        ):
            old, new = (
                sorted(own.replace(".", " ").replace(",", " ").split()) for own in (text, turn["text"])
            )
            assert new == old if method == "rotate" else set(new) <= set(old)
            assert turn["text"] == text if speaker == "system" else turn["state"] == state
            assert all(value in turn["text"] for value in (*state.values(), " not ") if value in text)


def test_a_missing_parser_gives_the_install_line(parser, monkeypatch):
    with pytest.raises(TodaError, match="python -m spacy download en_core_web_absent"):
        augment_turns(ROWS, "crop", model="en_core_web_absent")
    monkeypatch.setitem(sys.modules, "spacy", None)
    with pytest.raises(TodaError, match=r"pip install 'toda-hf\[parse\]'"):
        augment_turns(ROWS, "rotate")


def test_paraphrase_takes_the_longest_beam_that_is_true(reword):
    beams = ["To Leeds, thanks.", "Take me to Leeds now.", "Take me somewhere nice, would you."]
    assert reword("I go to Leeds.", beams, state={"to": "leeds"}) == beams[1]


@pytest.mark.parametrize(
    ("text", "rewrite", "labelling"),
    [
        ("Book it at 10:30.", "Reserve it at 10.", {"state": {"time": "10:30"}}),
        ("I don't want the quay.", "I want the quay.", {"state": {}}),
        ("From Ely to Leeds.", "From Leeds to Ely.", {"state": {"from": "ely", "to": "leeds"}}),
        ("I leave from Ely.", "I am a graduate of Ely.", {"state": {"from": "ely"}}),
        ("No. I do need parking.", "I don't need parking.", {"state": {}}),
        ("Any area will do.", "That is fine.", {"state": {"area": "dontcare"}}),
        ("Thanks, and the address?", "And the address?", {"labels": ["request", "thank_you"]}),
    ],
)
@pytest.mark.parametrize("method", ["paraphrase", "translate"])
def test_a_rewrite_that_would_make_its_labels_false_is_dropped_and_counted(
    reword, caplog, method, text, rewrite, labelling
):
    caplog.set_level("INFO", "toda_hf")
    assert reword(text, [rewrite], method, **labelling) == text
    assert "Dropped 1 rewrites" in caplog.text
    assert reword(text, [f"Well. {text}"], method, **labelling) == f"Well. {text}"


def test_a_seed_and_a_level_choose_the_dialogues():
    made = [new_of(ROWS, "entity-replacement", level=0.25, seed=seed) for seed in (1, 1, 2)]
    assert len(made[0]) == 7
    assert made[0] == made[1] != made[2]


@pytest.mark.parametrize("config", ["multiwoz21-states", "sgd-universal"])
def test_the_command_enlarges_only_the_training_split(state_dataset, train, tmp_path, config):
    words = ["augment", "--data", state_dataset, "--config", config, "--method", "sequential"]
    assert toda(*words, "--out", tmp_path / "more").status == 0
    old, new = (load_dataset(str(folder), config) for folder in (state_dataset, tmp_path / "more"))
    for name, split in old.items():
        kept, added = new[name].to_list()[: len(split)], new[name].to_list()[len(split) :]
        assert [{key: row[key] for key in split.features} for row in kept] == split.to_list()
        assert {row["source_id"] for row in added} == set(split["dialogue_id"] if name == "train" else ())
        assert all(row["augmentation"] == "sequential" for row in added)
    model = "trippy" if "states" in config else "context"
    assert (train(model=model, data=str(tmp_path / "more"), config=config) / "model.safetensors").is_file()
    assert "train.parquet" in toda("push", tmp_path / "more", "a/b", "--dry-run").out
    assert "overwritten" in toda(*words, "--out", state_dataset).error


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--method", "rotation"], "Did you mean 'rotate'?"),
        (["--method", "crop", "--level", "150%"], "at most 1"),
        (["--method", "translate", "--model", "nobody/nothing"], "Name any sequence-to-sequence model"),
    ],
)
def test_a_mistake_writes_nothing(state_dataset, tmp_path, flags, message):
    words = ["augment", "--data", state_dataset, "--config", "sim-m-states", "--out", tmp_path / "more"]
    assert message in toda(*words, *flags).error
    assert not list(tmp_path.iterdir())


def test_each_method_of_a_recipe_gets_its_own_model(train, tracker_keys, t5, parser):
    keys = {"augment": ["crop", "paraphrase"], "augment_level": 0.1, "augment_model": {"paraphrase": str(t5)}}
    card = (train(**tracker_keys["trippy"], **keys) / "README.md").read_text(encoding="utf-8")
    assert f"- {t5.name}" in card
    assert str(t5) not in card


def test_a_recipe_augments_a_taggers_data_too(make_recipe):
    run = toda("train", make_recipe(config="sgd-universal", augment="sequential"))
    assert run.status == 0, run.err
    assert "sequential made 1 dialogues of 1" in run.err
