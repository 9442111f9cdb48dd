"""What is forgotten, expires or is corrected leaves every open view."""

import pytest
from support.browser import answered, drawn, expect, poll, tab
from support.console_site import HOUR, make_site, served
from support.memories import at, merge, writing

from egomas_ros.memory.corrections import changes
from egomas_ros.memory.removal import forget
from egomas_ros.memory.removal.retention import expire
from egomas_ros.records import Scope
from egomas_ros.settings.memory import MemorySettings

LADDER = "leans on the wall"


@pytest.fixture
def writer(tmp_path):
    with writing(make_site(tmp_path / "m.db"), time_zone="Europe/Paris") as opened:
        yield opened


def remove(writer, since, until):
    forget.remove(writer, Scope(at(since), at(until)), at(9 * HOUR))
    forget.scrub(writer)
    merge(writer)


def is_gone(page, text):
    """Hidden views, tooltips and a closed dialog count too."""
    expect(page.locator("body")).not_to_contain_text(text)


@pytest.mark.parametrize("log", [True, False])
def test_a_forget_reaches_the_answer_its_pins_and_an_open_card(writer, visit, log):
    with served(writer.memory.path, answering={"log": log}) as console:
        page = visit(console, "recap")
        expect(page.locator(".sheet")).to_contain_text(LADDER)
        tab(page, "Timeline")
        expect(page.locator("#records")).to_contain_text(LADDER)
        tab(page, "Ask")
        answered(page, "Where is the red ladder?")
        page.locator("#timeline .pin").first.hover()
        page.locator(".card").first.click()
        expect(page.locator("dialog")).to_contain_text(LADDER)
        remove(writer, 305, 345)
        poll(page)
        expect(page.locator("dialog")).to_contain_text("no longer in the memory")
        expect(page.locator(".answer")).to_contain_text("Withdrawn")
        expect(page.locator(".pin, .card")).to_have_count(0)
        is_gone(page, "red ladder")
        expect(page.get_by_label("Question")).to_have_value("")


def test_a_recap_is_read_again_before_it_is_saved(writer, visit, tmp_path):
    with served(writer.memory.path) as console:
        page = visit(console, "recap")
        page.locator(".sheet li", has_text="forklift").click()
        expect(page.locator("dialog")).to_contain_text("forklift")
        remove(writer, 3 * HOUR, 4 * HOUR)
        poll(page)
        is_gone(page, "forklift")
        page.keyboard.press("Escape")

        page.route("**/api/team*", lambda _: None)  # The page has not heard of the next one.
        remove(writer, 305, 345)
        expect(page.locator(".sheet")).to_contain_text(LADDER)
        with page.expect_download() as saving:
            page.get_by_role("button", name="Save").click()
        saved = saving.value.path().read_text()
        assert "A sign reads" in saved and LADDER not in saved


def test_views_follow_corrections_and_retention(writer, visit):
    with served(writer.memory.path) as console:
        page = visit(console)
        answered(page, "Who saw a red ladder?")
        changes.correct(writer, changes.Order("a/1", "rewritten", "A red broom stands there."))
        changes.correct(writer, changes.Order("b1", "wrong"))
        poll(page)
        expect(page.locator(".card", has_text="Ada")).to_contain_text("A red broom stands there.")
        expect(page.locator(".card", has_text="Bo")).to_contain_text("marked wrong since")
        changes.correct(writer, changes.Order("b1", "undone"))
        poll(page)
        expect(page.locator(".card", has_text="Bo")).not_to_contain_text("marked wrong")
        page.get_by_role("button", name="Ask again").click()
        expect(page.locator(".card")).to_have_count(1)

        answered(page, "Who saw a fox?")
        tab(page, "Timeline")
        expect(page.locator("#records")).to_contain_text("A fox crosses")
        drawn(page)
        expire(writer, MemorySettings(keep_days=1), at(12 * HOUR))
        poll(page)
        is_gone(page, "fox")
        expect(page.locator(".pin")).to_have_count(0)
