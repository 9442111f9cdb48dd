"""Asking, and the evidence."""

import re
from dataclasses import replace

import pytest
from support import sights
from support.browser import PHONE, answered, ask, expect
from support.console_site import MARKUP, jpeg, served
from support.memories import writing

from egomas_ros.facts import Writing
from egomas_ros.records import Evidence, Gap, Mark, Reply

_DRAWN = """(selector) => {
  const { x, y, width } = document.querySelector(selector).getBoundingClientRect();
  return [x, y, width];
}"""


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


def test_a_look_has_a_picture_and_an_unwatched_hour_is_told_openly(console, visit, monkeypatch):
    start, end = "2026-03-10T14:00:00+01:00", "2026-03-10T15:00:00+01:00"
    look = Evidence("l1", "Ada", start, start, "A cup.", kind="look", frame="f1")
    looks = replace(look, marks=(Mark("cup", (0, 0, 1, 1)),)), replace(look, id="l2", frame="gone")
    gaps = [Gap(name, start, end, "it was paused") for name in ("Ada", "Bo")]
    gaps.append(Gap("Cy", "2026-03-10T14:30:00+01:00", end, "it has stopped"))
    reply = Reply("answered", "A cup.", method="timeline", evidence=looks, gaps=tuple(gaps))
    monkeypatch.setattr(console.site, "answer", lambda *_: reply)
    page = visit(console)
    answered(page, "What is there?")
    expect(page.locator(".card img")).to_have_count(1)
    expect(page.locator(".card .marked img")).to_have_js_property("naturalWidth", 640)
    expect(page.locator(".nobody")).to_have_text(re.compile("Nobody was recording.*14:30 – 15:00$"))
    expect(page.locator(".answer").get_by_text("It has stopped")).to_be_visible()

    page.get_by_label("Question").fill("Half of another")
    page.emulate_media(media="print")
    for selector in (".asked", ".sentence", ".nobody"):
        expect(page.locator(selector)).to_be_visible()
    expect(page.locator(".asked")).to_have_text("What is there?")


def test_a_card_outlasts_a_double_click_and_back_closes_it(console, visit):
    page = visit(console)
    answered(page, "Who saw a red ladder?")
    dialog, card, address = page.locator("dialog"), page.locator(".card").first, page.url
    box = card.bounding_box()
    page.mouse.move(box["x"] + 9, box["y"] + 9)
    for count in (1, 2):
        page.mouse.down(click_count=count)
        page.mouse.up(click_count=count)
        expect(dialog).to_be_visible()
    page.mouse.click(5, 5)
    expect(dialog).to_be_hidden()
    page.wait_for_function("() => !history.state")

    card.click()
    expect(dialog).to_be_visible()
    page.go_back()
    expect(dialog).to_be_hidden()
    assert page.url == address
    page.go_forward()
    expect(dialog).to_contain_text("A red ladder")
    page.get_by_role("button", name="Close").click()
    page.wait_for_function("() => !history.state")
    page.go_back()  # Closed cards have left no steps behind.
    expect(page.locator(".answer")).to_have_count(0)


def test_a_phone_shows_whole_thumbnails_and_a_gaps_reason(console, visit):
    page = visit(console, **PHONE)
    answered(page, "Who saw a red ladder?")
    expect(page.locator(".card img").first).to_have_css("object-fit", "contain")
    page.goto(f"{console.url}/#timeline?since=2026-03-10T13:00&until=2026-03-10T15:30")
    expect(page.locator(".row img").first).to_have_css("object-fit", "contain")
    expect(page.locator("#gaps")).to_contain_text("14:00 – 15:00It was paused")
    page.locator("#timeline .gap").first.tap()
    expect(page.locator("dialog")).to_contain_text("14:00 – 15:00It was paused")
    page.go_back()
    expect(page.locator("dialog")).to_be_hidden()
    expect(page.locator("#records")).to_be_visible()
