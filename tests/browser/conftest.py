"""They test the page, with the installed package and the programs in STARSTREAM_BIN or build/bin."""

import pytest
from chromium import start_chromium
from page import Page


@pytest.fixture(scope="session")
def browser():
    with start_chromium(760, 560) as started:
        yield started


@pytest.fixture
def page(browser):
    """No test may leave an error in the console, but for a request to a program that has ended."""
    yield Page(browser)
    browser.get("about:blank")
    errors = [entry for entry in browser.get_log("browser") if entry["level"] == "SEVERE"]
    assert [entry["message"] for entry in errors if entry["source"] != "network"] == []
