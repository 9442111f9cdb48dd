"""Watches and their alerts."""

import time

from support.browser import PHONE, answered, expect, poll, tab
from support.console_site import MARKUP, jpeg, make_site, served
from support.memories import seen, writing

from egomas_ros.alerts.changes import follow_up
from egomas_ros.memory.removal import forget
from egomas_ros.records import Scope

WATCH = "Tell me if there is a ladder"


def test_a_watch_is_offered_tried_and_set_and_its_alert_acknowledged(tmp_path, visit):
    memory = make_site(tmp_path / "m.db")
    with served(memory) as console:
        page = visit(console, **PHONE)
        answered(page, WATCH)
        page.get_by_role("link", name="set it as a watch").click()
        expect(page.locator("#trial")).to_contain_text("would have raised 1 alert.")
        assert page.url.endswith("#alerts")
        expect(page.locator("#no-alarm")).to_contain_text("no safety alarm")
        page.get_by_text("Only in some places").click()
        page.locator("#watch-places").get_by_label("yard").check()
        poll(page)
        page.locator("#watch-hours").fill("soon")
        page.get_by_role("button", name="Set the watch").click()
        expect(page.locator("#trial .problem")).to_contain_text("soon")
        page.locator("#watch-hours").fill("")
        page.get_by_role("button", name="Set the watch").click()
        expect(page.locator("#watches li")).to_contain_text("yard")

        tab(page, "History")
        text = f"A ladder stands by a sign that reads {MARKUP}"
        with writing(memory, time_zone=None) as writer:
            writer.add([seen(9e4, text, "Bo", place="yard", thumbnail=jpeg(64))])
            follow_up(writer, console.site.resources.team)
        poll(page)
        expect(page).to_have_title("(1) egomas console")
        page.route("**/api/alerts*", lambda route: route.abort())
        with page.expect_event("requestfailed"):
            poll(page)
        tab(page, "Alerts")
        expect(page.locator("#alerts-note")).to_contain_text("cannot be reached")
        expect(page.locator("nav [href='#alerts'] .alarm")).to_have_text("1")
        page.unroute("**/api/alerts*")
        poll(page)
        expect(page.locator("#alerts .words")).to_contain_text("A ladder stands by")
        expect(page.locator("#alerts img")).to_have_count(1)
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth && !window.ran")
        page.get_by_role("button", name="Acknowledge").click()
        expect(page.locator("#alerts .pill")).to_contain_text("Acknowledged")
        expect(page.locator("#alerts .pill")).to_be_focused()
        expect(page).to_have_title("egomas console")

        page.get_by_role("button", name="1 record").click()
        expect(page.locator("dialog .card")).to_contain_text(text)
        with writing(memory, time_zone=None) as writer:
            forget.remove(writer, Scope(agents=("Bo",)), time.time_ns())
        poll(page)
        expect(page.locator("dialog")).to_contain_text("no longer in the memory")
        expect(page.locator("body")).not_to_contain_text("stands by")
        page.go_back()
        page.on("dialog", lambda asked: asked.accept())
        page.get_by_role("button", name="Remove").click()
        expect(page.locator("#watches li")).to_have_count(0)
