"""Holds conversations to a user's rules over acts, signals, outcomes and tool calls.

`read_rules` reads a file of them, `check_logs` gives a `Verdict` for each, and `write_junit` saves those for
a build server.
"""

from toda_hf.review.rules.checking import Breach, Verdict, check_logs
from toda_hf.review.rules.junit import write_junit
from toda_hf.review.rules.kinds import Rule
from toda_hf.review.rules.reading import read_rules

__all__ = ["Breach", "Rule", "Verdict", "check_logs", "read_rules", "write_junit"]
