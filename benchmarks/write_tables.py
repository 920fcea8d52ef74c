"""Fill the tables of `docs/results.md` from the raw results, so that no figure is copied by hand.

python benchmarks/write_tables.py
"""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from toda_hf.corpora import CORPORA
from toda_hf.research.grids.plan import Cell, read_grid
from toda_hf.research.grids.results import read_results
from toda_hf.research.grids.summary import STATE_SCORES, by_seeds, paper_figure, spread, thesis_figures

Row = dict[str, Any]

ROOT = Path(__file__).parents[1]
RESULTS = ROOT / "benchmarks" / "results"
PAGE = ROOT / "docs" / "results.md"
TABLE = re.compile(r"(<!-- table: ([\w-]+) -->\n)(?:\|.*\n)*")
LINEAR = "linear baseline"
TRACKERS = {"trippy": "TripPy", "mintl": "MinTL"}
JOINT = "joint_goal_accuracy"
LANGUAGES = {"all": "All", "de": "German", "fr": "French", "ko": "Korean", "nl": "Dutch", "pt": "Portuguese"}
OWN_LABELS = {
    "multidogo": "MultiDoGO, software: intents",
    "frames": "Frames: its own acts",
    "nlupp": "NLU++, banking: several intents a turn",
    "banking77": "Banking77: 77 close topics",
}


def raw(name: str) -> Row:
    return json.loads((RESULTS / f"{name}.json").read_text(encoding="utf-8"))


def stored(name: str) -> list[Row]:
    return raw(name)["results"]


def linear(config: str, share: float = 1, speaker: str = "user") -> list[Row]:
    wanted = {"config": config, "share": share, "speaker": speaker}
    return [row for row in stored("linear") if wanted.items() <= row.items()]


def finished(grid: str) -> list[tuple[Cell, list[Row]]]:
    """Return each cell of the grid that has been run, with its runs for all seeds."""
    cells, _ = read_grid(ROOT / "recipes" / "grids" / f"{grid}.yaml", {})
    return by_seeds(cells, read_results(RESULTS / f"{grid}.jsonl", "test"))


def figures(runs: list[Row], *keys: str) -> str:
    return " / ".join(spread([100 * run[key] for run in runs]) for key in keys)


def f1(runs: list[Row]) -> str:
    return figures(runs, "micro_f1", "thesis_macro_f1")


def title(row: Row) -> str:
    return CORPORA[row["corpus"]].title


def markdown(header: Sequence[str], rows: Sequence[Sequence[str]], text_columns: int) -> str:
    rule = ["---"] * text_columns + ["--:"] * (len(header) - text_columns)
    return "".join(f"| {' | '.join(row)} |\n" for row in (header, rule, *rows))


def real_chats_table() -> str:
    rows = [
        [
            layer.title(),
            f"{own['turns']:,} turns" if "turns" in own else f"{own['chats']} chats",
            figures([own], "micro_f1", "macro_f1"),
            f"{own['calibration_error']:.3f}",
            f"{own['calibration_error_of_plausible']:.3f}",
        ]
        for layer, own in raw("real-chats").items()
    ]
    header = ["Layer", "Scored on", "Micro / macro F1", "Calibration error", "The same, for scores from 0.1"]
    return markdown(header, rows, 2)


def choosing_table() -> str:
    results, layers = raw("ready-taggers"), ("acts", "signals")
    few, baseline = results["zero_shot"], results["zero_shot"]["baseline"]
    rows = []
    for name, english in results["english"].items():
        other, speed = results["languages"]["all"].get(name), results["speed"][name]
        sizes = [f"{speed['megabytes']:.0f}", f"{speed['turns_a_second']:,.0f}"]
        scores = [figures([english], *layers), figures([english], "outcomes")]
        scores += [figures([other], *layers) if other else "", figures([few[name]], *layers)]
        rows.append([f"`{name}`", *sizes, *scores])
    sizes = [f"{baseline['megabytes']:,.0f}", f"{baseline['turns_a_second']:.1f}"]
    rows.append(["zero-shot `bart-large-mnli`", *sizes, "", "", "", figures([baseline], *layers)])
    header = ["Model", "Weights, MB", "Turns a second", "English", "Outcomes", "Five other languages"]
    return markdown([*header, f"English, {few['bundled']['turns']} turns"], rows, 1)


def languages_table() -> str:
    models = ("multilingual", "bundled", "bundled in English")
    rows = [
        [LANGUAGES[code], f"{own['bundled']['turns']:,}"]
        + [figures([own[model]], "acts", "signals") for model in models]
        + [f"{figures([own['multilingual']], 'outcomes')} ({own['multilingual']['chats']} chats)"]
        for code, own in raw("ready-taggers")["languages"].items()
    ]
    header = ["Language", "Turns", "`multilingual`", "`bundled`", "`bundled`, on their English"]
    header.append("Outcomes of `multilingual`")
    return markdown(header, rows, 1)


def crosswoz_table() -> str:
    results = raw("ready-taggers")["chinese"]
    acts = list(results["multilingual"]["per_class"])
    rows = [
        [f"`{name}`", figures([own], "micro_f1"), *(figures([own["per_class"][act]], "f1") for act in acts)]
        for name, own in results.items()
    ]
    return markdown(["Model", "Micro F1", *acts], rows, 1)


def real_signals_table() -> str:
    per_class = raw("real-chats")["signals"]["per_class"]
    rows = [
        [
            f"`{name}`",
            str(own["support"]),
            *(f"{100 * own[key]:.0f}" for key in ("precision", "recall", "f1")),
        ]
        for name, own in sorted(per_class.items(), key=lambda item: -item[1]["support"])
    ]
    return markdown(["Signal", "Turns", "Precision", "Recall", "F1"], rows, 1)


def agreement_table() -> str:
    own = raw("agreement")
    scores = [figures([own], key) for key in ("acts_micro_f1", "signals_micro_f1")]
    row = [str(own["turns"]), *scores, f"{own['equal_outcomes']} of {own['outcomes']}"]
    return markdown(["Turns", "Acts, micro F1", "Signals, micro F1", "Equal outcomes"], [row], 0)


def own_labels_table() -> str:
    runs = stored("own-labels")
    sizes = sorted({run["turns"] for run in runs})
    rows = [
        [
            name,
            *(
                f"{100 * run['toda']:.0f} ({100 * run['baseline']:.0f})"
                for run in runs
                if run["corpus"] == key
            ),
        ]
        for key, name in OWN_LABELS.items()
    ]
    return markdown(["Labels", *(f"{size} turns" for size in sizes)], rows, 1)


def bundled_table() -> str:
    def both(runs: list[Row]) -> str:
        return figures(runs, "micro_f1", "macro_f1")

    rows = [
        [title(run), run["speaker"], f"{run['turns']:,}", both([run]), both(baseline)]
        for run in stored("bundled")
        for baseline in [linear(f"{run['corpus']}-universal", speaker=run["speaker"])]
    ]
    return markdown(["Corpus", "Speaker", "Turns", "Bundled model", "Linear baseline"], rows, 2)


def per_corpus_table() -> str:
    rows = [
        [cell.place["schema"], title(cell.place), f1(runs), f1(linear(cell.config)), best(cell)]
        for cell, runs in finished("per-corpus")
    ]
    rows.sort(key=lambda row: row[0], reverse=True)
    return markdown(["Schema", "Corpus", "Context model", "Linear baseline", "Thesis's best"], rows, 2)


def peers_table() -> str:
    rows = [
        [title(cell.place), figures(runs, "accuracy"), figures(baseline, "accuracy"), best(cell)]
        for cell, runs in finished("peers")
        for baseline in [linear(cell.config, speaker="all")]
    ]
    return markdown(["Corpus", "Context model", "Linear baseline", "Thesis's best"], rows, 1)


def little_data_table(schema: str) -> str:
    def row(corpus: str, model: str, runs: list[Row], thesis: str) -> list[str]:
        worst = min(runs, key=lambda run: run["thesis_macro_f1"])
        return [corpus, model, f1(runs), figures([worst], "thesis_macro_f1"), thesis]

    cells = [(cell, runs) for cell, runs in finished("little-data") if cell.place["schema"] == schema]
    rows = []
    for config in dict.fromkeys(cell.config for cell, _ in cells):
        own = [(cell, runs) for cell, runs in cells if cell.config == config]
        place = own[0][0].place
        rows.append(row(title(place), LINEAR, linear(config, place["share"]), ""))
        rows += [row("", f"`{cell.place['model']}`", runs, thesis_figures(cell)) for cell, runs in own]
    return markdown(["Corpus", "Model", "Micro / macro F1", "Worst macro", "Thesis"], rows, 2)


def trackers_table() -> str:
    def sim_m(ending: str) -> str:
        return figures([run for seed in range(3) for run in stored(f"sim-m/{seed}{ending}")], *STATE_SCORES)

    rows = [
        ["sim-M", "TripPy", sim_m("")],
        ["sim-M", "TripPy, given the offers", sim_m("-offers")],
    ]
    rows += [
        [title(cell.place).removesuffix(" states"), TRACKERS[model], figures(runs, *STATE_SCORES)]
        for cell, runs in finished("trackers")
        if (model := cell.place["model"]) in TRACKERS
    ]
    rows += [
        [
            "MultiWOZ 2.1",
            "the ready tracker, trained further",
            figures(stored("guided-multiwoz"), *STATE_SCORES),
        ]
    ]
    rows = [[*row[:2], *row[2].split(" / ")] for row in rows]
    return markdown(["Corpus", "Model", "Joint goal accuracy", "Slot F1", "Slot accuracy"], rows, 2)


def described_rows() -> list[list[str]]:
    """Return the ready tracker's scores on each test, which its card has too."""
    found = raw("described-slots")
    tests = {
        "SGD, dialogues with one service": found["sgd"]["all"],
        "those with a service that it saw": found["sgd"]["seen"],
        "those with a service that it never saw": found["sgd"]["unseen"],
        "SGD, all dialogues, given each turn's services": found["sgd-all"],
        "MultiWOZ 2.1, never seen, mean over domains": found["multiwoz"]["mean"],
    }
    return [
        [name, f"{own['turns']:,}", *figures([own], JOINT, "slot_f1").split(" / ")]
        for name, own in tests.items()
    ]


def gains_table() -> str:
    cells = {
        cell.place["model"]: (cell, runs)
        for cell, runs in finished("trackers")
        if cell.place["corpus"] == "multiwoz21"
    }

    def mean(runs: list[Row]) -> float:
        return 100 * fmean(run[JOINT] for run in runs)

    noise = 2 * stdev(100 * run[JOINT] for run in cells["trippy"][1])  # MinTL's base has one seed
    rows = []
    for model, (cell, runs) in sorted(cells.items(), key=lambda item: item[0].startswith("mintl")):
        base, base_runs = cells[model.partition("-")[0]]
        difference = mean(runs) - mean(base_runs)
        gain, published = f"{difference:+.1f}" if abs(difference) > noise else "none", ""
        if paper_figure(cell) != "-":
            published = f"{float(paper_figure(cell)) - float(paper_figure(base)):+.1f}"
        scores = [figures(runs, key) for key in (f"validation_{JOINT}", JOINT)]
        if cell is not base:
            rows.append([f"`{model}`", *scores, gain, published])
        elif any(other.startswith(f"{model}-") for other in cells):
            rows.append([f"`{model}`", *scores, "", ""])
    return markdown(["Model", "Validation", "Test", "Gain", "The paper's gain"], rows, 1)


def best(cell: Cell) -> str:
    return thesis_figures(cell).removesuffix(" (best)")


def filled(page: str) -> str:
    tables = {
        "real-chats": real_chats_table(),
        "choosing": choosing_table(),
        "languages": languages_table(),
        "crosswoz": crosswoz_table(),
        "real-signals": real_signals_table(),
        "agreement": agreement_table(),
        "own-labels": own_labels_table(),
        "bundled": bundled_table(),
        "per-corpus": per_corpus_table(),
        "peers": peers_table(),
        "little-universal": little_data_table("universal"),
        "little-original": little_data_table("original"),
        "described": markdown(["Test", "Turns", "Joint goal accuracy", "Slot F1"], described_rows(), 1),
        "trackers": trackers_table(),
        "gains": gains_table(),
    }
    return TABLE.sub(lambda found: found[1] + tables[found[2]], page)


if __name__ == "__main__":
    PAGE.write_text(filled(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
