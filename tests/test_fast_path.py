"""The ONNX backends agree with torch, and the bundled model needs neither torch nor transformers."""

import json
import random
import shutil

import numpy as np
import onnxruntime
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from safetensors.numpy import load_file, save_file
from tokenizers import Tokenizer
from transformers import set_seed

from conftest import ROOT, python, toda
from toda_hf import DEFAULT_MODEL, ContextTagger, Tagger, TodaBert, TodaError, group_dialogues
from toda_hf.data.dialogue import Dialogue, Turn
from toda_hf.logs.dialogues import read_dialogues
from toda_hf.logs.reading import read_log
from toda_hf.runtime.onnx.words import tokenizing

CHATS = [
    {"dialogue_id": dialogue.id, "speaker": turn.speaker, "text": turn.text}
    for dialogue in read_dialogues(read_log(ROOT / "examples" / "labelled_chats.csv"))
    for turn in dialogue.turns
]
ODD = ["[SEP] [PAD]", "yes " * 500, "\ud83d", "Café 你好", "\x00"]
TURNS = CHATS + [{"dialogue_id": "odd", "speaker": "user", "text": text} for text in ODD]


def scores(tagger, turns=TURNS):
    return np.array([list(turn["scores"].values()) for turn in tagger.tag(turns) if turn["scores"]])


@pytest.fixture(scope="module")
def bundled():
    return Tagger(device="cpu")


@pytest.mark.parametrize(
    ("family", "head"), [(family, head) for family in (ContextTagger, TodaBert) for head in family.heads]
)
def test_in_full_precision_every_head_gives_the_scores_of_torch(families, tmp_path, family, head):
    set_seed(0)
    model = family.from_pretrained(families["context" if family is ContextTagger else "bert"])
    model.with_head(head, ["inform", "bye"], single_label=head == "replace").save_pretrained(tmp_path)
    expected = scores(Tagger(tmp_path, backend="torch"))
    np.testing.assert_allclose(scores(Tagger(tmp_path, backend="onnx-fp32")), expected, atol=2e-4)


def test_eight_bits_keep_the_bundled_models_tags(bundled):
    fast, exact = scores(bundled), scores(Tagger(backend="torch", device="cpu"))
    assert 0 < np.abs(fast - exact).mean() < 0.002
    assert ((fast >= 0.5) == (exact >= 0.5)).all(1).mean() > 0.95


@pytest.mark.parametrize("cache_size", [0, 3])
def test_scores_depend_on_neither_the_batch_nor_the_cache(bundled, cache_size):
    tagger, dialogues = Tagger(device="cpu", cache_size=cache_size), group_dialogues(TURNS)
    random.Random(0).shuffle(dialogues)
    alone = np.concatenate([scores(tagger, dialogue["turns"]) for dialogue in dialogues])
    together = scores(bundled, [turn for dialogue in dialogues for turn in dialogue["turns"]])
    np.testing.assert_allclose(alone, together, atol=2e-4)


@pytest.fixture(scope="module")
def tokenizers():
    """The bundled tokenizer, and one with a token of two words."""
    plain, phrased = (Tokenizer.from_file(f"{DEFAULT_MODEL}/tokenizer.json") for _ in range(2))
    phrased.add_tokens(["new york"])
    for own in (plain, phrased):
        own.no_padding()
        own.no_truncation()
    return [(own, tokenizing(own)) for own in (plain, phrased)]


@settings(max_examples=200)
@given(st.lists(st.sampled_from([*ODD[3:], *" \n\u0301\u00a0Σ👍'", "New York", "x" * 101]) | st.text()))
def test_word_by_word_a_text_gets_the_tokens_of_the_whole(tokenizers, parts):
    text = "".join(parts)
    for tokenizer, tokenize in tokenizers:
        assert tokenize(text) == tokenizer.encode(text).ids


@pytest.fixture
def encoded(monkeypatch):
    """The number of turns in each call of an encoder."""
    calls, run = [], onnxruntime.InferenceSession.run

    def counting(session, names, inputs):
        calls.extend([len(inputs["input_ids"])] if "input_ids" in inputs else [])
        return run(session, names, inputs)

    monkeypatch.setattr(onnxruntime.InferenceSession, "run", counting)
    return calls


def test_a_text_that_is_encoded_ahead_is_not_encoded_again(tag, encoded, monkeypatch):
    monkeypatch.setattr("toda_hf.runtime.streaming.PIECE_TURNS", 7)
    log = "id,speaker,text\n" + "".join(f"{n // 3},user,table for {n % 40}\n" for n in range(60))
    assert len(tag(log).rows) == 60
    assert sum(encoded) == 40 + 1  # and the one that tries the model out


def test_an_interruption_does_not_wait_for_the_turns_ahead(bundled, encoded):
    ahead = Dialogue("long", tuple(Turn("user", f"{n} " + "yes " * 60) for n in range(1000)))
    with pytest.raises(KeyboardInterrupt), bundled.preparing([ahead]):
        raise KeyboardInterrupt
    assert sum(encoded) < 1000


def test_tagging_imports_neither_torch_nor_transformers(monkeypatch, tmp_path):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    script = """
        import json, sys
        from toda_hf.cli import main
        main(["tag", sys.argv[1], "-o", sys.argv[2]])
        print(json.dumps([name for name in ("torch", "transformers", "onnxruntime") if name in sys.modules]))
    """
    assert python(script, ROOT / "examples" / "support_chats.csv", tmp_path / "out.csv") == ["onnxruntime"]


def test_other_models_run_in_torch_unless_onnx_is_asked_for(families, train, make_encoder):
    for folder in (families["udat"], train(base_model=str(make_encoder("electra")))):
        assert (scores(Tagger(folder), CHATS) == scores(Tagger(folder, backend="torch"), CHATS)).all()
        with pytest.raises(TodaError, match=r"Cannot run .* in ONNX Runtime: .*model_type"):
            Tagger(folder, backend="onnx")


def test_weights_of_another_shape_are_refused(tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    weights = load_file(folder / "model.safetensors")
    save_file(weights | {"mixer.weight": weights["mixer.weight"][:3]}, folder / "model.safetensors")
    assert "do not fit" in toda("export", "--model", folder, "-o", tmp_path / "onnx").error
    with pytest.raises(TodaError, match="Cannot load"):
        Tagger(folder)


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--backend tensorrt", "one of auto, onnx, onnx-fp32, torch"),
        ("--backend onnx --device cuda", "on the CPU only"),
        ("--device gpu", "Cannot use the device 'gpu'"),
        ("--device cuda:99", "Cannot use the device 'cuda:99'"),
    ],
)
def test_a_backend_or_device_that_is_not_there(tag, flags, message):
    assert message in tag("id,speaker,text\n1,user,hi\n1,user,yes", *flags.split()).error


@pytest.mark.parametrize("family", [ContextTagger, TodaBert])
def test_the_encoder_runs_in_half_precision_as_on_a_gpu(families, family):
    model = family.from_pretrained(families["context" if family is ContextTagger else "bert"])
    arrays = {"input_ids": np.array([[[2, 7, 9, 3]]]), "speaker_ids": np.array([[1]])}
    arrays["attention_mask"] = np.ones_like(arrays["input_ids"])
    full = model.logits_of(arrays)
    model.halve_encoder()
    assert 0 < np.abs(model.logits_of(arrays) - full).max() < 0.05


def test_an_export_runs_in_onnx_runtime_alone(tiny_model, tmp_path, monkeypatch):
    monkeypatch.setattr("toda_hf.runtime.onnx.graph.LARGE_BYTES", 1000)  # so that this model has some
    assert toda("export", "--model", tiny_model, "-o", tmp_path).status == 0
    session = onnxruntime.InferenceSession(tmp_path / "model.onnx")
    tokenizer = Tokenizer.from_file(str(tmp_path / "tokenizer.json"))
    config = json.loads((tmp_path / "config.json").read_text())
    state = np.zeros((1, config["context_size"]), np.float32)
    for turn in Tagger(tiny_model, backend="onnx").tag(CHATS[:4]):
        speaker = sorted(config["speaker_labels"]).index(turn["speaker"])
        inputs = {"input_ids": [tokenizer.encode(turn["text"]).ids], "speaker_ids": [speaker], "state": state}
        logits, state = session.run(["logits", "next_state"], inputs)
        inform = 1 / (1 + np.exp(-logits[0, config["label2id"]["inform"]]))
        assert inform == pytest.approx(turn["scores"]["inform"], abs=2e-4)
    assert "would be lost" in toda("export", "-o", tiny_model).error


@pytest.mark.parametrize("backend", ["onnx", "torch"])
@pytest.mark.slow
def test_a_tagger_that_has_worked_goes_to_the_workers_of_datasets_map(monkeypatch, backend):
    monkeypatch.setenv("OMP_NUM_THREADS", "2")
    script = """
        import json, sys
        from datasets import Dataset
        from toda_hf import Tagger, group_dialogues
        tagger, turns = Tagger(backend=sys.argv[1], device="cpu", threshold=0.3), json.loads(sys.argv[2])
        acts = lambda turns: [turn["acts"] for turn in tagger.tag(turns)]
        alone = acts(turns)
        dialogues = Dataset.from_list(group_dialogues(turns))
        rows = dialogues.map(lambda row: {"acts": acts(row["turns"])}, num_proc=2)
        print(json.dumps([alone, [own for row in rows for own in row["acts"]]]))
    """
    alone, shared = python(script, backend, json.dumps(CHATS[:30]), timeout=300)
    assert shared == alone
