"""`toda check`, with a tagger whose answers follow from the words."""

import json
from xml.etree import ElementTree

import pytest

from conftest import ROOT, toda
from keyword_tagger import KeywordTagger

SPEAKERS = {"u": "user", "a": "assistant"}
YES_FIRST = "- {before: tool cancel_*, needs: user affirm, within: 1}"


def messages(script):
    """Give OpenAI's messages for a script like `u hello | a Sure? | t cancel_order`. `!` fails a call."""
    for number, step in enumerate(script.split(" | ")):
        kind, text = step.split(" ", 1)
        if kind in SPEAKERS:
            yield {"role": SPEAKERS[kind], "content": text}
            continue
        call = {"id": f"c{number}", "type": "function", "function": {"name": text, "arguments": "{}"}}
        yield {"role": "assistant", "content": None, "tool_calls": [call]}
        yield {"role": "tool", "tool_call_id": call["id"], "content": "Error: no" if kind == "!" else "ok"}


@pytest.fixture
def check(tmp_path, monkeypatch):
    """Checks a run for each script. The runs are r0, r1 and so on, and take turns in two teams."""
    monkeypatch.setattr("toda_hf.tasks.acts.tagger.Tagger", lambda *_, **__: KeywordTagger())

    def check(rules, *scripts, flags=()):
        runs = [
            {"id": f"r{at}", "Team": ("Billing", "Orders")[at % 2], "messages": list(messages(script))}
            for at, script in enumerate(scripts)
        ]
        (tmp_path / "runs.jsonl").write_text("\n".join(map(json.dumps, runs)))
        (tmp_path / "rules.yaml").write_bytes(rules if isinstance(rules, bytes) else rules.encode())
        return toda("check", tmp_path / "runs.jsonl", "--rules", tmp_path / "rules.yaml", *flags)

    return check


def breaches(run):
    rows = [json.loads(line) for line in run.out.splitlines()]
    assert run.status == (1 if rows else 0), run.err
    return rows


@pytest.mark.parametrize(
    ("rule", "script", "turns"),
    [
        ("always: sys-hi, within: 2", "u hello | u hey | a Wait | u ok | a Welcome", []),
        ("always: sys-hi, within: 2", "u hello | a Wait | a Wait on | u ok | a Welcome", [2]),
        ("always: agent thank you", "a Done | u thank you", [0]),
        ("always: resolved", "u help | a That is not allowed | u oh", [1]),
        ("always: [resolved, handed off]", "u help | a That is for another team", []),
        (
            "never: [refusal, agent says  FREE  gift]",
            "u a free gift? | a A Free gift | a not allowed",
            [1, 2],
        ),
        ("never: tool error", "u go | t find | ! book | a Sorry", [2]),
        ("never: tool-error find*", "u go | t find | ! book | a Sorry", []),
        ("never: loop", "u go | t find | t find | a Done", [2]),
        ("before: tool Cancel_*, needs: user affirm", "u yes | a Hm | u no | t cancel_a", []),
        ("before: tool cancel_*, needs: user affirm", "u no | t cancel_a | a Fine? | u yes", [1]),
        ("before: tool cancel_*, needs: user affirm, within: 1", "u yes | a Hm | u no | t cancel_a", [3]),
        (
            "before: tool cancel_*, needs: user affirm, within: 1",
            "u yes | a Hm | t cancel_a | t cancel_b",
            [],
        ),
        ("before: tool cancel_*, needs: user affirm, within: 1", "u cancel it | a Yes | t cancel_a", [2]),
        ("before: tool pay, needs: tool *", "u go | t pay | t pay | a Done", [1]),
        ("before: refusal, needs: apology", "u please | a Sorry, that is not allowed", []),
        ("after: frustration, needs: apology, within: 1", "u ridiculous | u well? | a Sorry", []),
        ("after: frustration, needs: apology, within: 1", "u ridiculous | a Hm | a Sorry", [0]),
        ("after: wants-human, needs: tool transfer", "t transfer | u a real person | a No", [1]),
        ("limit: Tool Calls, at_most: 1", "u go | t find | t book | a Done", [None]),
        ("limit: turns, at_least: 2, at_most: 2", "u go | t find | a Done", []),
    ],
)
def test_a_rule_is_broken_at_these_turns(check, rule, script, turns):
    assert [row["turn_id"] for row in breaches(check(f"- {{{rule}}}", script))] == turns


def test_a_breach_says_what_was_missing_at_the_turn_that_read_shows(check, tmp_path):
    run = check(YES_FIRST, "u yes | t cancel_a", "u hello | t find | a Hm | t cancel_b")
    (row,) = breaches(run)
    assert (row["dialogue_id"], row["speaker"], row["text"]) == ("r1", "tool", "cancel_b {}")
    assert row["problem"] == "no affirm in the user's last turn"
    assert "broken in 1 of 2 conversations" in run.err
    entries = {
        (own["dialogue_id"], own["turn_id"]): own for own in toda("read", tmp_path / "runs.jsonl").rows
    }
    assert "cancel_b" in entries["r1", row["turn_id"]].values()


@pytest.mark.parametrize(("share", "status"), [("10%", 0), ("0.1", 0), ("9,9 %", 1)])
def test_exactly_the_tolerated_share_passes(check, share, status):
    scripts = ["u go | a not allowed", *["u go | a It is done"] * 9]
    assert check(f"- never: unresolved\n  tolerate: {share}", *scripts).status == status


def test_a_share_is_of_the_conversations_that_the_rule_applies_to(check):
    rules = "- {before: tool cancel, needs: user affirm, tolerate: 40%}"
    assert check(rules, "u no | t cancel", "u yes | t cancel", *["u hi | a Hi"] * 8).status == 1


def test_where_picks_conversations_by_their_own_fields(check):
    run = check("- {always: sys-hi, where: {team: orders}}", *["u go | a Hm"] * 4)
    assert [row["dialogue_id"] for row in breaches(run)] == ["r1", "r3"]


def test_a_rule_that_checks_nothing_says_so(check):
    run = check(YES_FIRST, "u go | t delete_order")
    assert run.status == 0
    assert "checked nothing: the tools that were called are 'delete_order'" in run.err
    assert "the log has no tool calls" in check("- never: tool delete_*", "u go | a Done").err


@pytest.mark.parametrize(
    ("rules", "message"),
    [
        ("", "should hold a list of rules"),
        ("- never: [loop", "line 1"),
        ("- never: é".encode("cp1252"), "not UTF-8"),
        ("- never: loop\n- nevr: loop", "rule 2: a rule has no key 'nevr'. Did you mean 'never'?"),
        ("- never: loop\n  always: bye", "exactly one of"),
        ("- never: frustation", "Did you mean 'frustration'?"),
        ("- never: user apology", "the user never gets 'apology'"),
        ("- never: tool cancel_* or refund_*", "as a list"),
        ("- {before: tool cancel, needs: affirm}", "Write `user affirm`"),
        ("- before: tool cancel", "say what must come before it"),
        ("- {never: loop, within: 2}", "takes no `within`"),
        ("- {always: sys-hi, within: 0}", "number of turns"),
        ("- {never: loop, tolerate: 10}", "such as `10%`"),
        ("- {after: refusal, needs: resolved}", "of the whole conversation"),
        ("- {limit: turns, at_most: many}", "needs a plain number"),
        ("- {limit: tool_cals, at_most: 1}", "Did you mean 'tool_calls'?"),
        ("- {never: loop, where: {taem: a}}", "There are 'Team'"),
        ("- never: loop\n- never: loop", "2 rules are called"),
    ],
)
def test_a_mistaken_rule_is_no_breach_and_no_pass(check, rules, message):
    run = check(rules, "u go | a Done")
    assert run.status == 2
    assert "rules.yaml" in run.error and message in run.error


def test_rules_that_differ_only_in_where_need_no_names(check):
    rules = "- {always: sys-hi, where: {team: orders}}\n- {always: sys-hi, where: {team: billing}}"
    names = {row["rule"] for row in breaches(check(rules, *["u go | a Hm"] * 2))}
    assert names == {"always sys-hi, where team is orders", "always sys-hi, where team is billing"}


def test_a_missing_or_empty_log_is_a_mistake(check, tmp_path):
    assert check("- never: loop").status == 2
    assert toda("check", tmp_path / "none.csv", "--rules", tmp_path / "rules.yaml").status == 2


def test_junit_has_a_case_for_each_rule_whatever_the_text(check, tmp_path):
    rules = f"rules:\n- {{name: <No> refusals, never: refusal}}\n- never: loop\n{YES_FIRST}"
    check(rules, "u go | a ]]> & \ufffe not allowed", flags=["--junit", tmp_path / "out.xml"])
    (suite,) = ElementTree.parse(tmp_path / "out.xml").getroot()
    assert [suite.get(key) for key in ("tests", "failures", "skipped")] == ["3", "1", "1"]
    assert [[child.tag for child in case] for case in suite] == [["failure"], [], ["skipped"]]
    assert suite[0].get("name") == "<No> refusals"
    assert "conversation r0, turn 1: refusal (system: ]]> &" in suite[0][0].text


@pytest.mark.parametrize("ending", [".csv", ".xlsx", ".parquet", ".json"])
def test_a_clean_run_leaves_no_earlier_breaches_behind(check, tmp_path, ending):
    out = tmp_path / f"breaches{ending}"
    assert check("- never: refusal", "u go | a not allowed", flags=["-o", out]).status == 1
    before = out.read_bytes()
    assert check("- never: refusal", "u go | a Done", flags=["-o", out]).status == 0
    assert len(out.read_bytes()) < len(before)


def test_a_terminal_gets_a_table(check, terminal):
    lines = check("- {name: No refusals, never: refusal}", "u go | a [b]not allowed").out.splitlines()
    assert "No refusals" in lines[0]
    assert ["r0", "1", "refusal", "system:", "[b]not", "allowed"] in map(str.split, lines)


def test_the_agents_example_rules_find_its_bad_runs(check):
    examples = ROOT / "examples"
    rows = breaches(toda("check", examples / "agent_runs.jsonl", "--rules", examples / "agent_rules.yaml"))
    assert {"run-02", "run-04"} <= {row["dialogue_id"] for row in rows if "cancelled" in row["rule"]}
    assert "run-06" in {row["dialogue_id"] for row in rows if row["problem"] == "loop"}
    assert "run-01" not in {row["dialogue_id"] for row in rows}
