"""What all views share: signing in and out, text that stays text, and a phone's width."""

import re

from support.browser import PHONE, answered, ask, expect, poll, tab
from support.console_site import MARKUP, served

from egomas_ros.console.guard import TOKEN_VARIABLE

TOKEN = "a-token-for-these-tests"


def sign_in(page, token=TOKEN):
    page.get_by_label("token").fill(token)
    page.keyboard.press("Enter")


def test_markup_in_a_caption_stays_text_everywhere(console, visit, tmp_path):
    # Without the content policy, which would hide a mistake in the page.
    page = visit(console, bypass_csp=True)

    def is_text(selector):
        expect(page.locator(selector).filter(has_text=MARKUP).first).to_be_visible()
        assert page.evaluate("[window.ran, document.querySelector('[onerror]')]") == [None, None]

    ask(page, "Who saw a sign?")
    is_text(".card")
    page.locator("#timeline .pin").hover()
    is_text("#tip")
    page.locator(".card").click()
    is_text("dialog .words")
    page.keyboard.press("Escape")
    page.get_by_role("link", name="Timeline").click()
    is_text(".row")
    tab(page, "Ask")
    answered(page, MARKUP)
    is_text(".asked")
    answered(page, "Who saw a fox?")
    is_text(".thread")
    tab(page, "History")
    is_text(".history li")
    page.get_by_role("link", name="Recap").click()
    is_text(".sheet li")

    page.emulate_media(media="print")
    expect(page.locator("nav")).to_be_hidden()
    expect(page.locator(".sheet h1")).to_have_text("Tue 10 Mar 2026, 00:00 – 24:00")
    page.emulate_media(media="screen")
    with page.expect_download() as saving:
        page.get_by_role("button", name="Save").click()
    saving.value.save_as(saved := tmp_path / saving.value.suggested_filename)
    page.goto(saved.as_uri())
    is_text(".sheet li")
    expect(page.locator(".sheet img")).to_have_js_property("naturalWidth", 64)


def test_a_phone_signs_in_to_two_consoles_sees_every_view_and_signs_out(memory, visit, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, TOKEN)
    with served(memory) as console, served(memory) as second:
        page = visit(console, **PHONE)
        page.route("**/api/session*", lambda route: route.abort(), times=1)
        for token, told in (
            (TOKEN, "cannot be reached, so the token was not checked"),
            ("a guess", "That token was not accepted."),
            ("a “guess”", "That token was not accepted."),
        ):
            sign_in(page, token)
            expect(page.locator("#refused")).to_contain_text(told)
        sign_in(page)
        ask(page, "Who saw a red ladder?")
        expect(page.locator(".card img").first).to_have_js_property("naturalWidth", 64)
        page.get_by_role("button", name="Latest").tap()
        for view, selector, text in (
            ("Ask", ".sentence", "Ada"),
            ("History", "#history", "Who saw a red ladder?"),
            ("Team", "#team-view table", re.compile("Ada.*ago.*5.5 a minute.*41.*250 MB")),
            ("Recap", ".sheet", "A forklift carries two pallets."),
            ("Timeline", "#records", "A forklift carries two pallets."),
        ):
            tab(page, view)
            expect(page.locator(selector)).to_contain_text(text)
            assert page.evaluate("document.documentElement.scrollWidth") == 360, view

        other = visit(second, "team", beside=page)
        sign_in(other)
        other.get_by_role("button", name="Sign out").tap()
        expect(other.get_by_label("token")).to_be_visible()
        assert page.request.get(f"{console.url}/api/team").ok

        # As if in another tab: this one must not go on showing what it has read.
        assert page.request.delete(f"{console.url}/api/session").ok
        poll(page, 30_000)
        expect(page.get_by_label("token")).to_be_visible()
        assert not re.search("ladder|forklift|Ada", page.content())
