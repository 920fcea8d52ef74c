import json
import random
import re

import pytest

from conftest import toda
from keyword_tagger import KeywordTagger
from toda_hf import TodaError, fine_tune, review
from toda_hf.data.dialogue import Dialogue, ToolEvent, Turn
from toda_hf.review import Reviewer
from toda_hf.review.tables import show_reviews


@pytest.fixture(autouse=True)
def keywords(monkeypatch):
    for module in ("tagger", "task"):
        monkeypatch.setattr(f"toda_hf.tasks.acts.{module}.Tagger", lambda *_, **__: KeywordTagger())


def run(tool="look_up", last="Fine.", **fields):
    """A run that is as long as any other, so that its length says nothing."""
    call = {"id": "1", "type": "function", "function": {"name": tool, "arguments": "{}"}}
    messages = [
        {"role": "user", "content": "I want to change my booking."},
        {"role": "assistant", "content": None, "tool_calls": [call]},
        {"role": "tool", "tool_call_id": "1", "content": "ok"},
        {"role": "assistant", "content": "Here you are."},
        {"role": "user", "content": last},
    ]
    return fields | {"messages": messages}


def rewarded(count=24):
    return [run(("wipe", "amend")[at % 2], reward=at % 2, task=at // 4) for at in range(count)]


def saved(runs, folder, name="runs.jsonl"):
    lines = (json.dumps({"id": f"run-{at}"} | own) for at, own in enumerate(runs))
    (folder / name).write_text("\n".join(lines))
    return folder / name


def trained(runs, folder, column="reward", **keys):
    return fine_tune(saved(runs, folder), folder / "model", outcome_column=column, **{"folds": 2} | keys)


def test_a_reward_is_learnt_from_tool_calls_and_review_predicts_it(tmp_path):
    log, model = saved(rewarded(), tmp_path), tmp_path / "model"
    shown = toda("train", "--data", log, "--outcome-column", "Reward", "--group-column", "task", "-o", model)
    assert shown.status == 0, shown.err
    lines = [" ".join(line.split()) for line in shown.out.splitlines()]
    assert "5 folds, split by task" in lines[0]
    assert {"the model 1.00 ± 0.00 1.00 ± 0.00", "turns alone 0.50 ± 0.00 0.50 ± 0.00"} <= set(lines)
    assert any(line.startswith("lower") and "calls wipe" in line for line in lines)
    assert {file.suffix for file in model.iterdir()} == {".json", ".md"}

    new = saved([run("amend"), run("wipe"), run("never_seen")], tmp_path, "new.jsonl")
    good, bad, unknown = (row["predicted_reward"] for row in toda("review", new, "--model", model).rows)
    assert good > 0.9 > unknown > 0.1 > bad

    flipped = saved([run("amend", reward=0), run("wipe", reward=1)], tmp_path, "flipped.jsonl")
    report = toda("evaluate", "--data", flipped, "--model", model, "--json").json
    assert report["scores"] == {"the model": {"auroc": 0, "accuracy": 0}}


def test_a_rating_is_learnt_from_the_conversations_that_have_one(tmp_path):
    endings = {
        "1": "This is ridiculous.",
        "3,5": "I see.",
        " 5.0": "It works now.",
        "N/A": "Hm.",
        None: "Oh.",
    }
    results = trained([run(last=last, csat=csat) for csat, last in endings.items()] * 8, tmp_path, "csat")
    assert results["conversations"] == 24
    assert results["scores"]["the model"]["mean_error"] < 0.3 < results["scores"]["turns alone"]["mean_error"]
    rows = review(tmp_path / "runs.jsonl", model=tmp_path / "model")
    assert [row["predicted_csat"] for row in rows[:3]] == pytest.approx([1, 3.5, 5], abs=0.2)


def test_labels_are_learnt_whatever_their_case_and_however_rare(tmp_path):
    runs = [run(tool, solved=label) for tool, label in [("a", "yes"), ("b", "no"), ("c", "partly")] * 7]
    trained([*runs, run("a", solved="Yes"), run("d", solved="spam")], tmp_path, "solved")
    rows = review(tmp_path / "runs.jsonl", model=tmp_path / "model")
    assert [row["predicted_solved"] for row in rows[:3]] == ["yes", "no", "partly"]
    assert list(rows[0]["predicted_solved_scores"]) == ["no", "partly", "spam", "yes"]
    assert sum(rows[0]["predicted_solved_scores"].values()) == pytest.approx(1, abs=1e-3)


def test_folds_split_by_task_do_not_reward_knowing_the_task(tmp_path):
    rewards = random.Random(0).sample([0, 1] * 6, 12)
    runs = [run(f"tool_{task}", reward=reward, task=task) for task, reward in enumerate(rewards)] * 6
    for name, keys, expected in [("mixed", {}, 1), ("split", {"group_column": "task"}, 0.5)]:
        (tmp_path / name).mkdir()
        auroc = trained(runs, tmp_path / name, **keys)["scores"]["the model"]["auroc"]
        assert auroc == pytest.approx(expected, abs=0.1)


def test_a_terminal_shows_the_lowest_predicted_reward_first(tmp_path, capsys):
    trained(rewarded(), tmp_path)
    runs = [("refused", "amend", "It is still off."), ("wiped", "wipe", "It works now.")]
    dialogues = [Dialogue(name, (ToolEvent(tool), Turn("user", last))) for name, tool, last in runs]
    for model, first in [(None, "refused"), (tmp_path / "model", "wiped")]:
        show_reviews(Reviewer(model).review_dialogues(dialogues).reviews)
        assert re.findall("refused|wiped", capsys.readouterr().out)[0] == first


def test_masking_does_not_change_a_prediction(tmp_path):
    trained(
        [run(last=f"I am at kim@{shop}.com", reward=at) for at, shop in enumerate(["ash", "elm"])] * 10,
        tmp_path,
    )
    words = ["review", tmp_path / "runs.jsonl", "--model", tmp_path / "model"]
    plain, masked = (
        [row["predicted_reward"] for row in toda(*words, *more).rows] for more in ([], ["--mask"])
    )
    assert masked == plain
    assert plain[0] < 0.5 < plain[1]


def test_a_recipe_trains_the_same_model(tmp_path):
    results = trained(rewarded(), tmp_path)
    (tmp_path / "own.yaml").write_text(f"data: {tmp_path / 'runs.jsonl'}\noutcome_column: reward\nfolds: 2")
    assert toda("train", tmp_path / "own.yaml", "-o", tmp_path / "again").json == results
    assert len({(tmp_path / name / "weights.json").read_text() for name in ("model", "again")}) == 1


@pytest.mark.parametrize(
    ("runs", "keys", "message"),
    [
        (rewarded(), {"column": "rewrd"}, "runs.jsonl: No column 'rewrd'.*Did you mean 'reward'"),
        (rewarded(6), {}, "6 conversations have a reward.*at least 20"),
        ([run(reward=1), run(reward="1.0")] * 12, {}, "at least two different values"),
        (
            [*rewarded(), run(reward="good")],
            {},
            "conversation 'run-24' is 'good', which is not one of '0', '1'",
        ),
        ([run(reward=f"note {at}") for at in range(31)], {}, "31 different labels"),
        ([own | {"task": 1} for own in rewarded()], {"group_column": "task"}, "cannot split the folds"),
        (rewarded(), {"learning_rate": 0.1}, "learning_rate.*no use for it"),
    ],
)
def test_a_mistake_is_named_and_leaves_no_folder(runs, keys, message, tmp_path):
    with pytest.raises(TodaError, match=message):
        trained(runs, tmp_path, **keys)
    assert not (tmp_path / "model").exists()


def test_training_replaces_nobodys_weights(tmp_path):
    (tmp_path / "model").mkdir()
    (tmp_path / "model" / "weights.json").write_text("mine")
    with pytest.raises(TodaError, match="would replace its weights"):
        trained(rewarded(), tmp_path)
    assert (tmp_path / "model" / "weights.json").read_text() == "mine"


def test_a_damaged_model_is_refused(tmp_path):
    trained(rewarded(), tmp_path)
    for weights in ("{", "[]", '{"bias": [0], "weights": {}}', '{"bias": [0, NaN], "weights": {}}'):
        (tmp_path / "model" / "weights.json").write_text(weights)
        assert "damaged" in toda("review", tmp_path / "runs.jsonl", "--model", tmp_path / "model").error
