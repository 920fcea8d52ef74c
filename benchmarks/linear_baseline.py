"""The baseline to beat: TF-IDF of a turn and of the one before it, and a linear SVM for each label.

    python benchmarks/linear_baseline.py --config m2m-universal --share 0.2
    python benchmarks/linear_baseline.py --grids

It is trained for each speaker on the dialogues that a grid's cell is trained on, and scored as the cell is.
"""

import json
from collections import defaultdict
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any

import typer
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MultiLabelBinarizer
from sklearn.svm import LinearSVC

from toda_hf.console import reporting
from toda_hf.corpora.loading import annotated_acts, load_config, read_rows
from toda_hf.data.dialogue import Dialogue
from toda_hf.data.labels import SPEAKERS
from toda_hf.data.rows import rows_of
from toda_hf.metrics.scoring import PEERS, ScoredTurn, score_turns
from toda_hf.metrics.types import GroupScores
from toda_hf.research.grids.plan import read_grid
from toda_hf.tasks.acts.corpus_examples import corpus_examples
from toda_hf.tasks.acts.tables import show_scores
from toda_hf.tasks.registry import make_recipe

Turns = list[dict[str, Any]]

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks" / "results"
WORD_OR_MARK = r"\w+|[?!]"


def labelled_turns(dialogues: list[Turns]) -> dict[str, Turns]:
    """Return each speaker's labelled turns, each with the text of the turn before it as `previous`."""
    groups = defaultdict(list)
    for turns in dialogues:
        for before, turn in pairwise([{"text": ""}, *turns]):
            if turn["labels"] is not None:
                speaker = turn["speaker"] if turn["speaker"] in SPEAKERS else PEERS
                groups[speaker].append(turn | {"previous": before["text"]})
    return groups


def fit_and_tag(train: Turns, test: Turns, single_label: bool) -> list[ScoredTurn]:
    def texts(turns: Turns) -> list[list[str]]:
        return [[turn["text"], turn["previous"]] for turn in turns]

    def words() -> TfidfVectorizer:
        return TfidfVectorizer(ngram_range=(1, 2), token_pattern=WORD_OR_MARK, sublinear_tf=True)

    names = MultiLabelBinarizer()
    model = make_pipeline(
        make_column_transformer((words(), 0), (words(), 1)), OneVsRestClassifier(LinearSVC(random_state=0))
    )
    model.fit(texts(train), names.fit_transform([turn["labels"] for turn in train]))
    if single_label:
        predictions = names.classes_[model.decision_function(texts(test)).argmax(1), None]
    else:
        predictions = names.inverse_transform(model.predict(texts(test)))
    return [
        ScoredTurn(corpus=turn["corpus"], speaker=turn["speaker"], labels=turn["labels"], acts=list(acts))
        for turn, acts in zip(test, predictions, strict=True)
    ]


def score_baseline(data: str, config: str, share: float, seed: int, split: str) -> list[GroupScores]:
    keys = {"data": data, "config": {config: share}, "seed": seed, "train_on_validation": split == "test"}
    examples = corpus_examples(make_recipe(keys | {"output_dir": "-"}))
    train = labelled_turns([rows_of(Dialogue("", tuple(turns))) for turns in examples.train])
    splits, single_label = load_config(data, config), examples.is_single_label
    tagged = [
        turn
        for speaker, turns in labelled_turns(read_rows(splits[split])).items()
        for turn in fit_and_tag(train[speaker], turns, single_label)
    ]
    return score_turns(tagged, annotated_acts(splits["train"]))


def score_grids(data: str) -> None:
    grids = [ROOT / "recipes" / "grids" / f"{name}.yaml" for name in ("per-corpus", "little-data", "peers")]
    places = dict.fromkeys(
        (cell.config, cell.place["share"], cell.place["seed"])
        for grid in grids
        for cell in read_grid(grid, {})[0]
    )
    rows = [
        {"config": config, "share": share, "seed": seed}
        | {key: value for key, value in scores.items() if key != "per_class"}
        for config, share, seed in places
        for scores in score_baseline(data, config, share, seed, "test")
    ]
    (RESULTS / "linear.json").write_text(json.dumps({"results": rows}, indent=1) + "\n", encoding="utf-8")


def main(
    data: str = "toda",
    config: Annotated[str, typer.Option(help="One corpus in one schema.")] = "m2m-universal",
    share: float = 1,
    seed: int = 0,
    split: str = "test",
    grids: Annotated[bool, typer.Option("--grids", help="Record it for the committed grids' data.")] = False,
    as_json: Annotated[bool, typer.Option("--json")] = False,
) -> None:
    """Train and score the TF-IDF linear baseline."""
    with reporting():
        if grids:
            score_grids(data)
        elif as_json:
            print(json.dumps({"results": score_baseline(data, config, share, seed, split)}, indent=2))
        else:
            show_scores(score_baseline(data, config, share, seed, split))


if __name__ == "__main__":
    typer.run(main)
