"""Own outcomes, as the commands see them."""

from collections.abc import Sequence

from toda_hf.console import printable
from toda_hf.logs.log import Log
from toda_hf.tasks.outcomes.card import method_of
from toda_hf.tasks.outcomes.model import is_outcome_model
from toda_hf.tasks.outcomes.recipe import OutcomeRecipe
from toda_hf.tasks.outcomes.scores import show_scores
from toda_hf.tasks.outcomes.training import evaluate_outcome, train_outcome
from toda_hf.tasks.task import RecipeMaker, Task
from toda_hf.terminal import print_table
from toda_hf.training.job import Results
from toda_hf.training.recipe import Keys
from toda_hf.training.sources import own_logs


class OwnOutcome(Task[OutcomeRecipe]):
    """Predicts a label or a rating of a whole conversation."""

    noun = "outcome model"
    recipe_class = OutcomeRecipe

    evaluate = staticmethod(evaluate_outcome)

    def claims_recipe(self, keys: Keys) -> bool:
        return bool(keys.get("outcome_column"))

    def claims_model(self, name: str, revision: str | None) -> bool:
        return is_outcome_model(name)

    def train(self, recipe: OutcomeRecipe) -> Results:
        return train_outcome(own_logs(recipe), recipe)

    def train_on_logs(self, logs: Sequence[Log], keys: Keys, make_recipe: RecipeMaker) -> Results:
        return train_outcome(logs, make_recipe(keys))

    def show_held_out(self, results: Results) -> None:
        print(printable(method_of(results)))
        show_scores(results["scores"])
        strongest = results["strongest_features"].items()
        rows = [(side, "; ".join(name.partition(": ")[2] for name in names)) for side, names in strongest]
        print_table(["towards", "the strongest features"], [rows])

    def show_evaluation(self, report: Results) -> None:
        print(printable(f"Predicting {report['column']} for {report['conversations']:,} conversations"))
        show_scores(report["scores"])


TASK = OwnOutcome()
