"""Pushes, through the real client, to a stand-in for the Hub."""

import json
import os
import shutil

import pytest
from datasets import load_dataset
from huggingface_hub import DatasetCard, ModelCard, constants, hf_api
from transformers.utils import hub as transformers_hub

from conftest import python, toda
from hub_stand_in import ACCOUNT, READ_TOKEN, TOKEN, Hub, Repo
from toda_hf import ContextTagger, Tagger, Tracker
from toda_hf.corpora.folder import RECORD

TURNS = [{"speaker": "system", "text": "Shall I book it?"}, {"speaker": "user", "text": "yes please"}]
REPO = f"{ACCOUNT}/thing"


@pytest.fixture
def hub(monkeypatch):
    hub = Hub()
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("HF_TOKEN", TOKEN)
    monkeypatch.setattr(constants, "ENDPOINT", hub.address)
    template = hub.address + "/{repo_id}/resolve/{revision}/{filename}"
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    for api in (hf_api.api, transformers_hub.hf_api()):
        monkeypatch.setattr(api, "endpoint", hub.address)
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_XET", True)
    yield hub
    hub.stop()


@pytest.mark.slow
def test_what_is_pushed_loads_by_id_without_toda(hub, families, dataset, tmp_path):
    for name, folder in (families | {"data": dataset}).items():
        assert toda("push", folder, f"{ACCOUNT}/{name}").out.strip().endswith(f"{ACCOUNT}/{name}")
    assert [repo.pushes for repo in hub.repos.values()] == [1, 1, 1, 1]
    script = """
        import json, sys
        import datasets
        from transformers import pipeline

        datasets.config.USE_PARQUET_EXPORT = False  # it asks a service beside the Hub
        turns, account, *names = sys.argv[1:]
        loaded = {}
        for name in names:
            tag = pipeline("dialogue-acts", model=f"{account}/{name}", trust_remote_code=True)
            loaded[name] = tag(json.loads(turns))
        for config in ("universal", "sgd-original"):
            loaded[config] = datasets.load_dataset(f"{account}/data", config)["test"].to_list()
        streamed = datasets.load_dataset(f"{account}/data", "sgd-original", streaming=True)
        loaded["streamed"] = list(streamed["test"])
        print(json.dumps(loaded))
    """
    online = {"HF_ENDPOINT": hub.address, "HF_HUB_OFFLINE": "0", "HF_HOME": str(tmp_path), "HF_TOKEN": ""}
    env = os.environ | online | {"HF_HUB_DISABLE_TELEMETRY": "1"}
    loaded = python(script, json.dumps(TURNS), ACCOUNT, *families, without_toda=True, env=env, cwd=tmp_path)
    for name, folder in families.items():
        assert loaded[name] == Tagger(folder).tag(TURNS)
    everything = load_dataset(str(dataset))["test"].to_list()
    assert loaded["universal"] == [row for row in everything if row["corpus"] in ("dstc", "sgd", "multiwoz")]
    original = load_dataset(str(dataset), "sgd-original")["test"].to_list()
    assert loaded["sgd-original"] == loaded["streamed"] == original


def test_tagger_takes_an_id_and_a_revision_and_runs_none_of_its_code(hub, families, tmp_path):
    toda("push", families["bert"], REPO)
    repo = hub.repos["model", REPO]
    first = repo.head
    toda("push", families["context"], REPO)
    for files in repo.commits.values():
        files |= {name: b"raise SystemExit('it ran')" for name in files if name.endswith(".py")}
    assert Tagger(REPO).tag(TURNS) == Tagger(families["context"]).tag(TURNS)
    (tmp_path / "log.jsonl").write_text("\n".join(map(json.dumps, TURNS)))
    older = toda("tag", tmp_path / "log.jsonl", "--model", REPO, "--revision", first).rows
    assert older == Tagger(families["bert"]).tag(TURNS)
    assert "v9" in toda("tag", tmp_path / "log.jsonl", "--model", REPO, "--revision", "v9").error


def test_a_tracker_is_pushed_with_its_code_and_loads_by_id(hub, any_tracker):
    assert toda("push", any_tracker, REPO).status == 0
    assert {path.name for path in any_tracker.glob("*.py")} < set(hub.repos["model", REPO].files)
    assert Tracker(REPO).track(TURNS) == Tracker(any_tracker).track(TURNS)


def test_only_the_model_leaves_home(hub, tiny_model, tmp_path):
    folder = shutil.copytree(tiny_model, tmp_path / "model")
    assert list(folder.glob("checkpoint-*/optimizer.pt"))
    for name in ("optimizer.pt", "notes.py", "chats.csv"):
        (folder / name).write_text("private")
    run = toda("push", folder, "thing", "--private")
    repo = hub.repos["model", REPO]
    assert repo.private
    others = {name for name in repo.files if not name.endswith(".py")}
    assert others == {
        "README.md",
        "config.json",
        "model.safetensors",
        "tokenizer.json",
        "tokenizer_config.json",
    }
    assert "notes.py" not in repo.files
    assert repo.files["model.safetensors"] == (folder / "model.safetensors").read_bytes()
    assert TOKEN not in run.out + run.err


def test_a_dry_run_lists_what_a_push_sends(hub, dataset, monkeypatch):
    with monkeypatch.context() as patch:
        patch.delenv("HF_TOKEN")
        listed = [line.split()[1] for line in toda("push", dataset, REPO, "--dry-run").out.splitlines()]
    assert not hub.repos
    toda("push", dataset, REPO)
    assert listed == list(hub.repos["dataset", REPO].files)


def test_a_public_dataset_leaves_out_what_may_not_be_passed_on(hub, dataset):
    toda("push", dataset, REPO, "--private")
    repo = hub.repos["dataset", REPO]
    assert set(repo.files) == {str(path.relative_to(dataset)) for path in dataset.rglob("[!.]*.*")}

    said = toda("push", dataset, REPO).err
    assert "Leaving out M2M, Frames, E2E, SwDA" in said
    assert "stays so" in said
    kept = {name.split("/")[1].split("-")[0] for name in repo.files if name != "README.md"}
    assert kept == {"dstc", "sgd", "multiwoz", "multiwoz21", "maptask"}
    card = DatasetCard(repo.files["README.md"].decode())
    listed = {path for c in card.data["configs"] for files in c["data_files"] for path in files["path"]}
    assert listed | {"README.md", "data/multiwoz21-states/known_values.json"} == set(repo.files)
    [notice] = [line for line in card.content.splitlines() if "frames" in line.lower().split("github")[0]]
    assert "leaves out" in notice
    whole = (dataset / "README.md").read_text().splitlines()
    assert next(line for line in whole if line.startswith("| SGD |")) in card.content


@pytest.mark.parametrize("has_record", [True, False])
def test_a_public_copy_keeps_the_edits_to_the_card(hub, dataset, tmp_path, has_record):
    toda("push", dataset, REPO)
    unedited = hub.repos["dataset", REPO].files["README.md"].decode()
    own = shutil.copytree(dataset, tmp_path / "own")
    if not has_record:
        (own / RECORD).unlink()

    def edited(text):
        return text.replace("license: other", "license: mit").replace("## Size", "Ask us first.\n\n## Size")

    (own / "README.md").write_text(edited((own / "README.md").read_text()))
    assert toda("push", own, REPO).status == 0
    assert hub.repos["dataset", REPO].files["README.md"].decode() == edited(unedited)


def test_support_is_published_with_the_card_that_says_who_wrote_it(hub, tmp_path):
    toda("build", "--raw", tmp_path, "--out", tmp_path / "toda", "--corpus", "support", "--no-download")
    assert toda("push", tmp_path / "toda", REPO).status == 0
    sent = hub.repos["dataset", REPO].files
    assert sent == {name: (tmp_path / "toda" / name).read_bytes() for name in sent}
    assert {f"data/support/{split}.parquet" for split in ("train", "validation", "test")} < sent.keys()
    assert b"| model-written | model-labelled |" in sent["README.md"]


def test_own_files_in_an_augmented_dataset_are_not_sent(dataset, tmp_path):
    toda("augment", "--data", dataset, "--config", "sgd-universal", "--method", "sequential", "-o", tmp_path)
    shutil.copy(tmp_path / "data/sgd-universal/train.parquet", tmp_path / "data/sgd-universal/mine.parquet")
    listed = toda("push", tmp_path, REPO, "--dry-run").out
    assert "train.parquet" in listed
    assert "mine" not in listed


def test_a_dataset_with_nothing_to_pass_on_is_refused(hub, dataset, tmp_path):
    toda("build", "--raw", dataset.parent / "raw", "--out", tmp_path, "--corpus", "frames")
    assert "--private" in toda("push", tmp_path, REPO).error
    assert not hub.repos


def test_private_files_never_go_to_a_public_repository(hub, dataset):
    toda("push", dataset, REPO)
    assert "exists and is public" in toda("push", dataset, REPO, "--private").error
    assert hub.repos["dataset", REPO].pushes == 1


@pytest.mark.parametrize(
    ("token", "failing", "message"),
    [
        ("", {}, "No token"),
        ("hf_expired", {}, "refused the token"),
        ("hf_two\x0blines", {}, "token"),
        (READ_TOKEN, {}, f"{ACCOUNT} may not write to {REPO}"),
        (TOKEN, {"store": 400}, "status 400"),
        (TOKEN, {"commit": 422}, "status 422"),
    ],
)
def test_a_failed_push_is_one_line_and_a_second_try_works(hub, dataset, monkeypatch, token, failing, message):
    with monkeypatch.context() as patch:
        patch.setenv("HF_TOKEN", token)
        patch.setattr(hub, "failing", failing)
        run = toda("push", dataset, REPO, "--private")
    assert message in run.error
    assert "hf_" not in run.err
    assert not hub.repos
    assert toda("push", dataset, REPO, "--private").status == 0
    assert hub.repos["dataset", REPO].pushes == 1


@pytest.mark.parametrize(
    ("failing", "body", "reason"),
    [
        ({"validate": 400}, {"errors": [{"message": "no such licence"}]}, "no such licence"),
        ({"commit": 400}, {"error": "too many files\nin one folder"}, "too many files in one folder"),
        ({"batch": 403}, {"error": "Storage limit reached."}, "Storage limit reached"),
        ({"create": 400}, {"error": f"{TOKEN} is odd"}, "*** is odd"),
    ],
)
def test_a_refused_push_gives_the_hubs_reason_and_leaves_no_repository(hub, dataset, failing, body, reason):
    hub.failing, hub.refusal = failing, body
    error = toda("push", dataset, REPO).error
    assert error.endswith(f"The Hub says: {reason}.")
    assert "network" not in error
    assert "token" not in error
    assert not hub.repos


def test_a_failed_push_keeps_a_repository_that_it_did_not_make(hub, dataset):
    hub.repos["dataset", REPO] = Repo(private=False)
    hub.failing = {"commit": 400}
    assert "status 400" in toda("push", dataset, "thing").error
    assert list(hub.repos) == [("dataset", REPO)]


def test_a_repository_that_cannot_be_removed_is_mentioned(hub, dataset):
    hub.failing = {"commit": 400, "delete": 403}
    run = toda("push", dataset, REPO)
    assert "status 400" in run.error
    assert f"Could not remove {REPO}" in run.err


def test_the_licence_passes_on_from_a_model_on_the_hub(hub, train, tiny_model, tmp_path):
    base = shutil.copytree(tiny_model, tmp_path / "base")
    (base / "README.md").write_text("---\nlicense: cc-by-sa-4.0\n---\n")
    assert toda("push", base, REPO).status == 0
    child = train(base_model=REPO)
    assert ModelCard.load(child / "README.md").data.license == "cc-by-sa-4.0"

    (child / "README.md").write_text(f"---\nbase_model: {REPO}\n---\n")  # the first release named no licence
    assert ModelCard.load(train(base_model=str(child)) / "README.md").data.license == "cc-by-sa-4.0"


def test_no_network_is_one_line(hub, dataset, monkeypatch):
    hub.stop()
    assert "Check the network" in toda("push", dataset, REPO).error
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    assert "HF_HUB_OFFLINE" in toda("push", dataset, REPO).error


def test_what_cannot_be_pushed_is_named(hub, dataset, tmp_path):
    assert "neither a trained model nor" in toda("push", tmp_path, REPO).error
    assert "account/name" in toda("push", dataset, "https://example.org/a/b").error
    broken = shutil.copytree(dataset, tmp_path / "broken")
    (broken / "data" / "sgd-original" / "test.parquet").write_bytes(b"PAR1")
    assert "is damaged" in toda("push", broken, REPO).error
    assert not hub.repos


def test_a_recipe_pushes_once_at_its_end(hub, train):
    folder = train(push_to_hub=True, hub_model_id=REPO, hub_private_repo=True, save_steps=1)
    repo = hub.repos["model", REPO]
    assert (repo.pushes, repo.private) == (1, True)
    assert repo.files["README.md"] == (folder / "README.md").read_bytes()
    assert not any(TOKEN.encode() in path.read_bytes() for path in folder.rglob("*") if path.is_file())


def test_a_recipe_that_cannot_push_loses_nothing(hub, make_recipe, monkeypatch):
    recipe = make_recipe(push_to_hub=True)
    error = toda("train", recipe, "--hub_token", TOKEN).error
    assert "holds no token" in error
    assert TOKEN not in error
    with monkeypatch.context() as patch:
        patch.delenv("HF_TOKEN")
        assert "No token" in toda("train", recipe).error
    assert not (recipe.parent / "run").exists()
    hub.failing = {"commit": 422}
    assert "The model is saved, so use `toda push" in toda("train", recipe).error
    assert Tagger(recipe.parent / "run").labels


def test_the_classes_push_with_their_code_and_tokenizer(hub, tiny_model, tmp_path):
    model = ContextTagger.from_pretrained(tiny_model)
    model.push_to_hub(f"{ACCOUNT}/pushed")
    model.save_pretrained(tmp_path, push_to_hub=True, repo_id=f"{ACCOUNT}/saved")
    for name in ("pushed", "saved"):
        repo = hub.repos["model", f"{ACCOUNT}/{name}"]
        assert repo.pushes == 1
        assert {"modeling_context.py", "pipeline_acts.py"} < set(repo.files)
        assert Tagger(f"{ACCOUNT}/{name}").tag(TURNS) == Tagger(tiny_model).tag(TURNS)
