import random
from datetime import datetime

import numpy as np
import pytest

from toda_hf import TodaError
from toda_hf.data.labels import OUTCOMES
from toda_hf.review import Review
from toda_hf.review.compare import compare_groups, group_by_field, group_by_period, share_of, usual_measures
from toda_hf.review.compare.statistics import difference_of, holm_adjusted, median_of, paired_p, unpaired_p

PLAIN = {
    **{"id": "", "fields": {}, "turns": 4, "outcome": "resolved", "outcome_scores": {}, "signals": {}},
    **{"evidence": 0, "evidence_text": "", "need": "", "trouble": 0, "frustration": 0},
    **{"tool_calls": 0, "tool_errors": 0, "loops": 0},
}


def made(count=1, **answers):
    return [Review(**PLAIN | answers) for _ in range(count)]


def with_values(name, values):
    return [review for value in values for review in made(fields={name: value})]


def figure_of(figures, name, group):
    return next(figure for figure in figures if (figure.measure.name, figure.group) == (name, group))


def marked(figures):
    return {(figure.group, figure.measure.name) for figure in figures if figure.marked}


def test_the_intervals_are_those_of_newcombes_worked_example():
    first, second = share_of(56, 70), share_of(48, 80)
    assert difference_of(first, second) == pytest.approx((0.2, 0.0524, 0.3339), abs=1e-4)
    assert share_of(0, 20) == pytest.approx((0, 0, 0.1611), abs=1e-4)
    assert median_of(np.arange(1, 11)) == (5.5, 2, 9)
    assert median_of(np.arange(5)) == (2, None, None)


def test_the_p_values_are_those_worked_out_by_hand():
    assert unpaired_p(np.ones(4), np.zeros(4)) == pytest.approx(2 / 70)
    assert paired_p(np.array([1.0] * 6 + [0] * 50)) == pytest.approx(2 / 64)
    assert holm_adjusted([0.04, 0.01, 0.03, 0.9]) == pytest.approx([0.09, 0.04, 0.09, 0.9])


def test_one_exception_in_a_small_group_is_no_difference():
    assert unpaired_p(np.array([0, 0, 0, 0, 3]), np.array([0] * 990 + [1, 2] * 5)) > 0.05


def test_the_second_of_two_groups_is_set_against_the_first():
    may = made(90) + made(10, outcome="unresolved")
    june = made(60) + made(40, outcome="unresolved")
    figures = compare_groups({"May": may, "June": june})
    assert marked(figures) == {("June", "resolved"), ("June", "unresolved")}
    row = figure_of(figures, "unresolved", "June").as_row()
    assert (row["size"], row["value"], row["baseline"], row["difference"]) == (100, 0.4, "May", 0.3)
    assert figure_of(figures, "unresolved", "May").as_row()["difference"] is None


def test_a_difference_that_would_stand_alone_is_not_marked_among_many():
    old = made(90) + made(10, loops=1)
    new = made(76) + made(24, loops=1)
    assert marked(compare_groups({"old": old, "new": new})) == {("new", "loop")}
    for reviews in (old, new):
        for number, review in enumerate(reviews):
            review.reason = f"reason {number % 10}"
    assert not marked(compare_groups({"old": old, "new": new}))


def test_three_groups_are_each_set_against_the_rest_or_against_the_one_before():
    groups = {"a": made(40), "b": made(40, turns=9), "c": made(40, turns=9)}
    assert figure_of(compare_groups(groups), "turns", "b").difference.value == 2.5
    assert marked(compare_groups(groups, in_sequence=True)) == {("b", "turns")}


def test_pairing_finds_a_change_that_the_spread_of_tasks_hides():
    def runs(extra, tasks):
        return [run for task in tasks for run in made(2, turns=10 * task + extra, fields={"Task ID": task})]

    groups = {"old": runs(2, range(20)), "new": runs(4, map(float, range(21)))}
    assert not marked(compare_groups(groups))
    with pytest.warns(match="Left out 2 of 82 runs"):
        figure = figure_of(compare_groups(groups, pair_by="task_id"), "turns", "new")
    assert (figure.marked, figure.size, figure.difference.value) == (True, 20, 2)


def test_many_runs_of_two_tasks_are_only_two_pairs():
    old, new = (
        [run for task in "ab" for run in made(50, fields={"task": task, "reward": reward})]
        for reward in (0, 1)
    )
    assert not marked(compare_groups({"old": old, "new": new}, pair_by="task"))


@pytest.mark.slow
@pytest.mark.parametrize("sizes", [(100, 100), (8, 40, 152)], ids=["halves", "uneven"])
def test_random_parts_of_one_log_seldom_differ(sizes):
    chance = random.Random(0)
    log = [
        made(
            outcome=chance.choice(OUTCOMES),
            turns=2 + int(chance.expovariate(0.1)),
            signals={"apology": chance.random() < 0.5, "praise": chance.random() < 0.03},
            tool_calls=chance.choices(range(4), (95, 2, 2, 1))[0],
            first_reply_seconds=chance.lognormvariate(3, 2),
        )[0]
        for _ in range(sum(sizes))
    ]
    ends, trials, alarms = np.cumsum(sizes), 200 // (len(sizes) - 1), 0
    for _ in range(trials):
        chance.shuffle(log)
        parts = {str(end): log[end - size : end] for size, end in zip(sizes, ends, strict=True)}
        alarms += bool(marked(compare_groups(parts)))
    assert alarms <= 0.05 * trials


@pytest.mark.parametrize(
    ("values", "expected"),
    [
        ([1.0, "0", True, "yes", "", None], {"Score": ("share", 0.75)}),
        (["4,5", 3.5, " 1 ", float("nan")], {"Score": ("mean", 3)}),
        (["Good", "good ", "bad", "bad", ""], {"Score: bad": ("share", 0.5), "Score: good": ("share", 0.5)}),
    ],
)
def test_an_own_field_is_measured_by_what_it_holds(values, expected):
    figures = compare_groups({"all": with_values("Score", values)})
    own = [figure for figure in figures if figure.measure.topic == "field"]
    assert {figure.measure.name: (figure.measure.kind, figure.estimate.value) for figure in own} == expected


def test_what_is_no_number_among_numbers_is_passed_over_aloud():
    with pytest.warns(match="passed over what is no number: 'n/a'"):
        usual_measures(with_values("stars", [1, 2, 5, "N/A"]), ["stars"])


def test_groups_are_in_natural_order_whatever_their_spelling():
    groups = group_by_field(with_values("Bot version", ["v10", None, "V9", "v9 ", ""]), "bot_version")
    assert [(name, len(own)) for name, own in groups.items()] == [("V9", 2), ("v10", 1), ("(none)", 2)]
    with pytest.raises(TodaError, match="Did you mean 'team'"):
        group_by_field(with_values("team", "ab"), "teem")


def test_a_logs_own_outcome_comes_before_the_reviews():
    assert list(group_by_field(with_values("Outcome", ["won"]), "outcome")) == ["won"]
    assert list(group_by_field(made(), "outcome")) == ["resolved"]


def test_a_week_runs_from_monday_across_the_new_year():
    days = [datetime(2025, 1, 6), datetime(2025, 1, 5, 23), datetime(2024, 12, 30), None]
    reviews = [made(started=day)[0] for day in days]
    weeks = group_by_period(reviews, "week")
    assert [(name, len(own)) for name, own in weeks.items()] == [("2024-12-30", 2), ("2025-01-06", 1)]
    assert list(group_by_period(reviews, "month")) == ["2024-12", "2025-01"]
