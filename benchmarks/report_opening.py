"""How long a report on 100,000 turns takes to open and to filter, against that of an earlier commit.

    python benchmarks/report_opening.py

The log is `examples/help_desk.csv` over and over, under new ids. Each commit's `toda report` writes its page,
and Chromium takes the two in turn, so that a busy moment slows both.
"""

import csv
import json
import os
import shutil
import subprocess
import sys
import tarfile
from itertools import count, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import typer
from playwright.sync_api import Browser, sync_playwright

ROOT = Path(__file__).parents[1]
ROUNDS = 7
SEARCHES = ["r", "re", "refund", "no such words", "sorry", ""]
# Each figure runs until the browser has drawn the result. A page's clock starts as it is asked for.
MEASURE = """async (searches) => {
    const drawn = () => new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    await drawn();
    const opened = performance.now();
    const box = document.getElementById("search");
    for (const words of searches) {
        box.value = words;
        box.dispatchEvent(new Event("input"));
        await drawn();
    }
    return { open: opened, filter: (performance.now() - opened) / searches.length };
}"""


def write_log(path: Path, turns: int) -> None:
    with (ROOT / "examples" / "help_desk.csv").open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    copies = ([f"{name}-{copy}", *cells] for copy in count() for name, *cells in rows)
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([header, *islice(copies, turns)])


def check_out(commit: str, folder: Path) -> Path:
    archive = folder.with_suffix(".tar")
    subprocess.run(["git", "archive", "-o", archive, commit, "toda_hf"], cwd=ROOT, check=True)
    with tarfile.open(archive) as files:
        files.extractall(folder, filter="data")
    return folder


def write_page(code: Path, log: Path, page: Path) -> None:
    command = [sys.executable, "-P", "-c", "from toda_hf.cli import main; main()", "report", log, "-o", page]
    subprocess.run(list(map(str, command)), env=os.environ | {"PYTHONPATH": str(code)}, check=True)


def milliseconds(browser: Browser, path: Path) -> dict[str, float]:
    """Open a page at its list of conversations, and type each search."""
    page = browser.new_page(offline=True)
    page.goto(f"{path.as_uri()}#conversations")
    figures = page.evaluate(MEASURE, SEARCHES)
    page.close()
    return figures


def main(against: str = "37ac6fa", turns: int = 100_000) -> None:
    """Print each page's size and median times, and the ratios of this checkout's to the commit's."""
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        log = Path(scratch, "log.csv")
        write_log(log, turns)
        codes = {against: check_out(against, Path(scratch, "code")), "this checkout": ROOT}
        pages = {name: Path(scratch, f"{number}.html") for number, name in enumerate(codes)}
        for name, code in codes.items():
            write_page(code, log, pages[name])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        rounds = [{name: milliseconds(browser, page) for name, page in pages.items()} for _ in range(ROUNDS)]
        figures = {
            name: {"megabytes": round(page.stat().st_size / 1e6, 1)}
            | {step: round(median(own[name][step] for own in rounds)) for step in ("open", "filter")}
            for name, page in pages.items()
        }
    old, new = figures.values()
    print(json.dumps(figures | {"ratio": {key: round(new[key] / old[key], 2) for key in new}}, indent=2))


if __name__ == "__main__":
    typer.run(main)
