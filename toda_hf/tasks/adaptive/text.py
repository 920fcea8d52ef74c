"""Gathers the text for adaptive pre-training, and cuts it into blocks of tokens."""

import random
from collections.abc import Sequence
from dataclasses import dataclass

from transformers import PreTrainedTokenizerBase

from toda_hf.corpora.corpus import Source
from toda_hf.corpora.loading import read_sources
from toda_hf.data.dialogue import Row
from toda_hf.data.errors import TodaError
from toda_hf.data.rows import group_dialogues
from toda_hf.logs.dialogues import gather_dialogues
from toda_hf.logs.log import Log
from toda_hf.training.recipe import Recipe
from toda_hf.training.sources import in_passes, load_configs, own_source

TEXT_COLUMNS = ["dialogue_id", "turn_id", "text"]
HELD_OUT = 0.05  # of data with no validation split, and at most `max_eval_dialogues`

Talk = list[str]


@dataclass
class Texts:
    """The dialogues to train on and those to measure the loss on, each as a list of its turns' texts."""

    train: list[Talk]
    validation: list[Talk]
    sources: list[Source]


def file_texts(logs: Sequence[Log], recipe: Recipe) -> Texts:
    """Return the text of a user's own logs, with a few dialogues held out."""
    talks = [[turn.text for turn in dialogue.turns] for dialogue in gather_dialogues(logs)]
    return Texts(*_hold_out(talks, recipe, random.Random(recipe.data_seed)), [own_source(recipe)])


def corpus_texts(recipe: Recipe) -> Texts:
    """Return the text of the configs that the recipe names. No test split is ever read."""
    texts, corpora = Texts([], [], []), set()
    for name, splits in load_configs(recipe, "text").items():
        rng = random.Random(f"{recipe.data_seed}/{name}")
        train = _talks(splits["train"].select_columns(TEXT_COLUMNS).to_list())
        if "validation" in splits:
            held_out = _talks(splits["validation"].select_columns(TEXT_COLUMNS).to_list())
        else:
            train, held_out = _hold_out(train, recipe, rng)
        if recipe.train_on_validation:
            train, held_out = train + held_out, []
        texts.train += in_passes(train, recipe.config[name], rng)
        texts.validation += rng.sample(held_out, min(len(held_out), recipe.max_eval_dialogues))
        corpora |= set(splits["train"].unique("corpus"))
    if not texts.train:
        raise TodaError("config: the shares leave no dialogue to train on. Raise them.")
    texts.sources = list(read_sources(recipe.data, sorted(corpora)).values())
    return texts


def _talks(turns: list[Row]) -> list[Talk]:
    return [[turn["text"] for turn in dialogue["turns"]] for dialogue in group_dialogues(turns)]


def _hold_out(talks: list[Talk], recipe: Recipe, rng: random.Random) -> tuple[list[Talk], list[Talk]]:
    talks = rng.sample(talks, len(talks))
    size = min(round(min(HELD_OUT, recipe.holdout) * len(talks)), recipe.max_eval_dialogues)
    return talks[size:], talks[:size]


def in_blocks(talks: list[Talk], tokenizer: PreTrainedTokenizerBase, size: int, seed: int) -> list[list[int]]:
    """Lay dialogues end to end in a seeded order, and cut them into blocks that need no padding."""
    texts = [text for talk in random.Random(seed).sample(talks, len(talks)) for text in talk]
    if not texts:
        return []
    # T5 has no token for between turns, nor one to open with.
    has_separator = tokenizer.sep_token_id is not None
    between = [tokenizer.sep_token_id] * has_separator
    opening, closing = (
        ([tokenizer.cls_token_id], between) if has_separator else ([], [tokenizer.eos_token_id])
    )
    options = {"add_special_tokens": False, "split_special_tokens": True, "verbose": False}
    turns = tokenizer([text.encode(errors="ignore").decode() for text in texts], **options)["input_ids"]
    typed_marks = set(tokenizer.all_special_ids) - {tokenizer.unk_token_id}
    stream = [token for ids in turns for token in (*(id_ for id_ in ids if id_ not in typed_marks), *between)]
    room = size - len(opening) - len(closing)
    return [opening + stream[at : at + room] + closing for at in range(0, len(stream), room)]
