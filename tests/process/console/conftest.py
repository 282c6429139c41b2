"""A file's tests share a browser, and each has a tab of its own."""

import shutil

import pytest
from harness.console import Console
from harness.server import HTTP_PORT
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium")
    assert chromium, "there is no chromium on PATH; `scripts/console browser` installs it"
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])
        # A zone far from UTC shows up any time that is not converted.
        yield launched.new_context(reduced_motion="reduce", timezone_id="Asia/Kolkata")
        launched.close()


@pytest.fixture
def console(browser, unstarted):
    """Of `unstarted`, or of `server`. It has opened no page."""
    with browser.new_page() as page:
        tab = Console(page, f"http://127.0.0.1:{unstarted.port(HTTP_PORT)}")
        yield tab
    browser.clear_cookies()
    assert tab.faults == []
