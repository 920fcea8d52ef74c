"""Adaptive pre-training, as the training loop sees it. The result is an ordinary checkpoint."""

from pathlib import Path

from toda_hf.hub.model_card import write_model_card
from toda_hf.tasks.adaptive.recipe import CORRUPTION, AdaptiveRecipe
from toda_hf.tasks.adaptive.text import Texts, corpus_texts, file_texts
from toda_hf.tasks.adaptive.trainer import LanguageModel, make_trainer, starting_model
from toda_hf.tasks.task import TrainerTask
from toda_hf.training.job import Results
from toda_hf.training.recipe import Keys

TEMPLATE = Path(__file__).with_name("card.md.jinja")
PAPER = (
    "Maheshwari and Nangi. Pre-training and Data Augmentation for Dialogue State Tracking. Stanford CS224N."
)


class Adapting(TrainerTask[AdaptiveRecipe, Texts, LanguageModel]):
    """Goes on training a language model on unlabelled dialogues, before it learns another task."""

    noun = "adapted model"
    recipe_class = AdaptiveRecipe

    corpus_examples = staticmethod(corpus_texts)
    file_examples = staticmethod(file_texts)
    starting_model = staticmethod(starting_model)
    make_trainer = staticmethod(make_trainer)

    def claims_recipe(self, keys: Keys) -> bool:
        return bool(keys.get("objective"))

    def save(
        self, folder: Path, model: LanguageModel, recipe: AdaptiveRecipe, examples: Texts, results: Results
    ) -> None:
        model.save_pretrained(folder)
        model.tokenizer.save_pretrained(folder)
        is_t5 = recipe.objective == CORRUPTION
        header = {"pipeline_tag": None if is_t5 else "fill-mask", "tags": ["task-oriented-dialogue", "toda"]}
        fields = {
            "objective": recipe.objective,
            "auto_class": "AutoModelForSeq2SeqLM" if is_t5 else "AutoModelForMaskedLM",
            "results": results,
        }
        write_model_card(
            folder / "README.md", TEMPLATE, recipe.as_keys(), examples.sources, [PAPER], header, fields
        )


TASK = Adapting()
