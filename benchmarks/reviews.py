"""Score `toda review` on real support chats: its trouble, its frustration and its reasons for contact.

    python benchmarks/reviews.py wmt24chat/validation.jsonl

The file has a chat on each line, with `turns`, an `outcome`, whether the customer was `frustrated`, and for
some a `reason`. Only speakers and text reach the reviewer. An interval holds 95% of 1,000 resamples.
"""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer
from sklearn.metrics import pair_confusion_matrix, roc_auc_score

from toda_hf.console import reporting
from toda_hf.data.dialogue import Dialogue, Row, Turn
from toda_hf.review import OTHER, Review, Reviewer
from toda_hf.review.judging import BAD_OUTCOMES

RESAMPLES = 1000
SUBSETS, SUBSET_SHARE = 30, 0.9


def score_ranking(true: Sequence[bool], scores: Sequence[float], reviews: Sequence[Review]) -> Row:
    """Return the AUROC with its interval, that of the count of turns, and the mean score beside the truth."""
    truth, told = np.array(true), np.array(scores)
    picks = np.random.default_rng(0).integers(len(truth), size=(RESAMPLES, len(truth)))
    resampled = [roc_auc_score(truth[own], told[own]) for own in picks]
    return {
        "auroc": round(roc_auc_score(truth, told), 3),
        "interval": np.percentile(resampled, [2.5, 97.5]).round(3).tolist(),
        "auroc_of_turns": round(roc_auc_score(truth, [review.turns for review in reviews]), 3),
        "mean_score": round(told.mean(), 3),
        "true_share": round(truth.mean(), 3),
    }


def pair_f1(true: Sequence[str], found: Sequence[str | None]) -> float:
    """Return the F1, in percent, of saying that two chats have one reason. `other` counts as a reason."""
    (_, wrongly_joined), (wrongly_parted, joined) = pair_confusion_matrix(true, found)
    return round(float(200 * joined / (2 * joined + wrongly_joined + wrongly_parted)), 1)


def score_reasons(reviewer: Reviewer, reviews: Sequence[Review], true: dict[str, str]) -> Row:
    """Group these reviews, and score those that have a true reason."""
    reasons = reviewer.assign_reasons(reviews)
    scored = [review for review in reviews if review.id in true]
    f1 = pair_f1([true[review.id] for review in scored], [review.reason for review in scored])
    return {"chats": len(reviews), "reasons": len(reasons), "pair_f1": f1}


def score_reviews(reviewer: Reviewer, chats: Sequence[Row], text: str = "text") -> Row:
    """Review the chats, and compare the reviews with their labels."""
    reviews = reviewer.review_dialogues(
        Dialogue(chat["dialogue_id"], tuple(Turn(turn["speaker"], turn[text]) for turn in chat["turns"]))
        for chat in chats
    ).reviews
    true = {chat["dialogue_id"]: chat["reason"] for chat in chats if chat.get("reason")}
    labelled = [review for review in reviews if review.id in true]
    size, rng = round(SUBSET_SHARE * len(labelled)), np.random.default_rng(0)
    subsets = ([labelled[at] for at in rng.permutation(len(labelled))[:size]] for _ in range(SUBSETS))
    of_subsets = [score_reasons(reviewer, subset, true)["pair_f1"] for subset in subsets]
    results = {
        "trouble": score_ranking(
            [chat["outcome"] in BAD_OUTCOMES for chat in chats], [own.trouble for own in reviews], reviews
        ),
        "frustration": score_ranking(
            [chat["frustrated"] for chat in chats], [own.frustration for own in reviews], reviews
        ),
        "reasons": score_reasons(reviewer, labelled, true),
        "reasons_among_all_chats": score_reasons(reviewer, reviews, true),
        "reasons_in_subsets": {
            "mean": round(np.mean(of_subsets), 1),
            "deviation": round(np.std(of_subsets), 1),
        },
        "pair_f1_of_one_group": pair_f1(list(true.values()), [OTHER] * len(true)),
    }
    Reviewer(reviewer.tagger, reasons=sorted(set(true.values()))).assign_reasons(labelled)
    results["own_list_of_names"] = {
        "reasons": len(set(true.values())),
        "accuracy": round(np.mean([review.reason == true[review.id] for review in labelled]), 3),
        "other": round(np.mean([review.reason == OTHER for review in labelled]), 3),
    }
    return results


def main(chats: Path, model: str | None = None, backend: str = "auto", text: str = "text") -> None:
    """Print the scores of the bundled tagger's reviews, or of another's, as JSON.

    With `--text other_text`, the chats are read in their five other languages, mixed in one log.
    """
    with reporting():
        labelled = [json.loads(line) for line in chats.read_text(encoding="utf-8").splitlines()]
        print(json.dumps(score_reviews(Reviewer(model, backend=backend), labelled, text), indent=2))


if __name__ == "__main__":
    typer.run(main)
