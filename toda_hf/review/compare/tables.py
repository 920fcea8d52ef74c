"""Shows a comparison in a terminal."""

from collections.abc import Sequence
from itertools import groupby

from toda_hf.review.compare.comparison import Figure
from toda_hf.review.compare.measures import Measure
from toda_hf.review.compare.statistics import Estimate
from toda_hf.terminal import print_table

# With many groups, only these fit side by side. What is marked is listed whatever its topic.
MAIN_TOPICS = ("field", "prediction", "outcome")
MAX_COLUMNS = 5


def show_comparison(figures: Sequence[Figure], groups: Sequence[str], unit: str) -> None:
    """Print the figures of the groups, and then the differences that are beyond chance.

    Args:
        figures: What `compare_groups` gave.
        groups: The groups' names, in order.
        unit: What a figure's size counts, such as `conversations`.
    """
    table: dict[Measure, dict[str, Figure]] = {}
    for figure in figures:
        table.setdefault(figure.measure, {})[figure.group] = figure
    sizes = {group: f"{max(own.size for own in figures if own.group == group):,}" for group in groups}
    if len(groups) == 2:
        sections = [[[unit, *sizes.values(), ""]]]
        for _, measures in groupby(table, lambda measure: measure.topic):
            sections.append([_row_of_two(measure, table[measure], groups) for measure in measures])
        print_table(["", *groups, "difference"], sections, numbers=3)
    else:
        shown = [measure for measure in table if measure.topic in MAIN_TOPICS][:MAX_COLUMNS]
        rows = [[group, sizes[group], *(_cell(table[own].get(group)) for own in shown)] for group in groups]
        print_table(["", unit, *map(_name, shown)], [rows], numbers=len(shown) + 1)
    _show_marked([figure for figure in figures if figure.marked])


def _show_marked(marked: list[Figure]) -> None:
    if not marked:
        print("No difference is beyond chance. In brackets are 95% intervals.")
        return
    rows = [
        [own.group, _name(own.measure), own.baseline or "", _cell(own).removesuffix(" *"), _difference(own)]
        for own in sorted(marked, key=lambda figure: figure.p_value or 0)
    ]
    print_table(["group", "measure", "against", "value", "difference"], [rows], "Beyond chance (*)", 2)
    print("In brackets are 95% intervals. A difference of shares is in percentage points.")


def _row_of_two(measure: Measure, figures: dict[str, Figure], groups: Sequence[str]) -> list[str]:
    cells = [_spelt(figures[own].estimate, measure) if own in figures else "" for own in groups]
    second = figures.get(groups[1])
    return [_name(measure), *cells, _difference(second) + " *" * second.marked if second else ""]


def _name(measure: Measure) -> str:
    return f"reason: {measure.name}" if measure.topic == "reason" else measure.name


def _cell(figure: Figure | None) -> str:
    return _spelt(figure.estimate, figure.measure) + " *" * figure.marked if figure else ""


def _difference(figure: Figure) -> str:
    return _spelt(figure.difference, figure.measure, sign="+") if figure.difference else ""


def _spelt(estimate: Estimate, measure: Measure, sign: str = "") -> str:
    """Return an estimate as in `40% (31 to 50)`, with as many decimals as its interval's width calls for."""
    scale, unit = (100, "" if sign else "%") if measure.kind == "share" else (1, "")
    if estimate.low is None or estimate.high is None:
        return f"{scale * estimate.value:{sign}z,.1f}{unit}"
    width = scale * (estimate.high - estimate.low)
    form = f"{sign}z,.{0 if width >= 5 else 1 if width >= 0.5 else 2}f"
    value, low, high = (
        format(scale * number, form) for number in (estimate.value, estimate.low, estimate.high)
    )
    return f"{value}{unit} ({low} to {high})" if width else f"{scale * estimate.value:{sign}z,g}{unit}"
