"""Write the cards of the ready taggers `fast` and `multilingual`, from their recipes and recorded scores.

    python scripts/write_student_cards.py --data toda

Run it after `benchmarks/ready_taggers.py`, which scores the weights as they are stored.
"""

import json
from pathlib import Path

import typer

from toda_hf.console import reporting
from toda_hf.corpora.loading import load_split, read_sources
from toda_hf.models.configuration_context import ContextTaggerConfig
from toda_hf.ready_models import FAST, MULTILINGUAL, READY
from toda_hf.tasks.acts.card import Bundling, write_tagger_card
from toda_hf.tasks.registry import read_recipe

ROOT = Path(__file__).parents[1]


def main(data: str = "toda") -> None:
    """Write each card beside its model, and in `model_cards`."""
    with reporting():
        scores = json.loads((ROOT / "benchmarks" / "results" / "ready-taggers.json").read_bytes())
        for name in (FAST, MULTILINGUAL):
            keys = read_recipe(ROOT / "recipes" / f"{name}.yaml").as_keys()
            splits = [load_split(data, config, "train") for config in keys["config"] | keys["unlabelled"]]
            sources = read_sources(data, sorted({own for split in splits for own in split.unique("corpus")}))
            config = ContextTaggerConfig.from_pretrained(READY / name)
            own = scores["english"][name]
            chats = {
                "acts": {"micro_f1": own["acts"], "turns": own["turns"]},
                "signals": {"micro_f1": own["signals"]},
                "outcomes": {"accuracy": own["outcomes"], "chats": own["chats"]},
            }
            languages = {code: found[name] for code, found in scores["languages"].items() if name in found}
            bundling = Bundling(config.encoder_config.name_or_path, (), chats, name, languages)
            for card in (READY / name / "README.md", ROOT / "model_cards" / f"toda-{name}.md"):
                write_tagger_card(card, config, keys, list(sources.values()), {}, bundling)


if __name__ == "__main__":
    typer.run(main)
