import csv
import json
import re
import subprocess
import sys

import pytest

from conftest import toda
from toda_hf import Tagger, TodaError, fine_tune
from toda_hf.logs.reading import read_log
from toda_hf.tasks.acts.file_examples import file_examples
from toda_hf.tasks.registry import make_recipe

EXCHANGE = [
    ("User", "Find me a ferry.", ["search"]),
    ("Agent", "From where?", None),
    ("User", "No, another one. Thanks.", ["other", "polite"]),
    ("Agent", "The 9 am boat.", None),
    ("User", "Thanks, bye.", ["polite"]),
]


def rows(exchange=EXCHANGE, dialogues=10):
    return [
        {"dialogue_id": number, "speaker": speaker, "text": text, "labels": labels}
        for number in range(dialogues)
        for speaker, text, labels in exchange
    ]


def write(path, table):
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(table)
    return path


@pytest.fixture
def quick(tiny_model):
    return {"base_model": str(tiny_model), "max_steps": 2, "bf16": False}


@pytest.fixture
def command(quick, tmp_path):
    def command(table):
        flags = [f"--{key}={value}" for key, value in quick.items()]
        return toda("train", "--data", write(tmp_path / "log.csv", table), "--out", tmp_path / "mine", *flags)

    return command


def config(folder):
    return json.loads((folder / "config.json").read_text())


@pytest.mark.parametrize("spell", ["|".join, ", ".join, json.dumps, repr])
def test_one_command_gives_a_tagger_scores_and_a_card(command, tmp_path, spell):
    table = [
        (row["speaker"], row["text"], row["labels"] and spell(row["labels"])) for row in rows(dialogues=20)
    ]
    run = command([("actor", "utterance", "DAs"), *table])
    assert re.search(r"polite\s+100.0\s+100.0\s+100.0\s+8", run.out), run.err
    assert "| polite | 100.0 | 100.0 | 100.0 | 8 |" in (tmp_path / "mine" / "README.md").read_text()
    tagged = Tagger(tmp_path / "mine").tag(turns())
    assert [turn["acts"] for turn in tagged] == [labels for _, _, labels in EXCHANGE]
    assert config(tmp_path / "mine")["head"] == "wide-add"


def turns():
    return [
        {"speaker": "user" if speaker == "User" else "system", "text": text} for speaker, text, _ in EXCHANGE
    ]


def test_universal_acts_get_the_filter_head(quick, tmp_path):
    results = fine_tune(
        rows([("user", "yes", "Affirm"), ("user", "thanks bye", "bye|thank_you")]), tmp_path, **quick
    )
    assert config(tmp_path)["head"] == "filter"
    assert list(results["eval_per_class"]) == ["affirm", "bye", "thank_you"]


def test_a_list_of_intents_gets_one_label_for_each_turn(command, tmp_path):
    run = command(
        [
            ("Text", "Intent"),
            *[("Find me a ferry.", "search"), ("Thanks, bye.", "leave")] * 6,
            ("bye", "Leave"),
        ]
    )
    assert "each row stands alone" in run.err
    (turn,) = Tagger(tmp_path / "mine").tag([{"speaker": "user", "text": "thanks bye"}])
    assert turn["acts"] == ["leave"]
    assert turn["scores"].keys() == {"leave", "search"}
    assert sum(turn["scores"].values()) == pytest.approx(1, abs=1e-3)


def test_a_tagger_for_own_labels_can_be_trained_further(quick, tmp_path):
    fine_tune(rows(), tmp_path / "first", **quick)
    results = fine_tune(rows(), tmp_path / "second", **quick | {"base_model": str(tmp_path / "first")})
    assert results["eval_micro_f1"] == 1


def test_the_saved_recipe_reruns_a_file(command, tmp_path):
    command([rows()[0].keys(), *(row.values() for row in rows())])
    assert toda("train", tmp_path / "mine" / "recipe.yaml", "--out", tmp_path / "again").status == 0
    first, second = ((tmp_path / name / "model.safetensors").read_bytes() for name in ("mine", "again"))
    assert first == second


@pytest.mark.parametrize("seed", range(10))
def test_whole_dialogues_are_held_out_and_a_rare_label_stays_in_training(tmp_path, seed):
    table = [(n // 3, "user", f"{n // 3} {n}", "rare" if n == 0 else "ab"[n % 2]) for n in range(30)]
    log = read_log(write(tmp_path / "log.csv", [("dialogue_id", "speaker", "text", "labels"), *table]))
    with pytest.warns(UserWarning, match=r"too few to learn: rare \(1\)"):
        examples = file_examples([log], make_recipe({"data": "log.csv", "seed": seed, "output_dir": "-"}))
    train, held_out = (
        {turn.text.split()[0] for turns in part for turn in turns}
        for part in (examples.train, examples.validation)
    )
    assert len(held_out) == 2
    assert len(train) == 8
    assert "0" in train


@pytest.mark.slow
def test_the_card_keeps_labels_as_text_and_its_snippet_runs(quick, tmp_path):
    hostile = ["<script>x</script>", "[a](b) | `c`"]
    fine_tune(rows([("user", "yes", hostile[:1]), ("user", "no", hostile[1:])]), tmp_path, **quick)
    card = (tmp_path / "README.md").read_text()
    assert not any(mark in card for mark in ("<script", "[a]", "`c`", str(tmp_path)))
    snippet = re.search(r"```python\n(.*?)```", card, re.DOTALL)[1]
    assert hostile[0] in subprocess.check_output([sys.executable, "-c", snippet], cwd=tmp_path, text=True)


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ([("speaker", "text"), ("user", "hi")], "has no labels column"),
        ([("speaker", "text", "labels"), ("user", "hi", "")], "has 0 label(s)"),
        ([("speaker", "text", "labels"), ("user", "hi", "a"), ("user", "no", "a")], "nothing to tell apart"),
        ([("speaker", "text", "labels"), ("user", "hi", '["a", "b')], "line 2: the labels should be names"),
    ],
)
def test_a_file_that_cannot_be_learnt_is_refused(command, tmp_path, table, message):
    assert message in command(table).error
    assert not (tmp_path / "mine").exists()


def test_other_work_is_not_overwritten(quick, tmp_path):
    (tmp_path / "README.md").write_text("mine")
    with pytest.raises(TodaError, match="already holds"):
        fine_tune(rows(), tmp_path, **quick)
    assert "--data labelled.csv --out my-tagger" in toda("train", "--data", "log.csv").error


def test_scores_on_few_turns_come_with_their_margin(command):
    def table(dialogues):
        return [rows()[0].keys(), *(row.values() for row in rows(dialogues=dialogues))]

    few = command(table(10))
    assert "only 6 held-out turn(s), so they can be 41 points off" in few.err
    assert "on 6 turns" in few.out
    assert "by chance" not in command(table(170)).err


def with_signals(*cells, **more):
    signals = dict(zip(("Find me a ferry.", "From where?"), cells, strict=True))
    return [row | {"signals": signals.get(row["text"])} | more for row in rows()]


def test_a_column_of_signals_teaches_them_and_keeps_the_outcomes(quick, signalling, tmp_path):
    keys = quick | {"base_model": str(signalling), "max_steps": 30, "head_learning_rate": 2e-2}
    results = fine_tune(with_signals("Wants human", "[]"), tmp_path, **keys)
    assert results["eval_per_signal"]["wants-human"] == {"precision": 1, "recall": 1, "f1": 1, "support": 2}
    tagger = Tagger(tmp_path)
    assert [turn["signals"] for turn in tagger.tag(turns()[:2])] == [["wants-human"], []]
    assert tagger.outcomes == Tagger(signalling).outcomes


@pytest.mark.parametrize(
    ("log", "cause"),
    [
        (with_signals("4G", "wifi"), "'4g' is no signal of the user"),
        (with_signals("hold", "[]"), "'hold' is no signal of the user"),
        (with_signals({"dbm": -70}, None), "is no signal of the user"),
        (with_signals("problem", "[]", signal_scores="{}"), "a tagger's guesses"),
    ],
)
def test_other_columns_of_that_name_are_left_out_with_a_word(quick, signalling, tmp_path, log, cause):
    with pytest.warns(UserWarning) as said:
        fine_tune(log, tmp_path, **quick | {"base_model": str(signalling)})
    assert any(cause in str(warning.message) for warning in said)
    assert Tagger(tmp_path).signals == []
