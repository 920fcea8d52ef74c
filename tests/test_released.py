"""The two promises: programs written against a release keep working, and what it stored opens whole.

`scripts/record_release.py` wrote `released/v1` with the code of commit 37ac6fa. When one of these tests
fails, mend the code: the record stays as it is.
"""

import json
import tarfile
from pathlib import Path

import pytest
import yaml

import released_probes as probes
from conftest import python
from toda_hf import Tagger

RECORD = Path(__file__).parent / "released" / "v1"
SURFACE = json.loads((RECORD / "surface.json").read_text(encoding="utf-8"))
ANSWERS = json.loads((RECORD / "answers.json").read_text(encoding="utf-8"))
TOLERANCE = 2e-4  # scores have four decimals, and another processor may round the last one the other way


def breaks(old, new, place=""):
    """List where `new` takes back something of `old`. It may have more keys, but may not require more."""
    if isinstance(old, dict) and isinstance(new, dict):
        gone = [f"{place}/{key} is gone" for key in old if key not in new]
        return gone + [
            line for key in old if key in new for line in breaks(old[key], new[key], f"{place}/{key}")
        ]
    if place.endswith("/required"):
        return [f"{place} has gained {name}" for name in new if name not in old]
    if isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        return [line for at, own in enumerate(old) for line in breaks(own, new[at], f"{place}/{at}")]
    is_same = new == (pytest.approx(old, abs=TOLERANCE) if isinstance(old, float) else old)
    return [] if is_same else [f"{place} was {old!r}, and is {new!r}"]


@pytest.fixture(scope="module")
def stored(tmp_path_factory):
    folder = tmp_path_factory.mktemp("released")
    with tarfile.open(RECORD / "stored.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    return folder


@pytest.fixture(autouse=True)
def among_the_stored_files(stored, monkeypatch):
    monkeypatch.chdir(stored)


@pytest.mark.parametrize(
    ("changed", "is_kept"),
    [
        (lambda turns, size=1, more=2, *, flag=False, new=None: None, True),
        (lambda turns=(), size=1, flag=False: None, True),
        (lambda rows, size=1, *, flag=False: None, False),
        (lambda turns, size=2, *, flag=False: None, False),
        (lambda turns, *, size=1, flag=False: None, False),
        (lambda turns, more=2, size=1, *, flag=False: None, False),
        (lambda turns, size=1, *, flag=False, new: None, False),
    ],
)
def test_the_comparison_allows_additions_and_nothing_else(changed, is_kept):
    released = probes.signature(lambda turns, size=1, *, flag=False: None)
    assert (not breaks(released, probes.signature(changed))) == is_kept


def test_every_name_and_argument_is_still_there():
    assert breaks(SURFACE["names"], probes.names()) == []


def test_every_command_and_flag_is_still_there():
    assert breaks(SURFACE["commands"], probes.commands()) == []


@pytest.mark.parametrize("kind", SURFACE["recipe_keys"])
def test_every_key_of_a_recipe_keeps_its_default(kind):
    assert breaks(SURFACE["recipe_keys"][kind], probes.recipe_keys(kind)) == []


@pytest.mark.parametrize("name", probes.TAGGERS)
def test_a_stored_tagger_gives_the_same_tags(name):
    assert breaks(ANSWERS[name], probes.tagger_answers(name)) == []


@pytest.mark.parametrize("name", probes.TRACKERS)
def test_a_stored_tracker_gives_the_same_states(name):
    assert ANSWERS[name]["list"][-1]["state"]
    assert breaks(ANSWERS[name], probes.tracker_answers(name)) == []


@pytest.mark.parametrize("name", probes.CLASSES)
def test_a_stored_model_gives_the_same_through_transformers(name):
    assert breaks(ANSWERS["pipelines"][name], probes.pipeline_answers(name)) == []


def test_the_stored_dataset_gives_the_same_scores():
    assert breaks(ANSWERS["dataset"], probes.dataset_answers()) == []


@pytest.mark.parametrize("name", ["added-head", "trippy", "adapted"])
def test_a_stored_recipe_runs_again(name):
    probes.run("train", f"{name}/recipe.yaml", "--out", f"{name}-again", "--max_steps", 1)
    old, new = (yaml.safe_load(Path(own, "recipe.yaml").read_text()) for own in (name, f"{name}-again"))
    assert breaks(old | {"output_dir": f"{name}-again", "max_steps": 1}, new) == []


def test_an_unfinished_run_resumes():
    _, said = probes.run("train", "unfinished/recipe.yaml")
    assert "checkpoint-2" in said
    assert Tagger("unfinished").labels == ANSWERS["context"]["labels"]


@pytest.mark.parametrize("name", ["adapted", "context", "udat"])
def test_a_stored_model_is_a_base_for_a_new_one(name):
    probes.train(f"on-{name}", base_model=name, config="sgd-universal")
    assert "affirm" in Tagger(f"on-{name}").labels


@pytest.mark.parametrize("name", ["context", "mintl", "adapted", "dataset"])
def test_what_was_stored_can_be_pushed(name):
    listed, _ = probes.run("push", name, "someone/thing", "--private", "--dry-run")
    assert "README.md" in listed
    assert ("data/sgd-original/test.parquet" if name == "dataset" else "model.safetensors") in listed


@pytest.mark.slow
@pytest.mark.parametrize("module", ["toda_hf.train", "toda_hf.tag"])
def test_the_modules_that_accelerate_launches_still_run(module):
    words = {"toda_hf.train": ["bert/recipe.yaml", "--output_dir=launched", "--max_steps=1"]}
    words["toda_hf.tag"] = ["log.csv", "--model", "context", "--device", "cpu"]
    script = "import runpy, sys; runpy.run_module(sys.argv.pop(1), run_name='__main__')"
    last = python(script, module, *words[module])
    if module == "toda_hf.train":
        assert last["train_loss"] > 0
    else:
        assert breaks(ANSWERS["context"]["command"][-1], last) == []
