"""Kept answers: their addresses, conversations and the history."""

import re

from support.browser import answered, expect, poll, tab
from support.console_site import make_site, served

from egomas_ros.console.guard import TOKEN_VARIABLE

LADDER, FOX = "Who saw a red ladder?", "Who saw a fox?"


def test_an_address_shows_a_colleague_the_same_answer(memory, visit, monkeypatch):
    monkeypatch.setenv(TOKEN_VARIABLE, token := "a-token-for-these-tests")
    with served(memory) as console:
        page = visit(console, extra_http_headers={"Authorization": f"Bearer {token}"})
        answered(page, LADDER)
        first = page.locator(".sentence").text_content()
        answered(page, FOX)
        told = [page.locator(part).all_text_contents() for part in (".sentence", ".card")]

        colleague = visit(console, page.url.partition("#")[2])
        colleague.get_by_label("token").fill(token)
        colleague.keyboard.press("Enter")
        page.reload()
        for one in (colleague, page):
            expect(one.locator(".asked")).to_have_text(FOX)
            expect(one.locator(".sentence")).to_have_text(told[0])
            expect(one.locator(".card")).to_have_text(told[1])
            expect(one.locator(".thread li")).to_have_text([LADDER + first])
            expect(one.locator("#timeline .pin")).to_have_count(1)
        page.go_back()
        expect(page.locator(".sentence")).to_have_text(first)
        expect(page.get_by_label("Question")).to_have_value(LADDER)
        expect(page.locator("#timeline .pin")).to_have_count(2)
        page.go_forward()
        expect(page.locator(".asked")).to_have_text(FOX)

        answered(page, "What did I ask?")
        expect(page.locator(".understood")).to_have_text(f"Understood as: {LADDER} {FOX}")
        page.get_by_role("button", name="New conversation").click()
        expect(page.get_by_label("Question")).to_be_focused()
        answered(page, "What did I ask?")
        expect(page.locator(".understood, .thread")).to_have_count(0)
        page.goto(f"{console.url}/#ask?answer=nonsense")
        expect(page.locator(".answer")).to_contain_text("No answer 'nonsense' is kept")


def test_the_history_lists_each_door_and_what_went_unanswered(tmp_path, visit):
    with served(make_site(tmp_path / "m.db")) as console:
        for _ in range(31):
            console.ask("What did I ask?")
        page = visit(console)
        answered(page, LADDER)
        tab(page, "History")
        rows = page.locator(".history li")
        expect(rows.first).to_contain_text(re.compile(r"ladder\?.*Ada.*ConsoleAnswered"))
        expect(rows.last).to_contain_text("JSON APINot understood")
        page.get_by_role("button", name="Show older").click()
        expect(rows).to_have_count(32)
        console.ask(FOX)
        poll(page)
        expect(rows).to_have_count(33)
        expect(page.get_by_role("button", name="Show older")).to_be_hidden()
        page.get_by_label("unanswered").check()
        page.reload()
        expect(rows.first).to_contain_text("What did I ask?")
        page.get_by_label("unanswered").uncheck()
        page.get_by_role("link", name=FOX).click()
        expect(page.locator(".card")).to_contain_text("A fox crosses the road.")
        page.go_back()
        expect(rows.first).to_be_visible()


def test_with_the_log_off_answers_last_as_long_as_the_page(memory, visit):
    with served(memory, answering={"log": False}) as console:
        page = visit(console)
        for question in (LADDER, FOX):
            answered(page, question)
        expect(page.locator(".actions")).to_contain_text("the log of questions is turned off")
        expect(page.locator(".thread")).to_contain_text("Ada and Bo")
        page.go_back()
        expect(page.locator(".asked")).to_have_text(LADDER)
        page.reload()
        expect(page.locator(".answer")).to_contain_text("This answer was not kept")
        tab(page, "History")
        expect(page.locator("#history-note")).to_contain_text("turned off")
