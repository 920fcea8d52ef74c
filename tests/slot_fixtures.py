"""An untrained schema-guided tracker. Its states mean nothing, but every route must give the same ones."""

import shutil

import pytest


@pytest.fixture(scope="session")
def untrained_tracker(encoder, tmp_path_factory):
    from transformers import set_seed

    from toda_hf import GuidedTracker

    set_seed(0)
    model = GuidedTracker.from_encoder(encoder, head_size=8)
    model.gates.bias.data.fill_(-20)  # so that it always points at a value
    model.save_pretrained(folder := tmp_path_factory.mktemp("untrained") / "model")
    return folder


@pytest.fixture
def as_ready_tracker(untrained_tracker, tmp_path, monkeypatch):
    """Works in a folder in which the name `tracker` stands for the untrained one."""
    shutil.copytree(untrained_tracker, tmp_path / "tracker")
    monkeypatch.chdir(tmp_path)
