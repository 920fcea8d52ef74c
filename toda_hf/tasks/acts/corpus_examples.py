"""Examples from the configs of a built dataset."""

import random
from collections.abc import Sequence
from dataclasses import replace

from datasets import Dataset

from toda_hf.corpora.corpus import TRANSLATION
from toda_hf.corpora.loading import annotated_acts, label_names, load_split, read_rows, read_sources
from toda_hf.data.dialogue import Dialogue
from toda_hf.data.errors import TodaError, did_you_mean
from toda_hf.data.labels import may_perform
from toda_hf.data.rows import dialogue_of
from toda_hf.tasks.acts.examples import (
    OUTCOME_WEIGHTS,
    Example,
    Examples,
    WeightedTurn,
    only_judged,
    teaches,
    weighted,
    with_outcome,
)
from toda_hf.tasks.acts.recipe import TaggerRecipe
from toda_hf.training.sources import augmented, in_passes, load_configs

CorpusWeights = dict[tuple[str, str], dict[str, float]]  # by corpus and speaker
JUDGED = "judged"  # in mapped corpora, the acts and signals that a turn is known to have or to lack


def corpus_examples(recipe: TaggerRecipe) -> Examples:
    """Return one epoch's dialogues, each config as often as the recipe says, and some to validate on."""
    configs = load_configs(recipe, "labels")
    names = list(dict.fromkeys(name for splits in configs.values() for name in label_names(splits["train"])))
    annotated = {name: annotated_acts(splits["train"]) for name, splits in configs.items()}
    corpora, speakers = (sorted({key[at] for acts in annotated.values() for key in acts}) for at in (0, 1))
    _check_names("ignore_acts", list(recipe.ignore_acts), corpora)
    _check_names("ignore_acts", [act for acts in recipe.ignore_acts.values() for act in acts], names)
    _check_names("rare_acts", recipe.rare_acts, names)
    _check_names("labels", recipe.labels, names)
    _check_names("speakers", recipe.speakers, speakers)

    strict = {name: _trusted(recipe, acts) for name, acts in annotated.items()}
    learnt: dict[str, set[str]] = {speaker: set() for speaker in speakers}
    for weights in strict.values():
        for (_, speaker), acts in weights.items():
            learnt[speaker].update(acts)
    examples = Examples(
        labels=recipe.labels or [name for name in names if name in set().union(*learnt.values())]
    )
    examples.speaker_labels = {
        speaker: [label for label in examples.labels if label in acts] for speaker, acts in learnt.items()
    }

    for name, splits in configs.items():
        rng = random.Random(f"{recipe.data_seed}/{name}")
        lenient = _with_negatives(recipe, strict[name], examples.labels)
        dialogues = _read(splits["train"], lenient)
        if "validation" in splits and recipe.train_on_validation:
            dialogues += _read(splits["validation"], lenient)
        chosen = in_passes(dialogues, recipe.config[name], rng)
        if JUDGED in splits["train"].features:  # too patchy to be rewritten, or to score on
            examples.train += _weighted(chosen, lenient)
            continue
        examples.train += _weighted(chosen + augmented(chosen, recipe), lenient)
        if "validation" in splits and not recipe.train_on_validation:
            held_out = _read(splits["validation"], strict[name])
            held_out = rng.sample(held_out, min(len(held_out), recipe.max_eval_dialogues))
            examples.validation += _weighted(held_out, strict[name], outcome_weights=[1.0])
    if not examples.train:
        raise TodaError("config: the shares leave no dialogue to train on. Raise them.")
    for name, passes in recipe.unlabelled.items():
        split = load_split(recipe.data, name, "train")
        examples.train += in_passes(_unlabelled(split), passes, random.Random(f"{recipe.data_seed}/{name}"))
        corpora += split.unique("corpus")
    examples.sources = list(read_sources(recipe.data, corpora).values())
    return examples


def _unlabelled(split: Dataset) -> list[Example]:
    """Return a split's dialogues for a teacher to label. A student reads the translation, if there is one."""
    dialogues = (
        [
            WeightedTurn(row["speaker"], row[TRANSLATION], original=row["text"])
            if row.get(TRANSLATION)
            else WeightedTurn(row["speaker"], row["text"])
            for row in rows
            if row["text"]
        ]
        for rows in read_rows(split)
    )
    return [turns for turns in dialogues if turns]


def split_examples(split: Dataset, labels: Sequence[str]) -> list[Example]:
    """Return a split's dialogues, in which each turn teaches those of these labels that its corpus uses."""
    weights = {
        key: dict.fromkeys(acts.intersection(labels), 1.0) for key, acts in annotated_acts(split).items()
    }
    return _weighted(_read(split, weights), weights)


def _trusted(recipe: TaggerRecipe, annotated: dict[tuple[str, str], set[str]]) -> CorpusWeights:
    return {
        (corpus, speaker): {
            act: 1.0
            for act in sorted(acts)
            if act not in recipe.ignore_acts.get(corpus, ()) and act in (recipe.labels or acts)
        }
        for (corpus, speaker), acts in annotated.items()
        if speaker in (recipe.speakers or [speaker])
    }


def _with_negatives(recipe: TaggerRecipe, trusted: CorpusWeights, labels: list[str]) -> CorpusWeights:
    """Add the acts that a corpus does not label, and that its turns count against all the same."""
    assumed = dict.fromkeys(recipe.rare_acts, recipe.rare_act_weight)
    if not recipe.mask_loss:
        assumed = dict.fromkeys(labels, 1.0)
    return {
        (corpus, speaker): {
            act: assumed[act] for act in labels if act in assumed and may_perform(speaker, act)
        }
        | weights
        for (corpus, speaker), weights in trusted.items()
    }


def _read(split: Dataset, weights: CorpusWeights) -> list[Dialogue]:
    dialogues = []
    for rows in read_rows(split):
        dialogue = dialogue_of(rows)
        if JUDGED in rows[0]:
            dialogue = replace(dialogue, fields={**dialogue.fields, JUDGED: [row[JUDGED] for row in rows]})
        if teaches(dialogue, _own(dialogue, weights)):
            dialogues.append(dialogue)
    return dialogues


def _weighted(
    dialogues: list[Dialogue], weights: CorpusWeights, outcome_weights: Sequence[float] = OUTCOME_WEIGHTS
) -> list[Example]:
    examples = []
    for dialogue in dialogues:
        example = weighted(dialogue, _own(dialogue, weights))
        if isinstance(judged := dialogue.fields.get(JUDGED), list):
            example = [only_judged(turn, judged[turn.row] or ()) for turn in example]
        if isinstance(outcome := dialogue.fields.get("outcome"), str):
            example = with_outcome(example, outcome, outcome_weights)
        examples.append(example)
    return examples


def _own(dialogue: Dialogue, weights: CorpusWeights) -> dict[str, dict[str, float]]:
    return {speaker: own for (corpus, speaker), own in weights.items() if corpus == dialogue.fields["corpus"]}


def _check_names(key: str, names: Sequence[str], choices: Sequence[str]) -> None:
    for name in names:
        if name not in choices:
            raise TodaError(f"{key}: the training data has no {name!r}.{did_you_mean(name, choices)}")
