"""Prints states and a tracker's scores on a terminal."""

from collections.abc import Mapping

from toda_hf.metrics.types import DomainScores, StateScores
from toda_hf.terminal import percents, print_table


def spell_state(state: Mapping[str, str | None], scores: Mapping[str, float] | None = None) -> str:
    """Return a state on one line, as in `day=friday; time=10:30`, or with scores `day=friday (0.93)`."""
    sure = {slot: f" ({score:.2f})" for slot, score in (scores or {}).items()}
    return "; ".join(f"{slot}={value}{sure.get(slot, '')}" for slot, value in state.items() if value) or "-"


def show_state_scores(scores: StateScores) -> None:
    """Print the scores of each slot, of each domain, and of whole states."""
    slots = [
        (slot, *percents(row["slot_f1"], row["slot_accuracy"]), f"{row['support']:,}")
        for slot, row in scores["per_slot"].items()
    ]
    print_table(["slot", "F1", "accuracy", "turns"], [slots], numbers=3)
    domains = [_domain_row(name, row) for name, row in scores["per_domain"].items()]
    header = ["domain", "joint goal accuracy", "slot F1", "slot accuracy", "turns"]
    print_table(header, filter(None, [domains, [_domain_row("all", scores)]]), numbers=4)


def _domain_row(name: str, row: DomainScores) -> tuple[str, ...]:
    shares = percents(row["joint_goal_accuracy"], row["slot_f1"], row["slot_accuracy"])
    return (name, *shares, f"{row['turns']:,}")
