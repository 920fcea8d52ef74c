import json
import subprocess
import sys

import evaluate
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score, precision_recall_fscore_support
from sklearn.preprocessing import MultiLabelBinarizer

from conftest import ROOT, toda
from toda_hf.metrics import DIALOGUE_ACT_F1
from toda_hf.metrics.scoring import score_turns

LABELS = ["a", "b", "c", "d"]
label_sets = st.lists(st.sampled_from(LABELS), unique=True)


@pytest.fixture(scope="module")
def metric():
    return evaluate.load(DIALOGUE_ACT_F1)


@given(st.lists(st.tuples(label_sets, label_sets), min_size=1).filter(lambda pairs: any(t for _, t in pairs)))
def test_the_metric_agrees_with_scikit_learn(metric, pairs):
    predictions, references = map(list, zip(*pairs, strict=True))
    found = metric.compute(predictions=predictions, references=references, labels=LABELS)
    predicted, true = map(MultiLabelBinarizer(classes=LABELS).fit_transform, (predictions, references))
    occurring = true.any(0).nonzero()[0]
    assert found["micro_f1"] == pytest.approx(f1_score(true, predicted, average="micro", zero_division=0))
    assert found["macro_f1"] == pytest.approx(
        f1_score(true, predicted, labels=occurring, average="macro", zero_division=0)
    )
    expected = precision_recall_fscore_support(true, predicted, zero_division=0)
    for name, values in zip(("precision", "recall", "f1", "support"), expected, strict=True):
        assert [found["per_class"][label][name] for label in LABELS] == pytest.approx(values)


def test_only_the_given_labels_count(metric):
    turns = {"predictions": [["a", "b"]], "references": [["a"]]}
    assert metric.compute(**turns)["micro_f1"] == pytest.approx(2 / 3)
    assert metric.compute(**turns, labels=["a"])["micro_f1"] == 1


def test_a_corpus_is_scored_on_what_it_annotates_and_with_both_macros():
    def turn(labels, acts):
        return {"corpus": "c", "speaker": "user", "labels": labels, "acts": acts}

    turns = [turn(["inform"], ["inform", "user-hi"]), turn(["bye"], None), turn(None, ["deny"])]
    (result,) = score_turns(turns, {("c", "user"): {"inform", "bye", "deny", "ack"}})
    assert result["turns"] == 2
    assert result["micro_f1"] == pytest.approx(2 / 3)
    assert result["macro_f1"] == 1 / 2
    assert result["thesis_macro_f1"] == 1 / 4


def test_evaluate_reports_each_corpus_and_speaker(tiny_model, dataset):
    results = toda("evaluate", "--model", tiny_model, "--data", dataset, "--json").json["results"]
    by_part = {(result["corpus"], result["speaker"]): result for result in results}
    assert len(by_part) == 12
    assert by_part["multiwoz", "user"]["turns"] == 6  # the seventh is not labelled
    assert "user-hi" not in by_part["sgd", "user"]["per_class"]
    assert by_part["sgd", "user"]["micro_f1"] > 0.9
    table = toda("evaluate", "--model", tiny_model, "--data", dataset, "--config", "sgd-universal").out
    assert f"{100 * by_part['sgd', 'system']['micro_f1']:.1f}" in table.splitlines()[-2]


@pytest.mark.parametrize(
    "cell",
    [
        "bye|thank_you",
        "Bye, thank_you",
        '["bye", "thank_you"]',
        "['bye', 'thank_you']",
        "['bye' 'thank_you']",
    ],
)
def test_evaluate_reads_a_labelled_file(tiny_model, tmp_path, cell):
    rows = [
        "dialogue_id\tspeaker\ttext\tlabels",
        f"1\tuser\tthanks bye\t{cell}",
        "1\tuser\tno\t",
        "1\tuser\tno\t[]",
    ]
    (tmp_path / "log.tsv").write_text("\n".join(rows))
    (result,) = toda("evaluate", "--model", tiny_model, "--data", tmp_path / "log.tsv", "--json").json[
        "results"
    ]
    assert result["turns"] == 2
    supported = {label: row["support"] for label, row in result["per_class"].items() if row["support"]}
    assert supported == {"bye": 1, "thank_you": 1}


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--config", "sgd-original"], "knows none of the labels"),
        (["--config", "sgd"], "sgd-universal"),
        (["--split", "dev"], "Choose from train, validation, test"),
    ],
)
def test_evaluate_refuses_what_it_cannot_score(tiny_model, dataset, flags, message):
    assert message in toda("evaluate", "--model", tiny_model, "--data", dataset, *flags).error


@pytest.mark.slow
def test_the_linear_baseline_is_scored_like_a_model(dataset):
    script = [sys.executable, ROOT / "benchmarks" / "linear_baseline.py"]
    report = json.loads(
        subprocess.check_output([*script, "--data", dataset, "--config", "e2e-universal", "--json"])
    )
    assert [(part["speaker"], part["micro_f1"]) for part in report["results"]] == [("user", 1), ("system", 1)]
