"""Make a trained tagger the bundled one, in half precision, then score it and write its card.

    python scripts/bundle_model.py runs/default --chats wmt24chat/validation.jsonl

The card's figures are those of the weights as stored. Without a run, it only scores and writes the card.
Git keeps every version of the weights, so commit new ones only for a clear gain.
"""

import json
import subprocess
import sys
from pathlib import Path
from typing import Annotated

import typer

from toda_hf import DEFAULT_MODEL, Tagger
from toda_hf.console import reporting
from toda_hf.corpora.loading import read_sources
from toda_hf.data.errors import TodaError
from toda_hf.models.modeling_tagger import TaggerModel
from toda_hf.outputs import staged_folder
from toda_hf.runtime.checkpoint import load_model
from toda_hf.tasks.acts.card import Bundling, write_tagger_card
from toda_hf.tasks.acts.corpus_examples import corpus_examples
from toda_hf.tasks.acts.evaluation import evaluate_dataset
from toda_hf.tasks.acts.recipe import TaggerRecipe
from toda_hf.tasks.acts.trainer import make_trainer
from toda_hf.tasks.registry import read_recipe
from toda_hf.training.output_folder import RECIPE_FILE
from toda_hf.training.trainer import make_arguments

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks" / "results"
CARDS = (ROOT / "model_cards" / "toda-default.md", Path(DEFAULT_MODEL, "README.md"))


def main(
    chats: Annotated[Path, typer.Option(help="The real chats that benchmarks/real_chats.py scores on.")],
    run: Annotated[Path | None, typer.Argument()] = None,
) -> None:
    """Copy a run of the default recipe into the package, or just score the model that is there."""
    with reporting():
        recipe = read_recipe(ROOT / "recipes" / "default.yaml")
        if run:
            if read_recipe(run / RECIPE_FILE).as_keys() != recipe.as_keys():
                raise TodaError(f"{run} was not trained by recipes/default.yaml, which its card would claim.")
            _store(run)
        on_chats = subprocess.check_output([sys.executable, ROOT / "benchmarks" / "real_chats.py", chats])
        (RESULTS / "real-chats.json").write_bytes(on_chats)
        tests = evaluate_dataset(
            Tagger(backend="onnx-fp32"), recipe.data, "universal", "test", system_acts=False
        ).results
        (RESULTS / "bundled.json").write_text(json.dumps({"results": tests}) + "\n", encoding="utf-8")
        sources = read_sources(recipe.data, {test["corpus"] for test in tests})
        titled = [test | {"title": sources[test["corpus"]].title} for test in tests]
        first_stage = read_recipe(ROOT / "recipes" / "default-first-stage.yaml")
        _write_cards(recipe, Bundling(first_stage.base_model, titled, json.loads(on_chats)))


def _store(run: Path) -> None:
    model = load_model(str(run), TaggerModel)
    with staged_folder(Path(DEFAULT_MODEL)) as stage:
        # The config still says float32, so transformers too widens the weights as it loads them.
        model.save_pretrained(stage, state_dict={k: v.half() for k, v in model.state_dict().items()})
        links = {code.name: _original(code.name) for code in stage.glob("*.py")}
        for name in links:
            (stage / name).unlink()
    for name, original in links.items():  # links keep one copy in the repository; a wheel holds real files
        Path(DEFAULT_MODEL, name).unlink(missing_ok=True)
        Path(DEFAULT_MODEL, name).symlink_to(original)


def _original(name: str) -> Path:
    return Path("..", "data" if (ROOT / "toda_hf" / "data" / name).is_file() else "models", name)


def _write_cards(recipe: TaggerRecipe, bundling: Bundling) -> None:
    model = load_model(DEFAULT_MODEL, TaggerModel)
    examples = corpus_examples(recipe)
    arguments = make_arguments(recipe.training_arguments | {"bf16": False})
    unchanging = {"calibrate": False, "signal_odds": 1, "outcome_temperature": 1, "topic_encoder": None}
    as_stored = recipe.model_copy(update=unchanging)
    results = make_trainer(as_stored, arguments, examples, model).validate()
    for card in CARDS:
        write_tagger_card(card, model.config, recipe.as_keys(), examples.sources, results, bundling)


if __name__ == "__main__":
    typer.run(main)
