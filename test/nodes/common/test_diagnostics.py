"""Reading the nodes' diagnostics, those of the first release too."""

import time
from types import SimpleNamespace

import pytest

from egomas_ros.nodes.client.asking import is_lost
from egomas_ros.nodes.common.diagnostics import (
    ERROR,
    Activity,
    Health,
    NodeReport,
    read_reports,
    status_message,
)


def make(typename, **fields):
    return SimpleNamespace(**fields)


def released(name, **values):
    pairs = [SimpleNamespace(key=key, value=str(value)) for key, value in values.items()]
    return SimpleNamespace(name=name, level=b"\x01", message="said", values=pairs)


def test_a_node_of_any_name_tells_its_role():
    status = status_message(make, "/b/brain", "qa", Health(ERROR, "no model", {"waiting": 2}), 1.5)
    [report] = read_reports(SimpleNamespace(status=[status]))
    assert status.name == "egomas: /b/brain"
    assert (report.role, report.namespace, report.level) == ("qa", "/b", ERROR)
    assert (report.number("waiting"), report.number("role")) == (2, None)


def test_the_first_release_is_understood_and_strangers_are_left_out():
    statuses = [
        released("egomas: /memory", open_windows=0),
        released("egomas: /qa", answering=0),
        released("egomas: /ada/captioner", backlog=3),
        released("lidar: /memory", open_windows=0),
    ]
    found = [(r.role, r.namespace) for r in read_reports(SimpleNamespace(status=statuses))]
    assert found == [("memory", "/"), ("qa", "/"), ("captioner", "/ada")]


@pytest.mark.parametrize(
    ("values", "ago", "lost"),
    [
        ({"time_limit": "600"}, {"busy": 0}, False),
        ({"time_limit": "60"}, {"busy": 0}, True),
        ({"time_limit": "60"}, {"busy": 0, "loading": 30}, False),
        ({"time_limit": "600"}, {"busy": 30}, True),
        ({}, {"busy": 0}, False),  # The first release.
        ({}, {"busy": 30}, True),
        ({}, {"busy": 0, "resumed": 200}, True),  # It may have restarted.
    ],
)
def test_when_a_call_of_five_minutes_ago_is_lost(values, ago, lost):
    now = time.monotonic()
    times = {key: now - seconds for key, seconds in ago.items()}
    qa = Activity(NodeReport("/qa", "qa", values=values), heard=now, **times)
    assert is_lost(now - 300, qa, given=0, default=1) == lost


def test_a_node_that_was_never_heard_gets_the_clients_own_default():
    sent = time.monotonic() - 300
    assert [is_lost(sent, Activity(), 0, default) for default in (60, 600)] == [True, False]
