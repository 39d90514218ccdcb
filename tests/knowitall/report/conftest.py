"""One Chromium for all tests of the page. A test runs on a desktop's screen and on a small phone's."""

import pytest

from tests.chromium import chromium
from tests.knowitall.report.visitor import SCREENS, Visitor


@pytest.fixture(scope="session")
def browser():
    with chromium() as opened:
        yield opened


@pytest.fixture(scope="session")
def expect():
    from playwright.sync_api import expect

    expect.set_options(timeout=60_000)
    return expect


@pytest.fixture(scope="session", params=list(SCREENS))
def tab(browser, request):
    """Shared, since a new one costs more than most tests do."""
    context = browser.new_context(**SCREENS[request.param], permissions=["clipboard-read", "clipboard-write"])
    context.set_default_timeout(60_000)
    visitor = Visitor(context.new_page())
    yield visitor
    context.close()


@pytest.fixture
def visitor(tab):
    """Fails the test if the page has an error or asks for anything but its own file."""
    yield tab
    tab.page.evaluate("localStorage.clear()")
    faults, tab.faults[:] = list(tab.faults), []
    assert not faults
