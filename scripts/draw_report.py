"""Draw the README's picture, `docs/report.png`, from the report on the example log. It needs Chromium.

python scripts/draw_report.py
"""

import shutil
from base64 import b64encode
from pathlib import Path
from tempfile import TemporaryDirectory

import typer
from playwright.sync_api import FloatRect, sync_playwright

from toda_hf.cli import main as toda

ROOT = Path(__file__).parents[1]
WIDTH = 1280


def main(out: Path = ROOT / "docs" / "report.png") -> None:
    """Set the top of the overview above the transcript that it says to read first."""
    with TemporaryDirectory() as scratch, sync_playwright() as playwright:
        report = Path(scratch, "report.html")
        log, reasons = ROOT / "examples" / "help_desk.csv", ROOT / "examples" / "reasons.yaml"
        toda(["report", str(log), "--reasons", str(reasons), "--by", "team", "-o", str(report)])
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": WIDTH, "height": 720}, offline=True)
        page.goto(report.as_uri())
        bottom = page.evaluate("document.getElementById('first-reads').getBoundingClientRect().bottom")
        shots = [page.screenshot(full_page=True, clip={"x": 0, "y": 0, "width": WIDTH, "height": bottom + 8})]
        page.click("#first-reads li a")
        page.click("#deciding")
        panes = page.evaluate("document.getElementById('panes').getBoundingClientRect().toJSON()")
        clip: FloatRect = {"x": 0, "y": panes["top"] - 8, "width": WIDTH, "height": panes["height"] + 16}
        shots.append(page.screenshot(clip=clip))
        images = "".join(f'<img src="data:image/png;base64,{b64encode(shot).decode()}">' for shot in shots)
        page = browser.new_page(viewport={"width": WIDTH, "height": 720})
        page.set_content(f'<body style="margin: 0; display: grid">{images}</body>')
        page.screenshot(path=out, full_page=True)


if __name__ == "__main__":
    typer.run(main)
