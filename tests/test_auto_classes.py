"""Saved models through transformers' own classes, with toda and without it."""

import json
import re
import shutil

import pytest
import torch
from datasets import Dataset
from huggingface_hub import ModelCard
from transformers import (
    AutoModel,
    AutoModelForSequenceClassification,
    AutoTokenizer,
    Trainer,
    TrainingArguments,
    pipeline,
)

import toda_hf.auto  # noqa: F401
from conftest import python, toda
from toda_hf import Tagger, TodaError

TURNS = [
    {"dialogue_id": "a", "speaker": "system", "text": "Shall I book it?"},
    {"dialogue_id": "b", "speaker": "User", "text": "Find me a ferry.", "note": 7},
    {"dialogue_id": "a", "speaker": "user", "text": " "},
    {"dialogue_id": "a", "speaker": "user", "text": "yes please " * 200},
]


def edited(folder, copy, **settings):
    shutil.copytree(folder, copy)
    config = json.loads((copy / "config.json").read_text())
    (copy / "config.json").write_text(json.dumps(config | settings))
    return copy


@pytest.mark.slow
def test_without_toda_and_offline_every_family_gives_the_same_tags(families, tmp_path):
    script = """
        import json, sys
        from transformers import AutoConfig, AutoModel, AutoTokenizer, pipeline

        turns, tags = json.loads(sys.argv[1]), []
        for number, path in enumerate(sys.argv[2:]):
            model = AutoModel.from_pretrained(path, trust_remote_code=True)
            assert AutoConfig.from_pretrained(path, trust_remote_code=True).labels == model.config.labels
            assert len(AutoTokenizer.from_pretrained(path, trust_remote_code=True)) == len(model.tokenizer)
            model.save_pretrained(f"again-{number}")
            for place in (path, f"again-{number}"):
                tags.append(pipeline("dialogue-acts", model=place, trust_remote_code=True)(turns))
        classify = pipeline("text-classification", sys.argv[3], trust_remote_code=True, top_k=None)
        print(json.dumps([tags, classify("yes please")[0]]))
    """
    tags, scores = python(script, json.dumps(TURNS), *families.values(), without_toda=True, cwd=tmp_path)
    expected = [Tagger(folder).tag(TURNS) for folder in families.values()]
    assert tags[::2] == tags[1::2] == expected
    assert Tagger(tmp_path / "again-0").tag(TURNS) == expected[0]
    [ours] = Tagger(families["bert"]).tag([{"speaker": "user", "text": "yes please"}])
    scores = {row["label"]: row["score"] for row in scores if not row["label"].startswith("sys-")}
    assert scores == pytest.approx({label: ours["scores"][label] for label in scores}, abs=1e-4)


@pytest.mark.parametrize("family", ["context", "bert", "udat"])
def test_with_toda_no_remote_code_is_needed(families, family):
    folder = str(families[family])
    assert type(AutoModel.from_pretrained(folder)).__module__.startswith("toda_hf.")
    assert pipeline("dialogue-acts", model=folder)(TURNS) == Tagger(folder).tag(TURNS)


def test_the_pipeline_refuses_what_is_not_turns(tiny_model):
    with pytest.raises(ValueError, match="list of turns"):
        pipeline("dialogue-acts", model=str(tiny_model))("yes please")


@pytest.mark.parametrize(
    ("problem_type", "labels"),
    [("single_label_classification", [0, 1]), ("multi_label_classification", [[1.0, 0.0], [0.0, 1.0]])],
)
def test_a_plain_trainer_fits_toda_bert_to_new_labels(families, tmp_path, problem_type, labels):
    folder, texts = families["bert"], ["yes please", "Find me a ferry."]
    model = AutoModelForSequenceClassification.from_pretrained(
        folder, id2label={0: "yes", 1: "find"}, problem_type=problem_type, ignore_mismatched_sizes=True
    )
    tokenizer = AutoTokenizer.from_pretrained(folder)
    data = Dataset.from_dict({**tokenizer(texts), "labels": labels})
    arguments = TrainingArguments(
        tmp_path, max_steps=40, learning_rate=1e-2, save_strategy="no", use_cpu=True
    )
    trainer = Trainer(model, arguments, train_dataset=data, processing_class=tokenizer)
    trainer.train()
    trainer.save_model()
    tagged = Tagger(tmp_path).tag([{"speaker": "user", "text": text} for text in texts])
    assert [turn["acts"] for turn in tagged] == [["yes"], ["find"]]


def test_a_newer_format_is_refused(tiny_model, dataset, tmp_path):
    model = edited(tiny_model, tmp_path / "model", toda_format_version=3)
    with pytest.raises(TodaError, match="newer release"):
        Tagger(model)
    with pytest.raises(ValueError, match="newer release"):
        AutoModel.from_pretrained(model)
    card = shutil.copytree(dataset, tmp_path / "data") / "README.md"
    card.write_text(card.read_text().replace("toda_format_version: 1", "toda_format_version: 2"))
    assert "newer release" in toda("evaluate", "--model", tiny_model, "--data", card.parent).error
    assert "newer release" in toda("push", card.parent, "a/b", "--dry-run").error


def test_a_config_cannot_make_tagger_load_a_pickle_or_a_kernel(tiny_model, tmp_path):
    settings = {"transformers_weights": "adapter_model.bin", "attn_implementation": "someone/kernel"}
    folder = edited(tiny_model, tmp_path / "model", **settings)
    torch.save({}, folder / "adapter_model.bin")
    assert Tagger(folder).tag(TURNS) == Tagger(tiny_model).tag(TURNS)
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    with pytest.raises(TodaError, match="safetensors"):
        Tagger(folder)


@pytest.mark.parametrize("family", ["context", "bert", "udat"])
def test_the_card_holds_the_measured_scores_and_its_snippets_run(families, family, monkeypatch, capsys):
    folder = families[family]
    card, results = ModelCard.load(folder / "README.md"), json.loads((folder / "results.json").read_text())
    assert {result.metric_name: result.metric_value for result in card.data.eval_results} == {
        "micro F1": round(results["eval_micro_f1"], 4),
        "macro F1": round(results["eval_macro_f1"], 4),
    }
    assert "| SGD (a partial copy) | CC BY-SA 4.0 |" in card.text
    assert "Rastogi" in card.text
    assert str(folder.parents[1]) not in card.content
    monkeypatch.chdir(folder)
    capsys.readouterr()
    for snippet in re.findall(r"```python\n(.*?)```", card.text, re.DOTALL):
        exec(snippet, {})
    first, second = capsys.readouterr().out.splitlines()
    assert first == second
    assert "'acts': [" in first
