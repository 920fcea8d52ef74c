"""Trains from a recipe, on as many devices as `accelerate` launches it on. `toda train` also runs it.

Example:
    ```sh
    accelerate launch -m toda_hf.train recipes/trippy-sim-m.yaml --seed 1
    ```
"""

import json
import sys
from collections.abc import Sequence
from contextlib import redirect_stdout
from pathlib import Path

from toda_hf.console import reporting
from toda_hf.data.errors import TodaError


def main(words: Sequence[str]) -> None:
    """Train by a recipe and its flags, and print the scores on the validation dialogues."""
    if not words or words[0].startswith("-"):
        raise TodaError("Name a recipe first, as in `toda train my-recipe.yaml --seed 1`.")
    from accelerate import PartialState

    from toda_hf.tasks.registry import read_recipe, train

    recipe = read_recipe(Path(words[0]), words[1:])
    with redirect_stdout(sys.stderr):  # Trainer prints its progress
        results = train(recipe)
    if PartialState().is_main_process:
        print(json.dumps({key: value for key, value in results.items() if not key.startswith("eval_per_")}))


if __name__ == "__main__":
    with reporting():
        main(sys.argv[1:])
