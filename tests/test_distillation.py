"""A student learns its teacher's answers, and may be smaller than its base or read another language."""

import json
import random
import shutil

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file

from conftest import toda
from toda_hf import ContextTagger, Tagger, TaggerCollator
from toda_hf.tasks.acts.corpus_examples import corpus_examples
from toda_hf.tasks.acts.distillation.rewording import Rewording
from toda_hf.tasks.acts.distillation.teacher import TaughtCollator, Teacher
from toda_hf.tasks.acts.distillation.trainer import VectorMatch
from toda_hf.tasks.acts.examples import WeightedTurn
from toda_hf.tasks.registry import read_recipe

TURNS = [
    {"speaker": "system", "text": "Nothing matches. Polish food. Which area? Need more?"},
    {"speaker": "user", "text": "thanks bye"},
]
EXAMPLE = [WeightedTurn(**turn) for turn in TURNS]


@pytest.fixture(scope="module")
def taught(signalling):
    student = ContextTagger.from_pretrained(signalling)
    return TaughtCollator(TaggerCollator(student), Teacher(str(signalling)), teacher_weight=0.75)


def test_a_narrow_student_learns_from_its_teacher_alone(train, signalling):
    keys = {
        "teacher": str(signalling),
        "base_model": str(signalling),
        "encoder_width": 32,
        "context_size": 16,
    }
    rates = {"learning_rate": 1e-2, "head_learning_rate": 1e-2, "max_steps": 80}
    folder = train(**keys, **rates, encoder_layers=2, teacher_weight=1, rewording=0.1)
    student, teacher = Tagger(folder, backend="onnx-fp32"), Tagger(signalling)
    assert (student.signals, student.outcomes) == (teacher.signals, teacher.outcomes)
    assert json.loads((folder / "results.json").read_text())["eval_micro_f1"] > 0.6
    assert student.tag(TURNS)[1]["acts"] == teacher.tag(TURNS)[1]["acts"]
    assert "It learnt from the answers of" in (folder / "README.md").read_text()


def test_a_student_over_a_bare_encoder_starts_with_its_teachers_heads(train, tiny_model):
    def untrained_f1(context_size):
        folder = train(teacher=str(tiny_model), context_size=context_size, max_steps=1)
        return json.loads((folder / "results.json").read_text())["eval_micro_f1"]

    assert untrained_f1(32) > untrained_f1(16) + 0.1


def test_a_narrow_student_resumes_from_a_checkpoint(make_recipe, tiny_model):
    keys = {"teacher": str(tiny_model), "base_model": str(tiny_model), "encoder_width": 32}
    recipe = make_recipe(**keys, vector_weight=0, save_steps=2, save_total_limit=2)
    whole, resumed = recipe.parent / "run", recipe.parent / "resumed"
    assert toda("train", recipe).status == 0
    run = toda("train", recipe, "--out", resumed, "--resume_from_checkpoint", whole / "checkpoint-2")
    assert run.status == 0, run.err
    for name, weight in load_file(whole / "model.safetensors").items():
        np.testing.assert_allclose(load_file(resumed / "model.safetensors")[name], weight, atol=1e-5)


def test_layers_can_be_cut_off_and_held_still(train, tiny_model):
    deep = train(teacher=str(tiny_model), base_model=str(tiny_model), encoder_width=32, encoder_layers=3)
    cut = train(base_model=str(deep), encoder_layers=2, frozen_layers=1)
    before, after = (load_file(folder / "model.safetensors") for folder in (deep, cut))
    assert {name for name in before if name not in after} == {name for name in before if ".layer.2." in name}
    changed = {name for name in after if name.startswith("encoder.") and (after[name] != before[name]).any()}
    assert changed and all(".layer.1." in name for name in changed)


def test_the_labels_are_the_teachers_scores_mixed_with_the_true_ones(taught, signalling):
    told, outputs = Tagger(signalling).tag(TURNS), taught.teacher.config.outputs
    labelled = WeightedTurn(**TURNS[1], labels=("inform",), weights={"inform": 1.0})
    batch = taught([EXAMPLE[1:], [EXAMPLE[0], labelled]])
    *earlier, system, user = (dict(zip(outputs, row.tolist(), strict=True)) for row in batch["labels"][1])

    assert earlier and all(
        set(piece.values()) == {-100} for piece in earlier
    )  # a turn counts at its last piece
    wanted = told[1]["scores"] | {"inform": 0.75 * told[1]["scores"]["inform"] + 0.25}
    assert user["bye"] == pytest.approx(wanted["bye"], abs=1e-3)
    assert user["inform"] == pytest.approx(wanted["inform"], abs=1e-3)
    assert system["apology"] == pytest.approx(told[0]["signal_scores"]["apology"], abs=1e-3)
    assert user["apology"] == system["affirm"] == -100
    assert sum(user[name] for name in taught.teacher.config.outcomes) == pytest.approx(1)


def test_the_teacher_reads_the_english_and_the_student_the_translation(
    taught, dataset, make_recipe, signalling, tmp_path
):
    said = [{"speaker": "customer", "source": "danke tschüss", "target": "thanks bye"}]
    (tmp_path / "bcontrast").mkdir()
    (tmp_path / "bcontrast" / "train.json").write_text(json.dumps({"7": said}))
    data = shutil.copytree(dataset, tmp_path / "toda")
    assert (
        toda("build", "--raw", tmp_path, "--out", data, "--no-download", "--corpus", "bcontrast").status == 0
    )

    recipe = make_recipe(data=str(data), teacher=str(signalling), unlabelled={"bcontrast-translations": 1})
    examples = corpus_examples(read_recipe(recipe))
    assert examples.train[-1][0].text == "danke tschüss" and "BConTrasT" in examples.sources[-1].title
    german, english = taught(examples.train[-1:]), taught([EXAMPLE[1:]])
    assert torch.equal(german["labels"], english["labels"])
    assert torch.equal(german["teacher_vectors"], english["teacher_vectors"])
    assert not torch.equal(german["input_ids"], english["input_ids"])


def test_reworded_turns_have_text_and_no_true_labels(taught):
    rewording = Rewording(1, taught.plain.model)
    labelled = [WeightedTurn(**turn, labels=("bye",), weights={"bye": 1.0}) for turn in TURNS]
    changed = [rewording(labelled, random.Random(seed)) for seed in range(200)]
    assert all(turn.text and turn.labels is None and not turn.weights for own in changed for turn in own)
    assert len({tuple(turn.text for turn in own) for own in changed}) > 100


def test_vectors_match_when_a_linear_map_leads_from_one_to_the_other():
    torch.manual_seed(0)
    student, unrelated = torch.randn(2, 500, 8)
    teacher = student @ torch.randn(8, 20) + 3
    assert VectorMatch().unexplained(student, teacher) < 0.01
    assert VectorMatch().unexplained(unrelated, teacher) > 0.9


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"teacher": None, "rewording": 0.5}, "rewording: it needs a teacher"),
        ({"teacher": "nowhere"}, "teacher: Cannot load the model"),
        ({"config": "m2m-original"}, "teacher: it does not know the data's"),
        ({"model": "bert"}, "Only the context model takes a teacher"),
        ({"encoder_width": 20}, "a multiple of 32"),
        ({"encoder_layers": 2}, "has only 1"),
        ({"frozen_layers": 2}, "with 2 layers"),
    ],
)
def test_keys_that_do_not_fit_are_refused(make_recipe, tiny_model, keys, message):
    assert message in toda("train", make_recipe(**{"teacher": str(tiny_model)} | keys)).error
