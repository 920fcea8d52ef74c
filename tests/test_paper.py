"""The second paper's recipes, grids and analyses, with tiny models."""

import json

import pytest
import yaml
from matplotlib import rcParams
from matplotlib.image import imread

from conftest import ROOT, toda
from toda_hf import TripPy
from toda_hf.research.analysis.vocabulary import commonest
from toda_hf.research.grids.plan import read_grid

pytestmark = pytest.mark.slow

RECIPES = ROOT / "recipes"
PAPER = RECIPES / "paper" / "tables.yaml"
LEVEL_CELL = "mintl-crop-50"  # figure 2's others differ from a cell that runs only in this number


@pytest.fixture(scope="module")
def shrink(tmp_path_factory, encoder, t5):
    """Copies a grid, with tiny models in place of those that its recipes name."""

    def shrink(path):
        grid = yaml.safe_load(path.read_text())
        grid.pop("results", None)
        grid["cells"][-1]["model"] = LEVEL_CELL
        for entry in (*grid["pretraining"].values(), *grid["models"].values()):
            entry["recipe"] = str(path.parent / entry["recipe"])
            keys = yaml.safe_load((path.parent / entry["recipe"]).read_text()) | entry
            entry["base_model"] = str(t5 if "t5" in keys["base_model"] else encoder)
            entry |= {"max_steps": 1, "bf16": False, "save_strategy": "no", "max_eval_dialogues": 1}
            if "paraphrase" in str(keys.get("augment")) or "translate" in str(keys.get("augment")):
                entry["augment_model"] = str(t5)
        copy = tmp_path_factory.mktemp("grid") / path.name
        copy.write_text(yaml.safe_dump(grid))
        return copy

    return shrink


@pytest.fixture(scope="module")
def paper_run(shrink, state_dataset, parser):
    """Every model of the paper's grid on MultiWOZ 2.1, and both baselines on 2.0."""
    grid = shrink(PAPER)
    results = ["--results", grid.with_suffix(".jsonl")]
    words = ["grid", grid, "--data", state_dataset, "--work", grid.parent / "runs", *results]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("toda_hf.models.configuration_tracker.MinTLConfig.max_change_tokens", 2)
        for only in ("corpus=multiwoz21", "corpus=multiwoz20,model=trippy,model=mintl"):
            run = toda(*words, "--only", only)
            assert run.status == 0, run.err
    return grid, results, run.out


def test_every_model_of_the_papers_tables_runs_beside_its_figure(paper_run):
    grid, _, table = paper_run
    rows = [json.loads(line) for line in grid.with_suffix(".jsonl").read_text().splitlines()]
    whole = {name for name in yaml.safe_load(PAPER.read_text())["models"] if not name[-1].isdigit()}
    assert {row["model"] for row in rows} == {*whole, LEVEL_CELL}
    assert [line.split("|")[-2].strip() for line in table.splitlines() if "| trippy |" in line] == [
        "51.2",
        "53.5",
    ]
    bases = [
        yaml.safe_load(path.read_text())["base_model"] for path in grid.parent.glob("runs/*/recipe.yaml")
    ]
    assert (len(bases), sum("pretrained-" in base for base in bases)) == (9, 3)  # task after domain


def test_the_papers_grid_has_every_cell_of_tables_3_to_5_and_figure_2():
    assert len({cell.digest for cell in read_grid(PAPER, {})[0]}) == 2 * 11 + 2 * 12 + 2 + 9


@pytest.mark.parametrize("figure", ["levels", "domains"])
def test_a_grids_figures_are_drawn(paper_run, tmp_path, figure):
    grid, results, _ = paper_run
    run = toda("analyse", figure, grid, *results, "--only", "corpus=multiwoz21", "-o", tmp_path / "plot.png")
    assert run.status == 0, run.err
    assert imread(tmp_path / "plot.png").std() > 0
    assert "Run `toda grid` first" in toda("analyse", figure, grid, *results, "--split", "validation").error


def test_the_published_heads_learn(train, tracker_keys):
    folder = train(**tracker_keys["trippy"], slot_heads="published", max_steps=150)
    assert TripPy.from_pretrained(folder).config.heads == "published"
    assert json.loads((folder / "results.json").read_text())["eval_slot_f1"] > 0.8


@pytest.mark.parametrize("name", ["trippy-multiwoz", "mintl-multiwoz", "adapt-minilm", "trippy-sim-m"])
def test_a_recipe_for_a_cpu_runs(state_dataset, encoder, t5, tmp_path, name):
    flags = ["--data", state_dataset, "--base_model", t5 if "mintl" in name else encoder, "--max_steps", 2]
    words = ["train", RECIPES / f"{name}.yaml", *flags, "--out", tmp_path / "run"]
    if name == "trippy-sim-m":  # the invented corpus has other slots
        assert "no slot 'movie'" in toda(*words).error
        words += ["--value_noise", "{restaurant_name: 0.8}"]
    assert toda(*words).json["train_loss"] > 0


def test_augmentation_statistics(state_dataset, tmp_path):
    words = ["--data", state_dataset, "--config", "multiwoz21-states", "--method", "sequential"]
    assert toda("augment", *words, "--out", tmp_path / "more").status == 0
    rows = {
        words[0]: words[1:]
        for words in map(str.split, toda("analyse", "augmentation", tmp_path / "more").out.splitlines())
        if words
    }
    assert rows["original"][:3] == ["27", "135", "5.0"]
    assert rows["sequential"][:3] == ["27", "81", "3.0"]
    assert float(rows["sequential"][-1]) == pytest.approx(
        1 / 3, abs=0.05
    )  # a third of each turn is its source


def test_the_commonest_words_do_not_depend_on_the_order_of_the_text(monkeypatch):
    monkeypatch.setattr("toda_hf.research.analysis.vocabulary.TOP", 2)
    assert commonest(["whale the", "the quay"]) == commonest(["the quay", "whale the"]) == {"the", "quay"}


def test_vocabulary_overlap(state_dataset, tmp_path, monkeypatch):
    monkeypatch.setitem(rcParams, "svg.fonttype", "none")
    (tmp_path / "books.txt").write_text("The whale, the TIMER and the quay.")
    words = ["--books", tmp_path / "books.txt", "--data", state_dataset, "-o", tmp_path / "plot.svg"]
    assert toda("analyse", "vocabulary", *words).status == 0
    # Of its five words, DialoGLUE has `the`, `timer` and `quay`, and the target two of those.
    assert all(f">{share}<" in (tmp_path / "plot.svg").read_text() for share in ("60.0", "40.0"))
