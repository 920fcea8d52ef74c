"""Whatever derives from the bundled weights says that it is under their licence."""

import shutil

import pytest
from huggingface_hub import ModelCard

from toda_hf import DEFAULT_MODEL


def card_of(folder):
    return ModelCard.load(folder / "README.md")


@pytest.mark.slow
def test_the_licence_follows_the_bundled_model_by_its_path_and_down_the_generations(train):
    quick = {"config": "sgd-universal", "max_steps": 1, "save_strategy": "no"}
    child = train(base_model=DEFAULT_MODEL, **quick)
    assert card_of(child).data.license == "cc-by-sa-4.0"
    assert "started from toda's bundled model" in card_of(child).text

    (child / "README.md").unlink()  # its recipe still tells where it came from
    grandchild = card_of(train(base_model=str(child), **quick))
    assert grandchild.data.license == "cc-by-sa-4.0"
    assert "derive from weights that are under CC BY-SA 4.0" in grandchild.text
    assert "started from toda's bundled model" not in grandchild.text


def test_the_licence_passes_on_from_a_base_models_card(train, tiny_model, tmp_path):
    base = shutil.copytree(tiny_model, tmp_path / "base")
    assert card_of(train(base_model=str(base))).data.license is None
    (base / "README.md").write_text("---\nlicense: cc-by-sa-4.0\n---\n")
    assert card_of(train(base_model=str(base))).data.license == "cc-by-sa-4.0"
