"""Tables for a terminal, in which users' text is never markup."""

from collections.abc import Iterable, Sequence
from typing import Any

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from toda_hf.console import printable

PIPE_WIDTH = 120
SCORE_NAMES = {
    "micro_f1": "micro F1",
    "macro_f1": "macro F1",
    "thesis_macro_f1": "macro F1, thesis's form",
    "accuracy": "accuracy",
}
STATE_SCORE_NAMES = {
    "joint_goal_accuracy": "joint goal accuracy",
    "slot_f1": "slot F1",
    "slot_accuracy": "slot accuracy",
}


def print_table(
    header: Sequence[str], sections: Iterable[Iterable[Sequence[str]]], title: str = "", numbers: int = 0
) -> None:
    """Print groups of rows with a gap between groups. The last `numbers` columns align to the right."""
    heading = Text(printable(title), style="bold") if title else None
    table = Table(title=heading, title_justify="left", box=box.SIMPLE_HEAD, pad_edge=False)
    for position, name in enumerate(header):
        table.add_column(
            name, justify="right" if position >= len(header) - numbers else "left", overflow="fold"
        )
    for rows in sections:
        for row in rows:
            table.add_row(*(Text(printable(cell)) for cell in row))
        table.add_section()
    console = Console()
    if not console.is_terminal:
        console.width = PIPE_WIDTH
    console.print(table)


def show_scores(results: list[dict[str, Any]]) -> None:
    for result in results:
        show_classes(result["per_class"], f"{result['corpus']}, {result['speaker']} turns")
    names = {key: name for key, name in SCORE_NAMES.items() if all(key in result for result in results)}
    rows = [
        (result["corpus"], result["speaker"], f"{result['turns']:,}", *_percents(result, *names))
        for result in results
    ]
    print_table(["data", "speaker", "turns", *names.values()], [rows], numbers=len(names) + 1)


def show_classes(per_class: dict[str, dict[str, float]], title: str) -> None:
    rows = [
        (
            label,
            *(_percents(row, "precision", "recall", "f1") if row["support"] else "---"),
            f"{row['support']:,}",
        )
        for label, row in per_class.items()
    ]
    print_table(["label", "precision", "recall", "F1", "turns"], [rows], title, numbers=4)


def show_state_scores(scores: dict[str, Any]) -> None:
    slots = [
        (slot, *_percents(row, "slot_f1", "slot_accuracy"), f"{row['support']:,}")
        for slot, row in scores["per_slot"].items()
    ]
    print_table(["slot", "F1", "accuracy", "turns"], [slots], numbers=3)
    domains, overall = (
        [(name, *_percents(row, *STATE_SCORE_NAMES), f"{row['turns']:,}") for name, row in rows.items()]
        for rows in (scores["per_domain"], {"all": scores})
    )
    print_table(["domain", *STATE_SCORE_NAMES.values(), "turns"], filter(None, [domains, overall]), numbers=4)


def show_errors(errors: list[dict[str, Any]]) -> None:
    rows = (
        [(str(e["dialogue_id"]), e["system"], e["user"], spell_state(e["true"]), spell_state(e["predicted"]))]
        for e in errors
    )
    print_table(["dialogue", "system", "user", "true", "predicted"], rows, "Each dialogue's first wrong turn")


def spell_state(state: dict[str, str | None]) -> str:
    return "; ".join(f"{slot}={value}" for slot, value in state.items() if value) or "-"


def _percents(scores: dict[str, float], *keys: str) -> list[str]:
    return [f"{100 * scores[key]:.1f}" for key in keys]
