"""The timeline and its list of records."""

import re

import pytest
from support.browser import PHONE, drawn, expect, poll, tab
from support.console_site import HOUR, served
from support.memories import merge, seen, writing

DAY = 24 * HOUR
FALL_BACK = 228 * DAY + 13 * HOUR  # 25 October, when Paris goes from 03:00 back to 02:00.
SPRING = 18 * DAY + 13 * HOUR  # 29 March.
LONG_NAMES = [f"warehouse_north_{'inspection_' * 5}robot_{n}_of_the_fleet" for n in (1, 2)]


@pytest.fixture(scope="module")
def year(tmp_path_factory):
    path = tmp_path_factory.mktemp("year") / "m.db"
    texts = ["A man is down.", "A man walks downstairs.", "The lamp is off.", "The lamp is on."]
    with writing(path, time_zone="Europe/Paris") as writer:
        writer.add(seen(n * HOUR, text, LONG_NAMES[n % 2]) for n, text in enumerate(texts))
        for change in (SPRING, FALL_BACK):
            writer.add(seen(change + (n + 0.5) * HOUR, agent=LONG_NAMES[0]) for n in range(-5, 26))
        merge(writer)
    with served(path) as console:
        yield console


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

    expect(page).to_have_url(re.compile("words=sign"))
    page.get_by_label("Filter by words").fill("floor")
    page.get_by_role("button", name="Newest first").click()
    expect(total).to_have_text("9 records")
    before = span.text_content()
    for view in ("Team", "Timeline"):
        tab(page, view)
    page.reload()
    expect(span).to_have_text(before)
    expect(total).to_have_text("9 records")
    expect(page.locator(".menu summary")).to_have_text(["Ada", "yard"])
    expect(page.get_by_label("Filter by words")).to_have_value("floor")
    expect(page.locator(".row time").first).to_contain_text("13:00:00")


def test_a_day_is_as_long_as_the_clocks_make_it_and_a_span_can_be_typed(year, visit):
    page = visit(year, "timeline")
    total, span = page.locator("#total"), page.locator("#span")
    for day, name, hours in (("2026-03-29", "29 Mar", 23), ("2026-10-25", "25 Oct", 25)):
        page.get_by_label("Go to a day").fill(day)
        expect(span).to_have_text(f"Sun {name} 2026, 00:00 – 24:00")
        expect(total).to_have_text(f"{hours} records")
    twice = ["Sun 25 Oct, 02:30:00 +01:00", "Sun 25 Oct, 02:30:00 +02:00"]
    expect(page.locator(".row time", has_text="+")).to_have_text(twice)
    page.get_by_role("button", name="Later").click()
    expect(span).to_have_text("Mon 26 Oct 2026, 00:00 – 24:00")

    page.locator("#since").fill("2026-10-25T02:00")
    page.get_by_label("Until").fill("2026-10-25T01:00")
    page.keyboard.press("Enter")
    expect(page.locator("#span-problem")).to_have_text("The span must end after it begins.")
    page.get_by_label("Until").fill("2026-10-25T02:45")
    page.get_by_role("button", name="Show span").click()
    expect(span).to_have_text("Sun 25 Oct 2026, 02:00 +02:00 – 02:45 +01:00")
    expect(total).to_have_text("2 records")
    ticks = page.locator("#timeline .tick", has_text="02:30")
    expect(ticks).to_have_text(["02:30 +02:00", "02:30 +01:00"])

    # Where the clocks change at midnight, and by half an hour.
    hours = page.evaluate("""async () => {
      const { setZone, midnight, parse, HOUR } = await import("./clock.js");
      const days = [["America/Havana", "03-08"], ["America/Havana", "11-01"],
                    ["America/Santiago", "04-04"], ["Australia/Lord_Howe", "04-05"]];
      return days.map(([zone, day]) => {
        setZone(zone);
        const noon = parse(`2026-${day}T12:00`);
        return (midnight(noon, 1) - midnight(noon)) / HOUR;
      });
    }""")
    assert hours == [23, 25, 25, 24.5]


def test_small_words_filter_and_long_names_differ(year, visit):
    page = visit(year, "timeline?since=2026-03-10&until=2026-03-11", **PHONE)
    expect(page.locator(".name")).to_contain_text(["robot_1", "robot_2"])
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    for words, found in (("the man DOWN", "A man is down."), ("off", "The lamp is off.")):
        page.get_by_label("Filter by words").fill(words)
        expect(page.locator(".row .words")).to_have_text([found])
        expect(page.locator("#timeline .event")).to_have_count(1)
    expect(page.locator(".row mark")).to_have_text(["off"])


def test_a_growing_list_repeats_nothing_and_keeps_the_focus(tmp_path, visit):
    def boxes(*span):
        return [f"Box {n} is here." for n in reversed(range(*span))]

    def add(*span):
        writer.add(seen(n, f"Box {n} is here.") for n in range(*span))

    with writing(tmp_path / "m.db") as writer:
        add(70)
        with served(tmp_path / "m.db") as console:
            page = visit(console, "timeline")
            rows, more = page.locator(".row .words"), page.get_by_role("button", name="Show more")
            expect(rows).to_have_text(boxes(40, 70))
            drawn(page)
            add(70, 75)
            more.click()
            expect(rows.last).to_have_text("Box 10 is here.")
            assert len(set(texts := rows.all_text_contents())) == len(texts)

            reading = page.locator(".row").last.element_handle()
            reading.focus()
            add(75, 80)
            poll(page, 60_000)
            expect(rows).to_have_text(boxes(10, 80))
            assert reading.evaluate("row => row === document.activeElement")
            more.click()
            expect(rows).to_have_text(boxes(80))
            expect(more).to_be_hidden()
