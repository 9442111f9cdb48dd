"""The machine's own Chromium, driven by Playwright."""

import shutil
from contextlib import contextmanager

NAMES = ("chromium", "chromium-browser", "google-chrome")
_QUIET = (
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
)
PHONE = {"viewport": {"width": 360, "height": 740}, "has_touch": True, "is_mobile": True}
_POLL = 3000


def find_chromium():
    return next(filter(None, map(shutil.which, NAMES)), None)


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium(), args=_QUIET)


def expect(locator):
    from playwright.sync_api import expect as expecting

    expecting.set_options(timeout=20_000)
    return expecting(locator)


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def answered(page, question):
    ask(page, question)
    expect(page.locator(".asked")).to_have_text(question)


def tab(page, name):
    page.locator("nav").get_by_role("link", name=name).click()


def drawn(page):
    """Wait for the timeline and the map."""
    expect(page.locator("#timeline")).to_have_attribute("aria-busy", "false")


def poll(page, later=_POLL):
    """Let the page's time pass until it reads the team again."""
    with page.expect_request("**/api/team*"):
        page.clock.fast_forward(later)
