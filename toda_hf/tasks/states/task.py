"""State tracking, as the training loop and the commands see it."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import cast

from toda_hf.logs.dialogues import LABELS, STATE, has_column
from toda_hf.logs.log import Log
from toda_hf.metrics.types import StateScores
from toda_hf.models.families import TRACKERS
from toda_hf.models.modeling_tracker import TrackerModel
from toda_hf.ready_models import BUNDLED
from toda_hf.runtime.checkpoint import model_type_of
from toda_hf.tasks.states.card import write_tracker_card
from toda_hf.tasks.states.evaluation import evaluate_tracker, show_errors
from toda_hf.tasks.states.examples import StateExamples, corpus_examples, file_examples
from toda_hf.tasks.states.recipe import OWN_DATA_VALUE_NOISE, TrackerRecipe
from toda_hf.tasks.states.starting import starting_model
from toda_hf.tasks.states.tables import show_state_scores
from toda_hf.tasks.states.trainer import make_trainer
from toda_hf.tasks.task import EvaluationRequest, TrainerTask
from toda_hf.training.epochs import LABELLED_TURNS_PER_BATCH, epochs_for
from toda_hf.training.job import Results
from toda_hf.training.languages import note_languages
from toda_hf.training.recipe import Keys

logger = logging.getLogger(__name__)

TRIPPY_KEYS: Keys = {
    "model": "trippy",
    "encoder_dropout": 0,
    "max_tokens": 48,
    "value_noise": OWN_DATA_VALUE_NOISE,
}
MINTL_KEYS = TRIPPY_KEYS | {"model": "mintl", "base_model": "google-t5/t5-small", "learning_rate": 6e-4}
MAX_EPOCHS = 40  # a tracker's heads start from nothing


class Tracking(TrainerTask[TrackerRecipe, StateExamples, TrackerModel]):
    """Says what the user wants after each of their turns."""

    noun = TrackerModel.kind
    recipe_class = TrackerRecipe
    model_names = tuple(TRACKERS)
    takes_slots = True

    corpus_examples = staticmethod(corpus_examples)
    file_examples = staticmethod(file_examples)
    starting_model = staticmethod(starting_model)
    make_trainer = staticmethod(make_trainer)
    evaluate = staticmethod(evaluate_tracker)

    def save(
        self,
        folder: Path,
        model: TrackerModel,
        recipe: TrackerRecipe,
        examples: StateExamples,
        results: Results,
    ) -> None:
        note_languages(model.config, [step.memory.turns[0][1] for step in examples.train])
        model.save_pretrained(folder)
        results |= examples.counts
        write_tracker_card(folder / "README.md", model.config, recipe.as_keys(), examples.sources, results)

    def claims_logs(self, logs: Sequence[Log]) -> bool:
        if not any(has_column(log, STATE) for log in logs):
            return False
        if logs[0].layout.state_column or not any(has_column(log, LABELS) for log in logs):
            return True
        logger.info("Training a tagger on the labels. For a tracker of the state, add --model trippy.")
        return False

    def own_data_keys(self, logs: Sequence[Log], keys: Keys) -> Keys:
        if keys.get("model"):
            return MINTL_KEYS if keys["model"] == "mintl" else TRIPPY_KEYS
        is_t5 = model_type_of(str(keys.get("base_model", BUNDLED))) in ("t5", "toda-mintl")
        return MINTL_KEYS if is_t5 else TRIPPY_KEYS

    def own_data_schedule(self, recipe: TrackerRecipe, examples: StateExamples) -> Keys:
        return {
            "per_device_train_batch_size": LABELLED_TURNS_PER_BATCH,
            "num_train_epochs": epochs_for(len(examples.train), MAX_EPOCHS),
        }

    def show_held_out(self, results: Results) -> None:
        if "eval_per_slot" in results:
            print("Held-out dialogues")
            show_state_scores(
                cast(StateScores, {key.removeprefix("eval_"): own for key, own in results.items()})
            )

    def show_evaluation(self, report: Results) -> None:
        if "errors" in report:
            show_errors(report["errors"])
        show_state_scores(report["results"][0])
        if report["given_offers"]:
            print("The model was given the dataset's list of what the system offered.")

    def grid_scores(self, request: EvaluationRequest, run: Results) -> Results:
        validation = {"validation_joint_goal_accuracy": run.get("eval_joint_goal_accuracy")}
        return validation | super().grid_scores(request, run)


TASK = Tracking()
