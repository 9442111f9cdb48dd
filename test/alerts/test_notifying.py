"""Alerts through Apprise, to a receiver on loopback."""

import logging

import pytest
from support.memories import files_with, seen
from support.receiver import SECRET, Receiver

from egomas_ros.alerts.notifying import notify_now


@pytest.fixture
def receiver(site):
    site.watch("Tell me if there is a goat")
    with Receiver() as receiver:
        yield receiver


def test_it_is_kept_until_it_is_taken_and_the_url_stays_secret(site, receiver, caplog, tmp_path):
    caplog.set_level(logging.DEBUG, "apprise")
    site.settle(alerts={"notify": [receiver.url, f"nonsense://{SECRET}"]})
    receiver.status = 500
    site.store(seen(0, "A goat <b>eats</b> \x1b[31m :smile:", place="pen"))
    problems = notify_now(site.writer, site.team)
    assert [problem[:25] for problem in problems] == [
        "alerts.notify[0] did not ",
        "alerts.notify[1] is not a",
    ]
    receiver.status = 200
    for _ in range(2):
        notify_now(site.writer, site.team)
    (heard,) = receiver.heard
    assert heard["title"] == "Late alert: Tell me if there is a goat"
    for part in ("<b>eats</b> \ufffd[31m :smile:", "12:00:00 · pen · ada", "no safety alarm"):
        assert part in heard["message"]
    assert SECRET not in f"{problems}{caplog.text}{site.team!r}{site.team.model_dump_json()}"
    assert files_with(tmp_path, SECRET) == []


def test_more_alerts_than_the_limit_share_a_message_in_which_markup_stays_text(site, receiver):
    site.settle(alerts={"notify": f"{receiver.url}?format=html", "per_minute": 3})
    site.store(*(seen(n, "A goat <img src=x>.", place=f"pen {n}") for n in range(12)))
    assert notify_now(site.writer, site.team) == []
    (heard,) = receiver.heard
    assert "12" in heard["title"] and "more" in heard["message"]
    assert "<img" not in heard["message"]
