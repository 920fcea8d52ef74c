"""Make a trained tagger the bundled one, in half precision, then score it and write its card.

    python scripts/bundle_model.py runs/default

The card's figures are those of the weights as stored. Without a run, it only scores and writes the card.
Git keeps every version of the weights, so commit new ones only for a clear gain.
"""

import json
from pathlib import Path
from typing import Annotated, Any

import typer

from toda_hf import DEFAULT_MODEL, Tagger
from toda_hf.console import reporting
from toda_hf.corpora import CORPORA
from toda_hf.corpora.loading import read_sources
from toda_hf.data.errors import TodaError
from toda_hf.models.modeling_tagger import TaggerModel
from toda_hf.outputs import staged_folder
from toda_hf.runtime.checkpoint import load_model
from toda_hf.tasks.acts.card import write_tagger_card
from toda_hf.tasks.acts.corpus_examples import corpus_examples
from toda_hf.tasks.acts.evaluation import evaluate_dataset
from toda_hf.tasks.acts.recipe import TaggerRecipe
from toda_hf.tasks.acts.trainer import make_trainer
from toda_hf.tasks.registry import read_recipe
from toda_hf.training.run import RECIPE_FILE
from toda_hf.training.trainer import make_arguments

ROOT = Path(__file__).parents[1]
SCORES = ROOT / "benchmarks" / "results" / "bundled.json"
CARDS = (ROOT / "model_cards" / "toda-default.md", Path(DEFAULT_MODEL, "README.md"))


def main(run: Annotated[Path | None, typer.Argument()] = None) -> None:
    """Copy a run of the default recipe into the package, or just score the model that is there."""
    with reporting():
        recipe = read_recipe(ROOT / "recipes" / "default.yaml")
        if run:
            if read_recipe(run / RECIPE_FILE).as_keys() != recipe.as_keys():
                raise TodaError(f"{run} was not trained by recipes/default.yaml, which its card would claim.")
            _store(run)
        tests = evaluate_dataset(
            Tagger(backend="torch"), recipe.data, "universal", "test", system_acts=False
        ).results
        SCORES.write_text(json.dumps({"results": tests}) + "\n", encoding="utf-8")
        _write_cards(recipe, tests)


def _store(run: Path) -> None:
    model = load_model(str(run), TaggerModel)
    with staged_folder(Path(DEFAULT_MODEL)) as stage:
        # The config still says float32, so transformers too widens the weights as it loads them.
        model.save_pretrained(stage, state_dict={k: v.half() for k, v in model.state_dict().items()})
        for code in stage.glob("*.py"):  # links keep one copy in the repository; a wheel holds real files
            code.unlink()
            folder = "data" if (ROOT / "toda_hf" / "data" / code.name).is_file() else "models"
            code.symlink_to(Path("..", folder, code.name))


def _write_cards(recipe: TaggerRecipe, tests: list[Any]) -> None:
    model = load_model(DEFAULT_MODEL, TaggerModel)
    examples = corpus_examples(recipe)
    trainer = make_trainer(
        recipe, make_arguments(recipe.training_arguments | {"bf16": False}), examples, model
    )
    results = trainer.validate()
    sources = read_sources(recipe.data, CORPORA)
    tests = [test | {"title": sources[test["corpus"]].title} for test in tests]
    for card in CARDS:
        write_tagger_card(
            card, model.config, recipe.as_keys(), examples.sources, results, tests, is_bundled=True
        )


if __name__ == "__main__":
    typer.run(main)
