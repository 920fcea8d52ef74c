"""How long a report takes to open in Chromium, until it takes clicks, on a small log and a large one.

    python benchmarks/report_opening.py --data toda

The logs are SGD's test dialogues. Some 2,000 turns are tagged, and then repeated under new ids.
"""

import json
import shutil
import time
from itertools import count, islice
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import typer
from playwright.sync_api import Browser, sync_playwright

from toda_hf import Tagger
from toda_hf.console import reporting
from toda_hf.corpora.loading import load_config, read_rows
from toda_hf.report.page import write_report

SIZES = (100, 100_000)
TAGGED_DIALOGUES = 150
OPENINGS = 3


def seconds_to_open(browser: Browser, path: Path) -> float:
    page = browser.new_page()
    started = time.monotonic()
    page.goto(path.as_uri())
    page.wait_for_selector("body.ready")
    seconds = time.monotonic() - started
    page.close()
    return seconds


def main(data: str = "toda") -> None:
    """Print each page's size and median seconds, and the ratio of the two times."""
    with reporting(), TemporaryDirectory() as scratch, sync_playwright() as playwright:
        tagger = Tagger()
        dialogues = read_rows(load_config(data, "sgd-universal")["test"])[:TAGGED_DIALOGUES]
        tagged = tagger.tag([turn | {"labels": None} for turns in dialogues for turn in turns])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        path, times = Path(scratch, "report.html"), []
        for size in SIZES:
            copies = (
                turn | {"dialogue_id": f"{turn['dialogue_id']}-{n}"} for n in count() for turn in tagged
            )
            write_report(list(islice(copies, size)), tagger, "SGD", "the bundled model", path)
            times.append(median(seconds_to_open(browser, path) for _ in range(OPENINGS)))
            print(json.dumps({"turns": size, "bytes": path.stat().st_size, "seconds": round(times[-1], 2)}))
        print(json.dumps({"ratio": round(times[-1] / times[0], 2)}))


if __name__ == "__main__":
    typer.run(main)
