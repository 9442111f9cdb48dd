"""The page, in a real browser."""

import re
from dataclasses import replace

import pytest
from support import sights
from support.browser import NAMES, chromium, find_chromium
from support.console_site import HOUR, MARKUP, jpeg, make_site, served
from support.memories import seen, writing

from egomas_ros.console.guard import TOKEN_VARIABLE
from egomas_ros.facts import Writing

expect = pytest.importorskip("playwright.sync_api", reason="needs playwright").expect
pytestmark = pytest.mark.skipif(not find_chromium(), reason=f"needs one of {', '.join(NAMES)}")
expect.set_options(timeout=30_000)
_DRAWN = """(selector) => {
  const { x, y, width } = document.querySelector(selector).getBoundingClientRect();
  return [x, y, width];
}"""


@pytest.fixture(scope="module")
def browser():
    with chromium() as running:
        yield running


@pytest.fixture
def visit(browser):
    """Open a console in a browser of another time zone. Script errors and outside requests fail."""
    contexts, problems = [], []

    def open_page(console, view="", **options):
        contexts.append(browser.new_context(timezone_id="Asia/Tokyo", **options))
        page = contexts[-1].new_page()
        own = (console.url, "blob:", "data:", "file:")
        page.on("pageerror", problems.append)
        page.on("request", lambda r: r.url.startswith(own) or problems.append(r.url))
        page.goto(f"{console.url}/#{view}")
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert problems == []


def ask(page, question):
    page.get_by_label("Question").fill(question)
    page.keyboard.press("Enter")


def test_an_answer_can_be_checked_down_to_the_frame(console, visit):
    page = visit(console)
    ask(page, "Who saw a red ladder?")
    expect(page.locator(".sentence")).to_contain_text("Ada and Bo")
    card = page.locator(".card", has_text="Ada")
    expect(card).to_contain_text(re.compile("Tue 10 Mar, 13:05:10.*dock"))
    expect(card.locator("mark")).to_have_text(["red", "ladder"])
    expect(card.locator("img")).to_have_js_property("naturalWidth", 64)
    expect(page.locator(".explanation")).to_contain_text("ladder")
    expect(page.locator("#timeline .pin")).to_have_count(2)
    expect(page.locator("#map .pin")).to_have_count(2)
    card.click()
    expect(page.locator("dialog img")).to_have_js_property("naturalWidth", 640)
    page.keyboard.press("Escape")
    page.locator(".card", has_text="Bo").click()
    expect(page.locator("dialog figcaption")).to_contain_text("No full frame: ")
    page.keyboard.press("Escape")

    ask(page, "slow")
    expect(page.locator("#stage")).to_have_text("Looking again…")
    console.site.was_cancelled.clear()
    page.get_by_role("button", name="Cancel").click()
    expect(page.locator(".answer .pill")).to_have_text("Cancelled")
    expect(page.locator(".pin")).to_have_count(0)
    assert console.site.was_cancelled.wait(30)

    ask(page, "Who saw <b>it</b>?")
    expect(page.locator(".answer .pill")).not_to_have_text("Cancelled")
    ask(page, "What did I ask?")
    earlier = "Who saw a red ladder? Who saw <b>it</b>?"
    expect(page.locator(".understood")).to_have_text(f"Understood as: {earlier}")
    expect(page.locator(".answer .pill")).to_have_text("Not understood")


def test_evidence_is_marked_in_the_thumbnail_and_the_frame(tmp_path, visit):
    writing_on_it = Writing(text=MARKUP, box=(0.25, 0.5, 0.75, 0.75))
    sign = sights.view(
        0, sights.thing("cup", "c", colour="red"), agent="Ada", writing=(writing_on_it,)
    )
    with writing(tmp_path / "m.db") as writer:
        writer.add([replace(sign, frame="f1", thumbnail=jpeg(64))])
    with served(tmp_path / "m.db") as console:
        page = visit(console)
        ask(page, "What colour is the cup?")
        expect(page.locator(".card .marked text")).to_have_text("red cup")
        ask(page, "What does the sign say?")
        expect(page.locator(".card .marked text")).to_contain_text("<img src=x")
        for shown, width in ((".card", 64), ("dialog", 640)):
            picture = page.locator(f"{shown} .marked img")
            expect(picture).to_have_js_property("naturalWidth", width)
            expect(page.locator(f"{shown} .marked rect")).to_be_visible()
            space, box = picture.bounding_box(), page.evaluate(_DRAWN, f"{shown} .marked rect")
            height = min(space["height"], space["width"] / 2)  # It is twice as wide as high.
            middle = space["x"] + space["width"] / 2, space["y"] + space["height"] / 2
            assert box == pytest.approx([middle[0] - height / 2, middle[1], height], abs=2)
            if shown == ".card":
                page.locator(".card").click()
        assert page.evaluate("window.ran") is None


def test_the_timeline_zooms_moves_and_filters(console, visit):
    page = visit(console, "timeline")
    total, span = page.locator("#total"), page.locator("#span")
    expect(total).to_have_text("14 records")
    expect(page.locator(".name")).to_have_text(["Events", "Ada", "Bo", "Cy"])
    page.locator("#timeline .gap").first.hover()
    expect(page.locator("#tip")).to_contain_text("14:00 – 15:00It was paused")
    page.locator(".event.shared .opens").click()
    expect(page.locator("dialog .row")).to_have_count(2)
    page.get_by_role("button", name="Show on the timeline").click()
    page.get_by_role("button", name="Minute", exact=True).click()
    expect(span).to_have_text("Tue 10 Mar 2026, 13:04:55 – 13:05:55")
    expect(page.locator(".mark text")).to_have_count(2)

    box = page.locator("#timeline").bounding_box()
    page.mouse.move(box["x"] + box["width"] - 10, box["y"] + 10)
    page.mouse.down()
    page.mouse.move(box["x"] + 20, box["y"] + 10, steps=3)
    page.mouse.up()
    expect(span).to_contain_text("2026, 13:06:")
    expect(total).to_have_text("No records match in this span")

    page.get_by_role("button", name="Week").click()
    expect(total).to_have_text("14 records")
    page.locator("#places summary").click()
    page.get_by_label("yard").check()
    expect(total).to_have_text("10 records")
    page.locator("#agents summary").click()
    page.get_by_label("Ada").check()
    expect(page.locator(".name")).to_have_text(["Events", "Ada"])
    expect(total).to_have_text("9 records")
    page.get_by_label("Filter by words").fill("sign")
    expect(page.locator(".mark")).to_have_count(0)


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


def test_a_phone_signs_in_sees_every_view_and_follows_new_records(visit, tmp_path, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, "a-token-for-these-tests")
    memory = make_site(tmp_path / "site.db")
    with served(memory) as console:
        page = visit(console, viewport={"width": 360, "height": 740}, has_touch=True)
        page.get_by_label("token").fill("a guess")
        page.keyboard.press("Enter")
        expect(page.locator("#refused")).to_have_text("That token was not accepted.")
        page.get_by_label("token").fill("a-token-for-these-tests")
        page.keyboard.press("Enter")
        ask(page, "Who saw a red ladder?")
        expect(page.locator(".card img").first).to_have_js_property("naturalWidth", 64)
        page.get_by_role("button", name="Latest").tap()
        for view, selector, text in (
            ("Ask", ".sentence", "Ada"),
            ("Team", "#team-view table", re.compile("Ada.*ago.*5.5 a minute.*41.*250 MB")),
            ("Recap", ".sheet", "A forklift carries two pallets."),
            ("Timeline", "#records", "A forklift carries two pallets."),
        ):
            page.get_by_role("link", name=view).tap()
            expect(page.locator(selector)).to_contain_text(text)
            assert page.evaluate("document.documentElement.scrollWidth") == 360, view
        with writing(memory, time_zone="Europe/Paris") as writer:
            writer.add([seen(4 * HOUR, "A puddle spreads.", "Bo")])
        expect(page.locator("#records")).to_contain_text("A puddle spreads.")
    expect(page.locator("#notice")).to_contain_text("cannot be reached")
