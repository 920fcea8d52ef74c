"""A build adds to a dataset, and neither it nor `toda augment` loses anything of the user's."""

import shutil
import tarfile

import pytest
from datasets import Dataset, get_dataset_config_names, load_dataset
from huggingface_hub import DatasetCard

from conftest import ROOT, toda
from invented_corpora import write, write_corpus
from invented_states import write_corpora
from toda_hf.corpora.card import read_built, render_card
from toda_hf.corpora.folder import RECORD

OWN_CONFIG = "- config_name: mine\n  data_files: data/mine.parquet\n"


@pytest.fixture(scope="module")
def raw(tmp_path_factory):
    folder = tmp_path_factory.mktemp("raw")
    write_corpora(folder)
    for name in ("sgd", "frames", "maptask"):
        write_corpus(folder, name)
    return folder


@pytest.fixture
def out(tmp_path):
    return tmp_path / "toda"


@pytest.fixture
def build(raw, out):
    def build(*corpora, raw=raw, out=out):
        return toda("build", "--raw", raw, "--out", out, "--no-download", "--corpus", *corpora)

    return build


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def edit(card, old, new):
    text = card.read_text(encoding="utf-8")
    assert old in text
    card.write_text(text.replace(old, new, 1), encoding="utf-8")


def personalise(out):
    """Edit the card's header and text, and add a file of one's own. Return a check that they are kept."""
    card = out / "README.md"
    Dataset.from_dict({"text": ["mine"]}).to_parquet(out / "data" / "mine.parquet")
    edit(card, "license: other\n", "license: mit # says legal\n")
    edit(card, "toda_format_version", OWN_CONFIG + "toda_format_version")
    edit(card, "## Sources and terms", "Ask the data team first.\n\n## Sources and terms")
    card.write_text(card.read_text(encoding="utf-8") + "\n## Notes\n\nOurs.\n", encoding="utf-8")

    def check():
        text = card.read_text(encoding="utf-8")
        assert text.endswith("\n## Notes\n\nOurs.\n")
        assert text.count("Ask the data team first.\n\n## Sources and terms") == text.count("# TODA") == 1
        assert "license: mit # says legal" in text
        assert "license: other" not in text
        assert load_dataset(str(out), "mine", split="train")["text"] == ["mine"]

    return check


@pytest.mark.parametrize("order", [1, -1])
def test_separate_builds_give_the_files_of_one_build_and_withhold_the_same_text(build, out, tmp_path, order):
    corpora = ["sgd", "frames", "sim-m", "dialoglue"][::order]
    assert build(*corpora, out=tmp_path / "at-once").status == 0
    for corpus in corpora:
        assert build(corpus).status == 0
    assert contents(out) == contents(tmp_path / "at-once")


def test_text_is_withheld_once_a_test_split_with_it_is_added(build, out, raw, tmp_path):
    own = shutil.copytree(raw, tmp_path / "raw")
    write(next((own / "banking77").rglob("train.csv")), "text,category\nfind me a FERRY,a\nMy card,b\n")
    build("banking77", raw=own)
    assert len(load_dataset(str(out), "dialoglue-text", split="train")) == 2
    build("sgd")
    assert load_dataset(str(out), "dialoglue-text", split="train")["text"] == ["My card"]
    assert "leaves out 1 lone" in (out / "README.md").read_text(encoding="utf-8")


@pytest.mark.parametrize("has_record", [True, False])
def test_a_build_keeps_own_files_and_edits_to_the_card(build, out, has_record):
    build("sgd", "sim-r")
    check = personalise(out)
    if not has_record:
        (out / RECORD).unlink()
    for corpus in ("sim-m", "frames", "sim-r"):
        assert build(corpus).status == 0
        check()
    assert set(load_dataset(str(out), split="train")["corpus"]) == {"frames", "sgd"}
    assert {"sim-m-states", "sim-r-states"} < set(get_dataset_config_names(str(out)))
    assert "| [Frames](" in (out / "README.md").read_text(encoding="utf-8")


def test_a_card_whose_text_was_rewritten_keeps_that_text(build, out):
    build("sgd")
    card = DatasetCard.load(out / "README.md")
    card.text = "\nOur own words.\n"
    card.save(out / "README.md")
    assert build("frames").status == 0
    assert DatasetCard.load(out / "README.md").text.strip() == "Our own words."
    assert "frames-original" in get_dataset_config_names(str(out))


def test_a_dataset_of_the_first_release_is_added_to(build, out, tmp_path):
    with tarfile.open(ROOT / "tests/released/v1/stored.tar.xz") as archive:
        archive.extractall(tmp_path / "stored", filter="data")
    (tmp_path / "stored" / "dataset").rename(out)
    # Without a record, the user's edits are told from toda's text by writing the old card again.
    assert render_card(out.joinpath, read_built(out)) == (out / "README.md").read_text(encoding="utf-8")
    before, configs = contents(out / "data"), get_dataset_config_names(str(out))
    check = personalise(out)
    assert build("sim-r").status == 0
    check()
    assert set(get_dataset_config_names(str(out))) == {*configs, "sim-r-states", "mine"}
    assert all(
        contents(out / "data")[name] == old for name, old in before.items() if "sim-r" not in str(name)
    )


@pytest.mark.parametrize("has_record", [True, False])
def test_a_changed_data_file_is_never_replaced(build, out, has_record):
    build("sgd", "frames")
    changed = shutil.copy(
        out / "data/frames-original/test.parquet", out / "data/frames-original/train.parquet"
    )
    if not has_record:
        (out / RECORD).unlink()
    assert build("sim-m").status == 0
    before = contents(out)
    assert f"{changed} is not as toda wrote it" in build("frames").error
    assert contents(out) == before
    changed.unlink()
    assert build("frames").status == 0


def test_deleted_files_are_mended_by_the_command_that_the_message_gives(build, out):
    build("sgd", "frames")
    shutil.rmtree(out / "data")
    assert "`toda build --corpus frames sgd --out" in build("sim-m").error
    assert build("frames", "sgd").status == 0


def test_an_edit_that_clashes_with_the_header_is_refused(build, out):
    build("sgd")
    edit(out / "README.md", "    - data/sgd-universal/test.parquet\n", "    - data/mine.parquet\n")
    before = contents(out)
    assert "clash" in build("frames").error
    assert contents(out) == before


def test_a_split_that_is_gone_loses_its_file_but_not_its_neighbours(build, out, raw, tmp_path):
    build("maptask")
    notes = out / "data/maptask-original/notes.txt"
    write(notes, "mine")
    own = shutil.copytree(raw / "maptask", tmp_path / "raw" / "maptask")
    next(own.rglob("val_split.txt")).write_text("")
    assert build("maptask", raw=own.parent).status == 0
    assert sorted(path.stem for path in notes.parent.iterdir()) == ["notes", "test", "train"]


@pytest.mark.parametrize("has_record", [True, False])
def test_augment_keeps_other_configs_own_files_and_edits(state_dataset, build, out, has_record):
    def augment(config, method):
        return toda("augment", "--data", state_dataset, "--config", config, "--method", method, "--out", out)

    augment("sim-m-states", "sequential")
    check = personalise(out)
    if not has_record:
        (out / RECORD).unlink()
    for method in ("sequential", "entity-replacement"):
        assert augment("multiwoz21-states", method).status == 0
        check()
    assert set(load_dataset(str(out), split="train")["augmentation"]) == {None, "entity-replacement"}
    assert set(load_dataset(str(out), "sim-m-states", split="train")["augmentation"]) == {None, "sequential"}
    assert "is an augmented dataset" in build("sgd").error
