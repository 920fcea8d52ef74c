"""Training a schema-guided tracker, as the training loop and the commands see it."""

from collections.abc import Sequence
from pathlib import Path

from toda_hf.logs.log import Log
from toda_hf.models.modeling_guided import GuidedTracker
from toda_hf.tasks.states.guided.card import write_guided_card
from toda_hf.tasks.states.guided.examples import GuidedExamples, corpus_examples, file_examples
from toda_hf.tasks.states.guided.recipe import GuidedRecipe
from toda_hf.tasks.states.guided.trainer import make_trainer, starting_model
from toda_hf.tasks.states.task import TASK as TRACKING
from toda_hf.tasks.task import TrainerTask
from toda_hf.training.epochs import LABELLED_TURNS_PER_BATCH, epochs_for
from toda_hf.training.job import Results
from toda_hf.training.languages import note_languages
from toda_hf.training.recipe import Keys

# It starts from a trained tracker, and should not forget how to read values that the user's data lacks.
OWN_DATA_KEYS: Keys = {
    "base_model": "tracker",
    "encoder_dropout": 0,
    "learning_rate": 5e-5,
    "head_learning_rate": 1e-4,
    "value_noise": 0.15,
}
MAX_EPOCHS = 6


class GuidedTracking(TrainerTask[GuidedRecipe, GuidedExamples, GuidedTracker]):
    """Learns to fill slots from their descriptions. The result is run and scored as any tracker is."""

    noun = "guided tracker"
    recipe_class = GuidedRecipe
    model_names = ("guided",)

    corpus_examples = staticmethod(corpus_examples)
    file_examples = staticmethod(file_examples)
    starting_model = staticmethod(starting_model)
    make_trainer = staticmethod(make_trainer)
    evaluate = staticmethod(TRACKING.evaluate)
    show_held_out = staticmethod(TRACKING.show_held_out)
    grid_scores = staticmethod(TRACKING.grid_scores)

    def claims_recipe(self, keys: Keys) -> bool:
        return super().claims_recipe(keys) or (keys.get("model") is None and keys.get("slots") is not None)

    def save(
        self,
        folder: Path,
        model: GuidedTracker,
        recipe: GuidedRecipe,
        examples: GuidedExamples,
        results: Results,
    ) -> None:
        note_languages(model.config, [step.text for step in examples.train])
        model.save_pretrained(folder)
        write_guided_card(folder / "README.md", model.config, recipe.as_keys(), examples.sources, results)

    def own_data_keys(self, logs: Sequence[Log], keys: Keys) -> Keys:
        return OWN_DATA_KEYS

    def own_data_schedule(self, recipe: GuidedRecipe, examples: GuidedExamples) -> Keys:
        return {
            "per_device_train_batch_size": LABELLED_TURNS_PER_BATCH,
            "num_train_epochs": epochs_for(2 * len(examples.train), MAX_EPOCHS),
        }


TASK = GuidedTracking()
