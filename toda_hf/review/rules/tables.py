"""Shows the breaches of rules in a terminal."""

from collections.abc import Sequence

from toda_hf.review.rules.checking import Breach, Verdict
from toda_hf.terminal import print_table

MAX_SHOWN = 30  # for one rule


def show_breaches(verdicts: Sequence[Verdict], with_sources: bool) -> None:
    """Print a table of breaches for each rule that failed."""

    def cells(breach: Breach) -> list[str]:
        name = f"{breach.source}: {breach.dialogue_id}" if with_sources else breach.dialogue_id
        turn = "" if breach.turn_id is None else str(breach.turn_id)
        return [name, turn, breach.problem, f"{breach.speaker}: {breach.text}" if breach.speaker else ""]

    for verdict in verdicts:
        if verdict.failed:
            title, count = verdict.rule.name, len(verdict.breaches)
            if count > MAX_SHOWN:
                title += f" (the first {MAX_SHOWN} of {count:,}; -o writes all)"
            print_table(
                ["dialogue", "turn", "problem", "at"], [map(cells, verdict.breaches[:MAX_SHOWN])], title
            )
