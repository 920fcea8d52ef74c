"""Ready models are stored whole or in part, and a name always gives an ordinary checkpoint."""

import json
import runpy
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants
from safetensors.numpy import load_file, save_file

from conftest import toda
from toda_hf import DEFAULT_MODEL, ContextTagger, Tagger, TodaError, ready_models
from toda_hf.ready_models import locate, parts, ready_name
from toda_hf.runtime.onnx.saved import SavedTagger

store = runpy.run_path(Path(__file__).parents[1] / "scripts" / "store_ready_model.py")["store_ready_model"]

REPO, COMMIT = "invented/encoder", "c0ffee" + "0" * 34
WORDS = "encoder.embeddings.word_embeddings.weight"
TURNS = [{"speaker": "user", "text": "thank you goodbye"}]


@pytest.fixture(autouse=True)
def own_places(tmp_path, monkeypatch):
    monkeypatch.setattr(ready_models, "READY", tmp_path / "ready")
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", str(tmp_path / "assets"))
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def downloaded(encoder, tiny_model, tmp_path):
    """Store the tiny model as what it adds to its encoder, and return that one's place in the Hub's cache."""
    snapshot = tmp_path / "hub" / "models--invented--encoder" / "snapshots" / COMMIT
    shutil.copytree(encoder, snapshot)
    store(Path(tiny_model), "multilingual", REPO, COMMIT, bits=8)
    return snapshot


def scores(model):
    return Tagger(model, backend="onnx-fp32").tag(TURNS)[0]["scores"]


def test_a_whole_model_is_used_where_it_lies(tiny_model, tmp_path):
    stored = store(Path(tiny_model), "fast")
    assert locate("fast") == str(stored) and ready_name(stored) == "fast"
    assert scores("fast") == pytest.approx(scores(tiny_model), abs=0.01)
    assert not (tmp_path / "assets").exists()


def test_static_scales_stay_close_and_go_when_the_weights_are_saved_again(tiny_model, tmp_path):
    dynamic = Tagger(tiny_model, backend="onnx").tag(TURNS)[0]["scores"]
    stored = store(Path(tiny_model), "fast", static_scales=True)
    assert len(SavedTagger(str(stored)).ranges) == 4
    static = Tagger("fast").tag(TURNS)[0]["scores"]
    assert static != dynamic and static == pytest.approx(scores(tiny_model), abs=0.05)
    ContextTagger.from_pretrained(stored).save_pretrained(tmp_path / "again")
    assert not SavedTagger(str(tmp_path / "again")).ranges


def test_a_model_in_part_becomes_the_checkpoint_that_it_was(downloaded, tiny_model, tmp_path):
    assert WORDS not in load_file(tmp_path / "ready" / "multilingual" / "additions.safetensors")
    folder = Path(locate("multilingual"))
    assert folder.is_relative_to(tmp_path / "assets") and ready_name(folder) == "multilingual"
    assert scores("multilingual") == pytest.approx(scores(tiny_model), abs=0.01)
    code = {file.name: file.read_bytes() for file in folder.glob("*.py")}
    assert code == {file.name: file.read_bytes() for file in Path(tiny_model).glob("*.py")}

    shutil.rmtree(downloaded)  # it is needed only once
    assert Tagger("multilingual", backend="torch").tag(TURNS)[0]["acts"]
    assert toda("export", "--model", "multilingual", "-o", "exported").status == 0
    assert "model.safetensors" in toda("push", "multilingual", "me/copy", "--dry-run").out


@pytest.mark.parametrize("more_rows", [2, -2])
def test_a_model_borrows_the_bundled_words_and_tokenizer(tmp_path, more_rows):
    run = tmp_path / "run"
    shutil.copytree(DEFAULT_MODEL, run, ignore=shutil.ignore_patterns("*.safetensors"))
    words = load_file(Path(DEFAULT_MODEL, "model.safetensors"))[WORDS]
    weights = {
        WORDS: np.concatenate([words, words[:2] + 1])[: len(words) + more_rows],
        "own": np.ones(3, np.float16),
    }
    save_file(weights, run / "model.safetensors")

    stored = store(run, "tracker", "bundled")
    assert sum(file.stat().st_size for file in stored.iterdir()) < 100_000
    folder = Path(locate("tracker"))
    np.testing.assert_equal(load_file(folder / "model.safetensors"), weights)
    assert (folder / "tokenizer.json").read_bytes() == (run / "tokenizer.json").read_bytes()


def test_offline_the_message_names_the_encoder_and_nothing_is_left(downloaded, tmp_path):
    shutil.rmtree(downloaded)
    with pytest.raises(TodaError, match=f"builds on {REPO}.*once online"):
        Tagger("multilingual")
    assert not [entry for entry in (tmp_path / "assets" / "toda" / "ready").iterdir() if entry.is_dir()]


@pytest.mark.parametrize("damage", [lambda data: data[:100], lambda data: data[:-20_000] + bytes(20_000)])
def test_another_base_is_refused(downloaded, damage):
    weights = downloaded / "model.safetensors"
    weights.write_bytes(damage(weights.read_bytes()))
    with pytest.raises(TodaError, match="is not what the model multilingual was made from"):
        locate("multilingual")


def test_it_is_put_together_once_and_mended_after_an_interruption(downloaded, monkeypatch):
    join, calls = parts.join_parts, []

    def interrupted_at_first(stored, folder):
        calls.append(join(stored, folder))
        if len(calls) == 1:
            raise KeyboardInterrupt

    monkeypatch.setattr(parts, "join_parts", interrupted_at_first)
    with pytest.raises(KeyboardInterrupt):
        locate("multilingual")
    with ThreadPoolExecutor(4) as pool:
        (folder,) = set(pool.map(locate, ["multilingual"] * 4))
    assert len(calls) == 2

    Path(folder, "tokenizer.json").unlink()
    assert scores("multilingual")


def test_a_new_release_does_not_use_the_old_copy(downloaded, tiny_model):
    old = locate("multilingual")
    store(Path(tiny_model), "multilingual", REPO, COMMIT, bits=4)
    assert locate("multilingual") != old and ready_name(old) is None


def test_a_cache_that_cannot_be_written_is_named(downloaded, tmp_path):
    (tmp_path / "assets").write_text("a file")
    with pytest.raises(TodaError, match="Set HF_ASSETS_CACHE"):
        locate("multilingual")


def test_a_folder_of_that_name_comes_first(tiny_model, tmp_path):
    store(Path(tiny_model), "fast")
    with pytest.raises(TodaError, match="has no revisions"):
        locate("fast", "main")
    (tmp_path / "fast").mkdir()
    with pytest.raises(TodaError, match="For toda's own fast, rename"):
        locate("fast")
    (tmp_path / "fast" / "config.json").write_text(json.dumps({}))
    assert locate("fast") == "fast" and ready_name("fast") is None
