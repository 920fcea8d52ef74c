import json
import re
import shutil
from statistics import fmean, stdev

import pytest
import yaml
from matplotlib.image import imread

from conftest import ROOT, toda
from toda_hf.research.grids.plan import read_grid

THESIS = ROOT / "recipes" / "thesis" / "tables.yaml"


@pytest.fixture
def grid(dataset, encoder, tmp_path):
    def grid(path, *flags):
        places = ["--data", dataset, "--work", tmp_path / "runs", "--results", tmp_path / "results.jsonl"]
        return toda(
            "grid", path, *places, "--base_model", encoder, "--max_steps", 1, "--bf16", "false", *flags
        )

    return grid


def results(folder):
    return [json.loads(line) for line in (folder / "results.jsonl").read_text().splitlines()]


@pytest.mark.slow
def test_a_grid_skips_finished_cells_and_stands_beside_the_thesis(grid, tmp_path):
    only = ["--only", "corpus=frames,schema=universal,share=0.2,model=filter,seed=0"]
    assert grid(THESIS, *only).status == 0
    run = grid(THESIS, *only, "--only", "seed=1")
    assert "1 of 2 cells are finished" in run.err
    assert "pretrained" not in run.err
    micro = [100 * row["micro_f1"] for row in results(tmp_path)]
    assert f"| 20% | filter | 2 | {fmean(micro):.1f} ± {stdev(micro):.1f} |" in run.out
    assert "| 82.37 / 61.00 |" in run.out
    assert (tmp_path / "results.md").read_text() == run.out
    assert "0 of 1 cells are finished" in grid(THESIS, *only, "--learning_rate", 0.1).err

    for pretrained in (tmp_path / "runs").iterdir():
        configs = yaml.safe_load((pretrained / "recipe.yaml").read_text())["config"]
        assert sorted(configs) == [f"{name}-universal" for name in ("dstc", "e2e", "m2m", "multiwoz", "sgd")]


@pytest.fixture
def one_cell(tmp_path):
    keys = {"models": {"bert": {}}, "cells": [{"corpus": "m2m", "schema": "universal", "model": "bert"}]}
    (tmp_path / "grid.yaml").write_text(yaml.safe_dump(keys))
    return tmp_path / "grid.yaml"


def test_results_and_kept_models_count_only_for_their_own_data(grid, one_cell, dataset, tmp_path):
    other = shutil.copytree(dataset, tmp_path / "other")
    assert "0 of 1 cells" in grid(one_cell, "--keep").err
    assert "0 of 1 cells" in grid(one_cell, "--keep", "--data", other).err
    assert "1 of 1 cells" in grid(one_cell, "--data", other / "data" / "..").err
    assert "1 of 1 cells" in grid(one_cell).err
    trained_on = {yaml.safe_load(path.read_text())["data"] for path in tmp_path.glob("runs/*/recipe.yaml")}
    assert trained_on == {str(dataset), str(other)}


def test_a_kept_model_outlives_a_later_run_that_scores_it(grid, one_cell, tmp_path):
    grid(one_cell, "--keep", "--split", "validation")
    (weights,) = tmp_path.glob("runs/*/model.safetensors")
    assert "| m2m" in grid(one_cell).out
    assert weights.exists()


def test_results_that_name_no_data_count_for_the_default(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(ROOT / "benchmarks" / "results" / "peers.jsonl", tmp_path)
    words = ["grid", ROOT / "recipes" / "grids" / "peers.yaml", "--results", "peers.jsonl"]
    assert "| maptask" in toda(*words).out
    assert "| maptask" in toda(*words, "--data", tmp_path / "toda").out
    assert "elsewhere is not a built dataset" in toda(*words, "--data", "elsewhere").error


@pytest.mark.parametrize("name", ["results.md", "results.jsonl"])
def test_a_grid_leaves_other_peoples_files_alone(grid, one_cell, tmp_path, name):
    (tmp_path / name).write_text("my notes")
    assert name in grid(one_cell).error
    assert (tmp_path / name).read_text() == "my notes"
    assert not (tmp_path / "runs").exists()


@pytest.mark.slow
def test_the_thesis_grid_has_every_cell_of_its_tables():
    cells, _ = read_grid(THESIS, {})
    assert len({cell.digest for cell in cells}) == 5 * (6 * 2 * (6 + 5) + 2 * 3)
    assert all(cell.keys["train_on_validation"] == "true" for cell in cells)


@pytest.mark.parametrize(
    ("path", "only", "count"),
    [
        ("thesis/tables.yaml", "corpus=e2e,corpus=swda,share=1,seed=0", 14),
        ("grids/little-data.yaml", "corpus=frames,seed=0", 10),
    ],
)
@pytest.mark.slow
def test_every_model_of_a_committed_grid_runs(grid, tmp_path, path, only, count):
    run = grid(ROOT / "recipes" / path, "--only", only)
    assert run.status == 0, run.err
    assert len(results(tmp_path)) == count
    assert "| - |" not in run.out  # each has a figure of the thesis beside it


@pytest.mark.parametrize(
    "path", sorted((ROOT / "benchmarks" / "results").glob("*.jsonl")), ids=lambda p: p.stem
)
def test_committed_results_belong_to_the_committed_recipes(path):
    cells, named = read_grid(ROOT / "recipes" / "grids" / f"{path.stem}.yaml", {})
    assert named.resolve() == path
    assert set(re.findall(r'"digest": "(\w+)"', path.read_text())) <= {cell.digest for cell in cells}


@pytest.mark.parametrize(
    ("change", "flags", "message"),
    [
        ({"cell": []}, [], "cell: Extra inputs"),
        ({"models": {"berth": {}}}, [], "'bert' is not under models. Did you mean 'berth'?"),
        ({"models": {"bert": {"epochs": 1}}}, [], "bert, epochs: no such key"),
        ({}, ["--only", "corpus=sgd"], "No cell"),
        ({}, ["--only", "m2m"], "axis=value"),
        (
            {"models": {"bert": {"train_on_validation": True}}},
            ["--split", "validation"],
            "train on the validation",
        ),
    ],
)
def test_a_mistake_in_a_grid_is_found_before_training(grid, tmp_path, change, flags, message):
    keys = {"models": {"bert": {}}, "cells": [{"corpus": "m2m", "schema": "universal", "model": "bert"}]}
    (tmp_path / "grid.yaml").write_text(yaml.safe_dump(keys | change))
    assert message in grid(tmp_path / "grid.yaml", *flags).error
    assert not (tmp_path / "runs").exists()


def test_evaluate_draws_both_confusion_matrices(tiny_model, tmp_path):
    (tmp_path / "log.csv").write_text("speaker,text,labels\nuser,yes,affirm\nuser,no,$\\frac{$\n")
    run = toda(
        "evaluate", "--model", tiny_model, "--data", tmp_path / "log.csv", "--plots", tmp_path / "plots"
    )
    assert run.status == 0, run.err
    pictures = sorted((tmp_path / "plots").iterdir())
    assert [path.name for path in pictures] == ["log-csv-user-per-class.png", "log-csv-user-single-label.png"]
    assert all(imread(path).std() > 0 for path in pictures)
