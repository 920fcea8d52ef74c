"""Prints tables in a terminal. Users' text is shown as typed, and never read as markup."""

from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table
from rich.text import Text

from toda_hf.console import printable

PIPE_WIDTH = 120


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


def percents(*shares: float) -> list[str]:
    """Return shares from 0 to 1 as percentages with one decimal."""
    return [f"{100 * share:.1f}" for share in shares]
