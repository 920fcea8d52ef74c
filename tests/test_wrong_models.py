"""A model either runs as it was trained, or is refused with the cause."""

import json
import shutil

import numpy as np
import pytest
import torch
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer
from torch.testing import assert_close
from transformers import AutoModel, AutoTokenizer, T5ForConditionalGeneration, TrainingArguments

import toda_hf.auto  # noqa: F401
from conftest import python, toda
from toda_hf import ContextTagger, MinTL, Tagger, TodaBert, TodaError, Tracker, TripPy, UDat
from toda_hf.models.known_values import KnownValues
from toda_hf.training.trainer import make_arguments


def edited(source, folder, change):
    shutil.copytree(source, folder, ignore=shutil.ignore_patterns("checkpoint-*"))
    config = json.loads((folder / "config.json").read_text())
    (folder / "config.json").write_text(json.dumps(change(config)))
    return folder


def without(key):
    return lambda config: {name: value for name, value in config.items() if name != key}


@pytest.mark.parametrize("backend", ["auto", "onnx", "torch"])
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda config: [], "should hold keys and values"),
        (lambda config: config | {"toda_format_version": "2.0"}, "should be a whole number, not '2.0'"),
        (lambda config: config | {"toda_format_version": 99}, "newer release"),
        (lambda config: config | {"threshold": 50}, "at most 1, not 50"),
        (without("speaker_labels"), "speaker_labels is missing"),
    ],
)
def test_a_mistake_in_a_config_is_named(tiny_model, tmp_path, backend, change, cause):
    folder = edited(tiny_model, tmp_path / "model", change)
    with pytest.raises(TodaError, match=cause) as refusal:
        Tagger(folder, backend=backend)
    assert "torch`" not in str(refusal.value)


def test_transformers_and_trackers_refuse_such_configs_too(tiny_model, trippy, dataset, tmp_path):
    with pytest.raises(TodaError, match="not 50"):
        AutoModel.from_pretrained(
            edited(tiny_model, tmp_path / "a", lambda config: config | {"threshold": 50})
        )
    with pytest.raises(TodaError, match="known_values is missing"):
        Tracker(edited(trippy, tmp_path / "b", without("known_values")))
    folder = edited(tiny_model, tmp_path / "c", lambda config: [])
    assert "keys and values" in toda("evaluate", "--model", folder, "--data", dataset).error


@pytest.mark.parametrize("backend", ["auto", "onnx", "torch"])
@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        ("nan", "not numbers, in mixer.bias"),
        ("layer", "no place for weights such as .*layer.1"),
        ("cut", "Cannot load"),
    ],
)
def test_weights_that_are_damaged_or_left_over_are_refused(tiny_model, tmp_path, backend, damage, cause):
    file = edited(tiny_model, tmp_path / "model", dict) / "model.safetensors"
    weights = load_file(file)
    if damage == "nan":
        weights["mixer.bias"][3] = np.nan
    if damage == "layer":  # as if the config had too few
        weights |= {key.replace("layer.0", "layer.1"): value for key, value in weights.items()}
    save_file(weights, file)
    if damage == "cut":
        file.write_bytes(file.read_bytes()[:-100])
    with pytest.raises(TodaError, match=cause) as refusal:
        Tagger(file.parent, backend=backend)
    assert "torch`" not in str(refusal.value)


@pytest.mark.parametrize("family", [ContextTagger, TodaBert, UDat, TripPy, MinTL])
def test_a_bare_encoder_is_not_loaded_as_a_random_model(encoder, family):
    with pytest.raises(TodaError, match=r"is a bert.*from_encoder"):
        family.from_pretrained(encoder)


def test_mintl_keeps_an_output_layer_that_is_not_tied_as_flans_is_not(t5, train, tracker_keys, tmp_path):
    flan = T5ForConditionalGeneration.from_pretrained(t5)
    flan.lm_head.weight = torch.nn.Parameter(torch.randn_like(flan.shared.weight))
    flan.config.tie_word_embeddings = flan.config.scale_decoder_outputs = False
    flan.save_pretrained(tmp_path)
    AutoTokenizer.from_pretrained(t5).save_pretrained(tmp_path)
    keys = {"base_model": str(tmp_path), "learning_rate": 0, "max_steps": 1, "train_on_validation": True}
    model = MinTL.from_pretrained(train(**tracker_keys["mintl"] | keys))
    batch = {"input_ids": torch.tensor([[5, 6, 7, 1]]), "labels": torch.tensor([[8, 9, 1]])}
    expected = flan(**batch).logits
    assert_close(model(**batch).logits, expected)
    model.resize_token_embeddings(len(model.tokenizer) + 1)
    assert_close(model(**batch).logits[..., :-1], expected)


@pytest.mark.parametrize(
    ("name", "is_fp16"), [("trippy", True), ("mintl", False), ("span-corruption", False)]
)
def test_on_a_gpu_without_bf16_t5_trains_in_full_precision(make_recipe, t5, monkeypatch, name, is_fp16):
    def stop(**chosen):
        raise ValueError(f"fp16 is {chosen['fp16']}")

    monkeypatch.setattr("toda_hf.training.trainer.native_precision", lambda on_cpu: "fp16")
    monkeypatch.setattr("toda_hf.training.trainer.TrainingArguments", stop)
    recipe = make_recipe(**{"objective" if "-" in name else "model": name})
    recipe.write_text(recipe.read_text().replace("bf16: false\n", ""))
    assert f"fp16 is {is_fp16}" in toda("train", recipe).error


def test_with_two_gpus_in_sight_a_plain_run_keeps_its_batch_on_one(monkeypatch, tmp_path):
    def with_two(**chosen):
        arguments = TrainingArguments(**chosen)
        arguments._n_gpu = 2
        return arguments

    monkeypatch.setattr("toda_hf.training.trainer.TrainingArguments", with_two)
    arguments = make_arguments({"output_dir": tmp_path, "per_device_train_batch_size": 6})
    assert (arguments.n_gpu, arguments.train_batch_size) == (1, 6)


@pytest.mark.parametrize(
    ("slot", "known", "typed", "expected"),
    [
        ("guest", "William", "Williams", None),
        ("guest", "Williams", "william", None),
        ("guest", "park", "Parker", None),
        ("last_name", "robert", "roberts", None),
        ("guest", "William", "WILLIAM", "William"),
        ("name", "St Mary", "Saint Mary", "St Mary"),
        ("price", "moderate", "moderately", "moderate"),
        ("people", "2", "Two", "2"),
    ],
)
def test_a_name_with_another_ending_is_another_name(slot, known, typed, expected):
    assert KnownValues({slot: [known]}).match(slot, typed) == expected


def test_the_exported_tokenizer_reads_a_typed_separator_as_text(tiny_model, tmp_path):
    assert toda("export", "--model", tiny_model, "-o", tmp_path).status == 0
    text, tokenizer = "yes [SEP] no [PAD]", AutoTokenizer.from_pretrained(tiny_model)
    ids = Tokenizer.from_file(str(tmp_path / "tokenizer.json")).encode(text).ids
    assert ids == tokenizer(text, split_special_tokens=True)["input_ids"]
    assert ids.count(tokenizer.sep_token_id) == 1


@pytest.mark.slow
def test_a_fork_keeps_its_threads_until_it_runs_a_model(tiny_model, monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    monkeypatch.setenv("MKL_NUM_THREADS", "2")
    script = """
        import os, sys, torch
        from toda_hf import Tagger
        tagger = Tagger(sys.argv[1], backend="torch")
        torch.set_num_threads(2)
        if not os.fork():
            before = torch.get_num_threads()
            tagger.tag([{"speaker": "user", "text": "yes"}])
            print([before, torch.get_num_threads()], flush=True)
            os._exit(0)
        os.wait()
    """
    assert python(script, tiny_model, timeout=300) == [2, 1]
