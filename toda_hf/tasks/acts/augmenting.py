"""A recipe's augmentations, for the examples of a tagger."""

from toda_hf.tasks.acts.examples import Dialogue, label_dialogues
from toda_hf.training.recipe import Recipe
from toda_hf.training.sources import augmented


def augmented_examples(dialogues: list[Dialogue], recipe: Recipe) -> list[Dialogue]:
    """The new dialogues. Each turn carries its labels' weights through the augmentation."""
    rows = [
        [
            {
                "dialogue_id": str(number),
                "speaker": turn.speaker,
                "text": turn.text,
                "labels": sorted(turn.labels) if turn.is_labelled else None,
                "values": [{"slot": slot, "value": value} for slot, value in turn.values],
                "weights": turn.weights,
            }
            for turn in turns
        ]
        for number, turns in enumerate(dialogues if recipe.augment else ())
    ]
    return label_dialogues(augmented(rows, recipe), lambda turn: turn["weights"])
