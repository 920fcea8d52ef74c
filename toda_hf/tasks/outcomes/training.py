"""Trains, saves and evaluates a model of a user's own outcome."""

import json
import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
from tqdm import tqdm

from toda_hf.data.dialogue import Dialogue
from toda_hf.data.errors import TodaError
from toda_hf.logs.dialogues import gather_dialogues
from toda_hf.logs.log import Log
from toda_hf.models.decoding import Tag
from toda_hf.outputs import sole_writer
from toda_hf.runtime.streaming import DialogueAnnotator, in_pieces
from toda_hf.tasks.outcomes.answers import read_answers, read_groups
from toda_hf.tasks.outcomes.card import write_card
from toda_hf.tasks.outcomes.features import Features, features_of
from toda_hf.tasks.outcomes.fitting import fit, make_examples
from toda_hf.tasks.outcomes.model import WEIGHTS_FILE, OutcomeModel, load_outcome_model
from toda_hf.tasks.outcomes.recipe import OutcomeRecipe
from toda_hf.tasks.outcomes.scores import MODEL, cross_validate, score, strongest_features, summary
from toda_hf.tasks.registry import load_tagger
from toda_hf.tasks.task import EvaluationRequest
from toda_hf.training.job import Results
from toda_hf.training.output_folder import check_output_dir, staged_model

logger = logging.getLogger(__name__)

MIN_CONVERSATIONS = 20
FEW_CONVERSATIONS = 200


def train_outcome(logs: Sequence[Log], recipe: OutcomeRecipe) -> Results:
    """Cross-validate a model, fit it on every conversation with an answer, and save it."""
    if unused := recipe.unused_keys():
        raise TodaError(f"{unused[0]}: a model of an own outcome has no use for it.")
    with sole_writer(recipe.output_dir):
        check_output_dir(recipe.output_dir, [WEIGHTS_FILE])
        model, results = _fit_and_score(gather_dialogues(logs), recipe)
        with staged_model(recipe.output_dir) as stage:
            model.save(stage)
            write_card(stage / "README.md", recipe, results)
            (stage / "results.json").write_text(json.dumps(results, indent=2) + "\n", encoding="utf-8")
    logger.info("Saved the model in %s. Give it to `toda review` with --model.", recipe.output_dir)
    return results


def evaluate_outcome(request: EvaluationRequest) -> Results:
    """Score a saved model on logs that have its column."""
    model = load_outcome_model(request.model)
    if not request.logs:
        raise TodaError(
            f"{request.model} is scored on a log with a {model.target.column!r}, not on a dataset."
        )
    answers = read_answers(gather_dialogues(request.logs), model.target.column, request.data, model.target)
    tagger = load_tagger(model.tagger, backend=request.backend, device=request.device)
    expected = np.stack([model.expected(own) for own in tagged_features(answers.dialogues, tagger)])
    scores = {MODEL: score(model.target, expected, answers.values)}
    return {"column": model.target.column, "conversations": len(expected), "scores": scores}


def tagged_features(dialogues: Sequence[Dialogue], tagger: DialogueAnnotator[Tag]) -> Iterator[Features]:
    """Give the features of each conversation, under a progress bar."""
    if not getattr(tagger, "outcomes", ()):
        raise TodaError("An own outcome builds on a tagger with signals and outcomes. Use the bundled model.")
    for piece in in_pieces(tqdm(dialogues, unit=" conversations", delay=1, leave=False, disable=None)):
        yield from map(features_of, piece, tagger.annotate_dialogues(piece))


def _fit_and_score(dialogues: Sequence[Dialogue], recipe: OutcomeRecipe) -> tuple[OutcomeModel, Results]:
    target, dialogues, answers = read_answers(dialogues, recipe.outcome_column or "", recipe.data)
    groups = read_groups(dialogues, recipe.group_column, recipe.data)
    if len(dialogues) < MIN_CONVERSATIONS:
        raise TodaError(
            f"{recipe.data}: {len(dialogues)} conversations have a {target.column}, and learning it takes "
            f"at least {MIN_CONVERSATIONS}."
        )
    folds = min(recipe.folds, len(set(groups)))
    if folds < 2:
        raise TodaError(
            f"{recipe.data}: {recipe.group_column!r} has one value, so it cannot split the folds."
        )
    if len(dialogues) < FEW_CONVERSATIONS:
        logger.warning("With only %d conversations, the model and its scores are rough.", len(dialogues))

    examples = make_examples(
        target, tagged_features(dialogues, load_tagger(recipe.base_model)), answers, groups
    )
    scores = cross_validate(examples, folds, recipe.data_seed)
    fitted = fit(examples, recipe.data_seed)
    place = Path(recipe.base_model)
    model = OutcomeModel(
        target=target,
        tagger=str(place.resolve()) if place.exists() else recipe.base_model,
        bias=fitted.bias.tolist(),
        weights={name: own.tolist() for name, own in zip(examples.names, fitted.weights, strict=True)},
    )
    return model, {
        "column": target.column,
        "conversations": len(dialogues),
        "folds": len(scores[MODEL]),
        "group_column": recipe.group_column,
        "scores": {name: summary(by_fold) for name, by_fold in scores.items()},
        "strongest_features": strongest_features(examples, fitted),
    }
