"""The card of a model of a user's own outcome, and the words that say how it was scored."""

from pathlib import Path

from jinja2 import Template

from toda_hf.markdown import as_text, short_place
from toda_hf.tasks.outcomes.recipe import OutcomeRecipe
from toda_hf.tasks.outcomes.scores import score_table
from toda_hf.training.job import Results

TEMPLATE = Path(__file__).with_name("card.md.jinja")


def method_of(results: Results) -> str:
    """Return a sentence on how the cross-validated scores came about."""
    split = f", split by {results['group_column']}" if results["group_column"] else ""
    return (
        f"Predicting {results['column']} for {results['conversations']:,} conversations, each by a model "
        f"that had not seen it (mean and deviation of {results['folds']} folds{split})"
    )


def write_card(path: Path, recipe: OutcomeRecipe, results: Results) -> None:
    """Write what the model is for, how well it did, and its limits."""
    card = Template(TEMPLATE.read_text(encoding="utf-8"), keep_trailing_newline=True).render(
        name=as_text(recipe.output_dir.resolve().name),
        column=as_text(results["column"]),
        data=as_text(short_place(recipe.data)),
        tagger=as_text(short_place(recipe.base_model)),
        method=as_text(method_of(results)),
        table=score_table(results["scores"]),
    )
    path.write_text(card, encoding="utf-8")
