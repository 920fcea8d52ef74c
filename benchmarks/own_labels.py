"""What a few labelled turns give: `toda train --data` against a logistic regression on frozen MiniLM.

    python benchmarks/own_labels.py --raw raw --data toda

Whole dialogues are drawn from a corpus until they hold 50, 100 or 500 labelled user turns. Both sides get the
same turns. toda runs with its defaults. The regression gets the best of three strengths, chosen on the very
turns that it is scored on, so that it is not beaten for being badly tuned.
"""

import csv
import json
import random
import sys
import tempfile
import time
import warnings
from collections.abc import Callable, Collection, Iterable, Sequence
from contextlib import redirect_stdout
from itertools import groupby
from pathlib import Path
from statistics import fmean
from typing import Annotated, NamedTuple

import numpy as np
import torch
import typer
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import MultiLabelBinarizer, normalize
from transformers import pipeline

from toda_hf import Tagger, fine_tune
from toda_hf.corpora.loading import load_config, read_rows
from toda_hf.data.dialogue import Row
from toda_hf.data.labels import USER
from toda_hf.metrics.counts import score_labels

ENCODER = "sentence-transformers/all-MiniLM-L6-v2"
STRENGTHS = (10, 100, 1000)
SCORED_TURNS = 1000
Dialogues = list[list[Row]]


class Places(NamedTuple):
    """Where the corpora lie, and whether to score on `validation` or on `test`."""

    raw: Path
    data: str
    split: str


def turn(dialogue_id: str, text: str, labels: Iterable[str]) -> Row:
    return {"dialogue_id": dialogue_id, "speaker": USER, "text": text, "labels": list(labels)}


def multidogo(places: Places, split: str) -> Dialogues:
    folder = places.raw / "multidogo/data/paper_splits/splits_annotated_at_turn_level/software"
    with (folder / f"{split.replace('validation', 'dev')}.tsv").open(encoding="utf-8") as file:
        rows = [
            turn(row["conversationId"], row["utterance"], [row["intent"]])
            for row in csv.DictReader(file, delimiter="\t")
            if row["intent"] and "<div>" not in row["intent"]
        ]
    return [list(own) for _, own in groupby(rows, lambda row: row["dialogue_id"])]


def nlupp(places: Places, split: str) -> Dialogues:
    folds = {"train": range(8), "validation": range(8, 12), "test": range(12, 20)}[split]
    files = [places.raw / f"nlupp/nlupp/data/banking/fold{fold}.json" for fold in folds]
    rows = [row for file in files for row in json.loads(file.read_text(encoding="utf-8"))]
    return [[turn(str(at), row["text"], row.get("intents", []))] for at, row in enumerate(rows)]


def banking77(places: Places, split: str) -> Dialogues:
    name = "test" if split == "test" else "train"
    with (places.raw / f"banking77/{name}.csv").open(encoding="utf-8") as file:
        rows = [
            [turn(str(at), row["text"], [row["category"]])] for at, row in enumerate(csv.DictReader(file))
        ]
    return {"train": rows[::2], "validation": rows[1::2], "test": rows}[split]


def frames(places: Places, split: str) -> Dialogues:
    return [
        [
            turn(row["dialogue_id"], row["text"], row["labels"] or ())
            | ({} if row["speaker"] == USER else {"speaker": row["speaker"], "labels": None})
            for row in rows
        ]
        for rows in read_rows(load_config(places.data, "frames-original")[split])
    ]


CORPORA: dict[str, Callable[[Places, str], Dialogues]] = {
    reader.__name__: reader for reader in (multidogo, frames, nlupp, banking77)
}


def draw(dialogues: Dialogues, wanted: int, seed: int) -> list[Row]:
    """Return the rows of random dialogues, up to the one that makes this many labelled turns."""
    rows = []
    for dialogue in random.Random(seed).sample(dialogues, len(dialogues)):
        for row in dialogue:
            rows.append(row)
            wanted -= row["labels"] is not None
            if not wanted:
                return rows
    return rows


def micro_f1(predicted: Sequence[Collection[str]], rows: list[Row]) -> float:
    return score_labels(predicted, [row["labels"] for row in rows])["micro_f1"]


def labelled(rows: list[Row]) -> list[Row]:
    return [row for row in rows if row["labels"] is not None]


def toda_score(train: list[Row], scored: list[Row], seed: int, **keys: object) -> float:
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(sys.stderr):
        fine_tune(train, folder, seed=seed, disable_tqdm=True, **keys)
        tags = Tagger(folder).tag([row | {"labels": None} for row in scored])
    own = [tag["acts"] or () for tag, row in zip(tags, scored, strict=True) if row["labels"] is not None]
    return micro_f1(own, labelled(scored))


class Baseline:
    """A logistic regression on each turn's mean vector from the plain encoder."""

    def __init__(self, scored: list[Row]) -> None:
        self.encode = pipeline("feature-extraction", ENCODER, device="cpu")
        self.scored = labelled(scored)
        self.scored_vectors = self.vectors(self.scored)

    def vectors(self, rows: list[Row]) -> np.ndarray:
        found = self.encode([row["text"] for row in rows], return_tensors=True, truncation=True)
        return normalize(torch.cat([tokens.mean(1) for tokens in found]).numpy())

    def score(self, train: list[Row]) -> float:
        rows = labelled(train)
        vectors, labels = self.vectors(rows), [row["labels"] for row in rows]
        return max(micro_f1(self.predict(vectors, labels, own), self.scored) for own in STRENGTHS)

    def predict(
        self, vectors: np.ndarray, labels: list[list[str]], strength: float
    ) -> Sequence[Collection[str]]:
        regression = LogisticRegression(C=strength, max_iter=1000)
        if all(len(own) == 1 for own in labels):
            regression.fit(vectors, [own[0] for own in labels])
            return [[str(label)] for label in regression.predict(self.scored_vectors)]
        columns = MultiLabelBinarizer()
        several = OneVsRestClassifier(regression).fit(vectors, columns.fit_transform(labels))
        return columns.inverse_transform(several.predict(self.scored_vectors))


def main(
    raw: Path = Path("raw"),
    data: str = "toda",
    split: str = "test",
    corpus: Annotated[list[str] | None, typer.Option()] = None,
    turns: Annotated[list[int] | None, typer.Option()] = None,
    seeds: int = 3,
    base_model: str = "bundled",
) -> None:
    """Print both sides' mean micro F1 over the seeds, on up to 1,000 turns of each corpus, as JSON."""
    warnings.simplefilter("ignore")  # so few turns always leave some labels rare
    places, results = Places(raw, data, split), []
    for name in corpus or CORPORA:
        pool, scored = CORPORA[name](places, "train"), draw(CORPORA[name](places, split), SCORED_TURNS, 0)
        baseline = Baseline(scored)
        for size in turns or (50, 100, 500):
            samples = [draw(pool, size, seed) for seed in range(seeds)]
            started = time.monotonic()
            own = [toda_score(rows, scored, seed, base_model=base_model) for seed, rows in enumerate(samples)]
            seconds = round((time.monotonic() - started) / seeds)
            scores = {"toda": fmean(own), "baseline": fmean(map(baseline.score, samples))}
            results.append({"corpus": name, "turns": size, "seconds": seconds} | scores)
            print(results[-1], file=sys.stderr)
    hardware = f"{torch.cpu.get_capabilities().get('cpu_name')}, {torch.get_num_threads()} thread(s)"
    print(json.dumps({"split": split, "seeds": seeds, "hardware": hardware, "results": results}, indent=2))


if __name__ == "__main__":
    typer.run(main)
