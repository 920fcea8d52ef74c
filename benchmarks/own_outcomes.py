"""Score `toda train --outcome-column reward` on the runs of tau-bench and tau2-bench, with folds by task.

    python benchmarks/own_outcomes.py tau-bench/historical_trajectories tau2-bench/results

Each argument is a file or a folder of runs as their authors publish them, and is scored by itself. Every
AUROC is the mean over the same folds. A count is scored as it is, with more taken for worse. `within_setting`
compares only runs of one domain and one agent, so that recognising those earns nothing.
"""

import json
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import typer
from sklearn.metrics import roc_auc_score

from toda_hf import Tagger
from toda_hf.console import reporting
from toda_hf.data.dialogue import Dialogue, Row
from toda_hf.logs.dialogues import gather_dialogues
from toda_hf.logs.layout import USUAL
from toda_hf.logs.reading import read_logs
from toda_hf.tasks.outcomes.answers import read_answers, read_groups
from toda_hf.tasks.outcomes.features import TOOL_CALLS, TURNS, Features
from toda_hf.tasks.outcomes.fitting import fit, make_examples, split
from toda_hf.tasks.outcomes.training import tagged_features

FOLDS = 5


def auroc_within(answers: np.ndarray, scores: np.ndarray, settings: np.ndarray) -> float:
    """Return the share of rightly ordered pairs, among those of a success and a failure of one setting."""
    pairs = (answers[:, None] > answers) & (settings[:, None] == settings)
    return float((np.sign(scores[:, None] - scores)[pairs].mean() + 1) / 2)


def score_runs(runs: Sequence[Dialogue], features: Sequence[Features], seeds: int) -> Row:
    """Return the AUROCs of the model, of the two counts, and of `trouble`, which has seen no reward."""
    target, _, answers = read_answers(runs, "reward", "the runs")
    tasks = read_groups(runs, "task_id", "the runs")
    examples = make_examples(target, features, answers, tasks)
    settings = np.array([f"{run.fields.get('domain')} {run.fields.get('model')}" for run in runs])
    badness = {
        "turns": [own[TURNS] for own in features],
        "tool_calls": [own[TOOL_CALLS] for own in features],
        "trouble": [own["outcome: unresolved"] + own["outcome: abandoned"] for own in features],
    }
    overall, within = defaultdict(list), defaultdict(list)
    for seed in range(seeds):
        for own, held in split(examples, FOLDS, seed):
            rows = np.isin(tasks, held.groups)
            scores = {"model": fit(own, seed).expected(held)[:, 1]}
            for name, values in (
                scores | {key: -np.array(bad)[rows] for key, bad in badness.items()}
            ).items():
                overall[name].append(roc_auc_score(held.answers, values))
                within[name].append(auroc_within(held.answers, values, settings[rows]))
    return {
        "runs": len(runs),
        "auroc": {name: round(float(np.mean(own)), 3) for name, own in overall.items()},
        "deviation_of_folds": {name: round(float(np.std(own, ddof=1)), 3) for name, own in overall.items()},
        "within_setting": {name: round(float(np.mean(own)), 3) for name, own in within.items()},
    }


def main(logs: list[Path], model: str | None = None, seeds: int = 3) -> None:
    """Print the scores as JSON. Each seed deals the tasks into folds anew."""
    with reporting():
        tagger, results = Tagger(model), {}
        for log in logs:
            runs = gather_dialogues(read_logs([log], USUAL))
            results["/".join(log.parts[-2:])] = score_runs(runs, list(tagged_features(runs, tagger)), seeds)
        print(json.dumps(results, indent=2))


if __name__ == "__main__":
    typer.run(main)
