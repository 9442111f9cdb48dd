"""One browser for all tests of the page."""

import pytest
from support.browser import NAMES, chromium, find_chromium


@pytest.fixture(scope="package")
def browser():
    pytest.importorskip("playwright.sync_api", reason="needs playwright")
    if not find_chromium():
        pytest.skip(f"needs one of {', '.join(NAMES)}")
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Open a console in a browser of another time zone, whose clock `poll` moves on.

    Script errors and outside requests fail. A page `beside` another shares its cookies.
    """
    contexts, problems = [], []

    def open_page(console, view="", beside=None, **options):
        if not beside:
            contexts.append(browser.new_context(timezone_id="Asia/Tokyo", **options))
            contexts[-1].clock.install()
        page = (beside.context if beside else contexts[-1]).new_page()
        own = (console.url, "blob:", "data:", "file:", "about:")
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
        page.goto(f"{console.url}/#{view}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []
