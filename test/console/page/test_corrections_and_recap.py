"""Correcting a card, and the recap that is handed over, in a browser."""

import json
from pathlib import Path

import pytest
from support.browser import answered, expect, tab
from support.console_site import MARKUP, NO_MODELS, served
from support.memories import merge, seen, writing

from egomas_ros.alerts.checking import catch_up
from egomas_ros.api import open_memory
from egomas_ros.settings.team import load_team

HOUR = 3600


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A night with a watch that goes by a nickname. It is 08:00 on the morning after."""
    folder = tmp_path_factory.mktemp("home")
    with writing(folder / "m.db") as writer:
        writer.add([seen(0, "A hoist stands by the bed.", place="shed")])
    (team := folder / "team.yaml").write_text(
        json.dumps({"models": NO_MODELS | {"plan": None}, "vocabulary": {"Big Bertha": "hoist"}})
    )
    with open_memory(folder / "m.db", team=team) as client:
        client.add_watch("Tell me if Big Bertha is broken")
    with writing(folder / "m.db") as writer:
        pain = {"place": "room 3", "kind": "speech", "speaker": "Edna"}
        writer.add(
            [
                seen(11 * HOUR, "I have chest pain.", **pain),
                seen(12 * HOUR, "Did the round. The hoist is broken.", place="hall"),
                seen(20 * HOUR, "A zebra stands by the door.", place="hall"),
            ]
        )
        merge(writer)
        catch_up(writer, load_team(team))
    with served(folder / "m.db") as console:
        yield console


def test_a_card_is_rewritten_marked_wrong_and_put_back(visit, home):
    page = visit(home)
    answered(page, "Where is the zebra?")
    page.locator(".card").first.click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("button", name="Rewrite").click()
    dialog.get_by_label("What it should say").fill(" ")
    dialog.get_by_role("button", name="Save correction").click()
    expect(dialog.get_by_role("alert")).to_contain_text("The new text is empty")
    dialog.get_by_label("What it should say").fill(MARKUP)
    dialog.get_by_role("button", name="Save correction").click()
    expect(dialog.locator(".words")).to_have_text(MARKUP)
    expect(dialog.locator(".original")).to_contain_text("It said: A zebra stands")
    expect(page.locator(".card .original")).to_contain_text("A zebra stands")
    dialog.get_by_role("button", name="Mark wrong").click()
    expect(dialog.locator(".original")).to_contain_text("Marked wrong")
    dialog.get_by_role("button", name="Close").click()

    tab(page, "Corrections")
    page.locator("#corrections").get_by_text("A zebra stands").click()
    dialog.get_by_role("button", name="Undo correction").click()
    expect(page.locator("#corrections")).to_contain_text("None.")
    assert home.ask("Where is the zebra?").json["value"] == "hall"


def test_the_nights_recap_as_it_is_saved_and_as_it_is_asked_for(visit, home):
    page = visit(home, "recap")
    expect(page.locator("#recap-day")).to_have_value("2026-03-11")
    page.locator("#recap-from").fill("22:00")
    expect(page.locator("#recap-day")).to_have_value("2026-03-10")
    page.get_by_role("button", name="Night shift").click()
    headings = ["Alerts", "What stood out", "Places that nobody visited"]
    expect(page.locator("#recap-sheet h2")).to_have_text(headings)
    when, told = (page.locator(f".grave {part}").first for part in ("time", ".told"))
    assert when.evaluate("time => time.scrollWidth <= time.clientWidth")  # It runs into nothing.
    expect(told.locator("strong")).to_have_text("The hoist is broken.")
    with page.expect_download() as download:
        page.get_by_role("button", name="Save").click()
    saved = Path(download.value.path()).read_text()
    for told in ("Big Bertha is broken", "<b>Edna</b> said “I have chest pain.”", "shed, yard"):
        assert told in saved

    reply = home.ask("Summarise the night shift").json
    assert reply["answer"].startswith("Alert (“Tell me if Big Bertha is broken”): 2026-03-11 00:00")
    wrong = json.dumps({"id": reply["evidence"][0]["id"], "wrong": True})
    home.send("POST", "/api/corrections", wrong, Content_Type="application/json")
    assert "broken" not in home.ask("Summarise the night shift").json["answer"]
