"""Writes verdicts as JUnit XML, which build servers show as tests."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement, indent

from toda_hf.console import printable
from toda_hf.outputs import staged_file
from toda_hf.review.rules.checking import Breach, Verdict

MAX_LISTED = 1000  # for one rule: build servers refuse very large reports


def write_junit(verdicts: Sequence[Verdict], suite_name: str, path: Path) -> None:
    """Write a test case for each rule. A failure lists the breaches; a rule that never applied is skipped."""
    counts = {
        "tests": str(len(verdicts)),
        "failures": str(sum(verdict.failed for verdict in verdicts)),
        "errors": "0",
    }
    name = printable(suite_name)  # which also spells out the characters that XML forbids
    root = Element("testsuites", counts, name="toda check")
    suite = SubElement(
        root, "testsuite", counts, name=name, skipped=str(sum(not own.checked for own in verdicts))
    )
    for verdict in verdicts:
        case = SubElement(suite, "testcase", classname=name, name=printable(verdict.rule.name))
        if verdict.failed:
            lines = list(map(_line, verdict.breaches[:MAX_LISTED]))
            if more := len(verdict.breaches) - len(lines):
                lines.append(f"and {more:,} more")
            SubElement(case, "failure", message=verdict.summary, type="breach").text = "\n".join(lines)
        elif not verdict.checked:
            SubElement(case, "skipped", message=verdict.summary)
    indent(root)
    with staged_file(path) as stage:
        ElementTree(root).write(stage, encoding="utf-8", xml_declaration=True)


def _line(breach: Breach) -> str:
    turn = "" if breach.turn_id is None else f", turn {breach.turn_id}"
    said = "" if breach.text is None else f" ({breach.speaker}: {breach.text})"
    return printable(f"{breach.source}, conversation {breach.dialogue_id}{turn}: {breach.problem}{said}")
