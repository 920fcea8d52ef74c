"""Opens reports in a real browser. The report's tests load this as a plugin."""

import os
import shutil

import pytest
from playwright.sync_api import sync_playwright

from report_pages import DESKTOP, desk_rows, make_report


@pytest.fixture(scope="session")
def desk(tmp_path_factory):
    return make_report(desk_rows(), tmp_path_factory.mktemp("desk"), "--by", "team", "--by", "month")


@pytest.fixture(scope="module")
def browser():
    path = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    if path is None:
        (pytest.fail if os.environ.get("TODA_REQUIRE_BROWSER") else pytest.skip)("Chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=["--disable-background-networking"])


@pytest.fixture
def visit(browser):
    """Opens a report at an address. The page must ask for nothing, and raise no error."""
    pages, faults = [], []

    def visit(path, address="", screen=DESKTOP, **options):
        pages.append(page := browser.new_page(offline=True, **screen, **options))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("request", lambda request: request.url.startswith("http") and faults.append(request.url))
        page.set_default_timeout(10_000)
        page.goto(f"{path.as_uri()}#{address}")
        return page

    yield visit
    for page in pages:
        page.close()
    assert faults == []
