"""What the page says of a running team, and of one that is down."""

import re
import time

from support.browser import drawn, expect, poll, tab
from support.console_site import served
from support.memories import at, seen, writing

from egomas_ros.records import Heartbeat


def beat(agent, seconds, state="recording", run="run"):
    return Heartbeat(agent, run, at(seconds), state, complete_until=at(seconds))


def test_it_says_live_and_no_problems_only_while_that_is_so(tmp_path, visit, monkeypatch):
    monkeypatch.setattr("egomas_ros.console.health.LIVE_FOR", 300)
    with writing(tmp_path / "m.db") as writer:
        writer.add([seen(0, agent="Ada")])
        writer.hear([beat("Ada", 0), beat("Bo", 0)])
        with served(tmp_path / "m.db", clock=time.time_ns) as console:
            page = visit(console, "team")
            source, view = page.locator("#source"), page.locator("#team-view")
            expect(source).to_contain_text("Live")
            expect(view).to_contain_text("2 of 2No problems")
            writer.hear([beat("Bo", 1, "ended")])
            poll(page)
            expect(view).to_contain_text("1 of 21 stopped")
            expect(page.locator("nav a", has_text="Team")).to_have_text("Team1")

            page.route("**/api/team*", lambda _: None, times=1)  # As when the base loses power.
            poll(page)
            page.clock.fast_forward(8000)
            expect(source).to_contain_text("Not connected")
            expect(view).not_to_contain_text(re.compile("Recording|No problems"))
            poll(page)
            expect(source).to_contain_text("Live")

            writer.close()
            poll(page)
            expect(source).to_contain_text("Base down")
            expect(page.locator("#notice")).to_contain_text("The memory node is not running")
            expect(view).not_to_contain_text(re.compile("Recording|No problems"))
    poll(page)
    expect(page.locator("#notice")).to_contain_text("cannot be reached")


def test_the_minute_view_shows_outages(tmp_path, visit):
    with writing(tmp_path / "m.db") as writer:
        writer.add([seen(0, agent="Ada"), seen(590, agent="Cy")])
        writer.hear([beat("Ada", 0), beat("Bo", 550), beat("Bo", 580, run="next"), beat("Cy", 600)])
        writer.hear([beat("Bo", 600, run="next")])
    with served(tmp_path / "m.db", clock=lambda: at(600)) as console:
        page = visit(console, "team")
        tab(page, "Timeline")
        drawn(page)
        page.get_by_role("button", name="Minute", exact=True).click()
        expect(page.locator("#span")).to_contain_text("12:09:01 – 12:10:01")
        reasons = [
            re.compile("Bo.*12:09:10 – 12:09:40It was not running"),
            re.compile("Ada.*heard from"),
        ]
        expect(page.locator("#gaps li")).to_have_text(reasons)
        expect(page.locator("#timeline .gap")).to_have_count(2)
