"""Tagging, as the training loop and the commands see it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from toda_hf.logs.log import Log
from toda_hf.models.families import TAGGERS
from toda_hf.models.modeling_tagger import TaggerModel
from toda_hf.tasks.acts.card import write_tagger_card
from toda_hf.tasks.acts.corpus_examples import corpus_examples
from toda_hf.tasks.acts.evaluation import evaluate_tagger
from toda_hf.tasks.acts.examples import Examples
from toda_hf.tasks.acts.file_examples import file_examples
from toda_hf.tasks.acts.recipe import TaggerRecipe
from toda_hf.tasks.acts.starting import starting_model
from toda_hf.tasks.acts.tables import show_classes, show_scores
from toda_hf.tasks.acts.tagger import Tagger
from toda_hf.tasks.acts.trainer import make_trainer
from toda_hf.tasks.task import EvaluationRequest, TrainerTask
from toda_hf.terminal import percents
from toda_hf.training.epochs import LABELLED_TURNS_PER_BATCH, epochs_for
from toda_hf.training.job import Results
from toda_hf.training.languages import note_languages
from toda_hf.training.recipe import Keys

OWN_DATA_KEYS: Keys = {
    "encoder_dropout": 0.1,
    "lone_turn_weight": 0.15,
    "learning_rate": 1e-4,
    "head_learning_rate": 1e-3,
}
MAX_EPOCHS = 12


class Tagging(TrainerTask[TaggerRecipe, Examples, TaggerModel]):
    """Gives each turn its labels."""

    noun = TaggerModel.kind
    recipe_class = TaggerRecipe
    model_names = tuple(TAGGERS)
    is_default = True

    corpus_examples = staticmethod(corpus_examples)
    file_examples = staticmethod(file_examples)
    starting_model = staticmethod(starting_model)
    make_trainer = staticmethod(make_trainer)
    evaluate = staticmethod(evaluate_tagger)

    def save(
        self, folder: Path, model: TaggerModel, recipe: TaggerRecipe, examples: Examples, results: Results
    ) -> None:
        note_languages(model.config, [turn.text for turns in examples.train for turn in turns])
        model.save_pretrained(folder)
        write_tagger_card(folder / "README.md", model.config, recipe.as_keys(), examples.sources, results)

    def annotator(self, model: str, **options: Any) -> Tagger:
        return Tagger(model, **options)

    def own_data_keys(self, logs: Sequence[Log], keys: Keys) -> Keys:
        return OWN_DATA_KEYS

    def own_data_schedule(self, recipe: TaggerRecipe, examples: Examples) -> Keys:
        turns = [turn for dialogue in examples.train for turn in dialogue]
        labelled_per_dialogue = sum(bool(turn.weights) for turn in turns) / len(examples.train)
        return {
            "per_device_train_batch_size": max(round(LABELLED_TURNS_PER_BATCH / labelled_per_dialogue), 1),
            "num_train_epochs": epochs_for(len(turns), MAX_EPOCHS),
        }

    def show_held_out(self, results: Results) -> None:
        if "eval_per_class" in results:
            show_classes(results["eval_per_class"], "Held-out dialogues")
            micro, macro = percents(results["eval_micro_f1"], results["eval_macro_f1"])
            print(f"micro F1 {micro}, macro F1 {macro}, on {results['eval_turns']:,} turns")
        if "eval_per_signal" in results:
            show_classes(results["eval_per_signal"], "Their signals")

    def show_evaluation(self, report: Results) -> None:
        show_scores(report["results"])
        if "signals" in report:
            show_scores([own | {"corpus": f"signals of {own['corpus']}"} for own in report["signals"]])
        if outcomes := report.get("outcomes"):
            print(f"Outcomes of {outcomes['dialogues']:,} dialogues: {outcomes['accuracy']:.1%} right.")
        if report["given_system_acts"]:
            print(
                "The model was given the true acts of earlier system turns; --no-system-acts withholds them."
            )

    def grid_scores(self, request: EvaluationRequest, run: Results) -> Results:
        report = self.evaluate(request)
        return {"given_system_acts": report["given_system_acts"]} | report["results"][0]


TASK = Tagging()
