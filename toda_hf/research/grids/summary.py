"""Sets a grid's means and deviations beside the published figures, as Markdown tables."""

import csv
from pathlib import Path
from statistics import fmean, stdev

from toda_hf.corpora.corpus import STATES
from toda_hf.markdown import as_text
from toda_hf.research.grids.plan import Cell
from toda_hf.research.grids.results import Run

THESIS_SCORES = Path(__file__).with_name("thesis_scores.csv")  # its tables 5.1, 5.2, 5.4, 5.5 and 5.6
PAPER_SCORES = Path(__file__).with_name("paper_scores.csv")  # Maheshwari and Nangi's tables 3, 4 and 5
BEST = "best"
SUMMARY_MARK = "Mean ± standard deviation over seeds."  # by which a later run knows its own summary
PLACE = ("Corpus", "Schema", "Data", "Model", "Seeds")
ACT_COLUMNS = ("Micro F1", "Macro F1", "Worst macro", "Thesis")
STATE_COLUMNS = ("Validation", "Joint goal accuracy", "Slot F1", "Slot accuracy", "Paper")
STATE_SCORES = ("joint_goal_accuracy", "slot_f1", "slot_accuracy")
ACT_NOTE = (
    "Taggers are scored on user turns, or all turns between peers. Macro F1 is in the thesis's form, over "
    "the training set's labels. With one label for each turn, micro F1 is accuracy."
)
STATE_NOTE = (
    "Trackers are scored strictly, from speakers and text alone. Choose by the validation column. The "
    "paper's figure is from all of MultiWOZ, with BERT-base or T5-small and each model's own scorer."
)
NOTES = {
    "partial_copy": ("†", "A partial copy of the corpus."),
    "given_system_acts": ("‡", "Given the true acts of earlier system turns, as in the thesis."),
}


def by_seeds(cells: list[Cell], results: dict[str, Run]) -> list[tuple[Cell, list[Run]]]:
    """Group the finished cells that differ only by seed, and return each group's first cell and runs."""
    groups: dict[tuple[object, ...], tuple[Cell, list[Run]]] = {}
    for cell in cells:
        if cell.digest in results:
            place = tuple(value for axis, value in cell.place.items() if axis != "seed")
            groups.setdefault(place, (cell, []))[1].append(results[cell.digest])
    return list(groups.values())


def summarise(cells: list[Cell], results: dict[str, Run], split: str) -> str:
    """Return the Markdown tables of the finished cells, one for taggers and one for trackers, with notes."""
    groups = by_seeds(cells, results)
    finished = [run for _, runs in groups for run in runs]
    lines = []
    kinds = ((False, ACT_COLUMNS, _act_scores, ACT_NOTE), (True, STATE_COLUMNS, _state_scores, STATE_NOTE))
    for of_states, columns, scores, note in kinds:
        own = [(cell, runs) for cell, runs in groups if (cell.place["schema"] == STATES) == of_states]
        rows = [[*_place(cell, runs), *scores(cell, runs)] for cell, runs in own]
        table = ((*PLACE, *columns), ["---"] * 4 + ["--:"] * (len(columns) + 1), *rows)
        lines += [*(f"| {' | '.join(row)} |" for row in table), "", note, ""] * bool(rows)
    lines.append(f"{len(finished)} of {len(cells)} cells, on the {split} split. {SUMMARY_MARK}")
    for key, (mark, note) in NOTES.items():
        lines += ["", f"{mark} {note}"] * any(run.get(key) for run in finished)
    return "\n".join(lines) + "\n"


def _place(cell: Cell, runs: list[Run]) -> list[str]:
    marks = {key: mark * any(run.get(key) for run in runs) for key, (mark, _) in NOTES.items()}
    return [
        as_text(cell.place["corpus"]) + marks["partial_copy"],
        cell.place["schema"],
        f"{cell.place['share']:.0%}",
        as_text(cell.place["model"]) + marks["given_system_acts"],
        str(len(runs)),
    ]


def _act_scores(cell: Cell, runs: list[Run]) -> list[str]:
    micro = [100 * run["micro_f1"] for run in runs]
    macro = [100 * run["thesis_macro_f1" if "thesis_macro_f1" in run else "macro_f1"] for run in runs]
    return [spread(micro), spread(macro), f"{min(macro):.1f}", thesis_figures(cell)]


def _state_scores(cell: Cell, runs: list[Run]) -> list[str]:
    keys = (f"validation_{STATE_SCORES[0]}", *STATE_SCORES)
    own = ["-" if runs[0][key] is None else spread([100 * run[key] for run in runs]) for key in keys]
    return [*own, paper_figure(cell)]


def paper_figure(cell: Cell) -> str:
    """Return the paper's joint goal accuracy for this cell's model and corpus, or a dash if it has none."""
    with PAPER_SCORES.open(encoding="utf-8", newline="") as file:
        rows = (row for row in csv.DictReader(file) if row["model"] == cell.thesis)
        return next(rows, {}).get(cell.place["corpus"]) or "-"


def spread(values: list[float]) -> str:
    """Return the mean as text, with the standard deviation if there are several values."""
    return f"{fmean(values):.1f}" + (f" ± {stdev(values):.1f}" if len(values) > 1 else "")


def thesis_figures(cell: Cell) -> str:
    """Return the thesis's micro / macro F1 for this cell. For `best`, each is the highest of any model."""
    with THESIS_SCORES.open(encoding="utf-8", newline="") as file:
        rows = [
            row
            for row in csv.DictReader(file)
            if f"{row['corpus']}-{row['schema']}" == cell.config
            and float(row["share"]) == cell.place["share"]
            and cell.thesis in (row["model"], BEST)
        ]
    if not rows:
        return "-"
    figures = " / ".join(
        max((row[key] for row in rows), key=float) for key in ("micro", "macro") if rows[0][key]
    )
    return figures if cell.thesis == cell.place["model"] else f"{figures} ({cell.thesis})"
