"""Asking through the action from threads beside the one that spins."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.fake_server import FakeServer
from support.ros_team import wait_for

from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Observation, Request

pytestmark = pytest.mark.ros


class Dawdling:
    """Stands before rclpy's C client, and gives each reply time to come before it is expected."""

    def __init__(self, client):
        self._client, self.senders = client, {}

    def __getattr__(self, name):
        method = getattr(self._client, name)

        def send(request):
            self.senders.setdefault(name, set()).add(threading.current_thread())
            number = method(request)
            time.sleep(0.3)
            return number

        return send if name.startswith("send_") else method

    def __enter__(self):
        return self._client.__enter__()

    def __exit__(self, *error):
        return self._client.__exit__(*error)


def test_the_actions_calls_are_made_by_the_spinning_thread(make_team):
    release, cancelled = threading.Event(), threading.Event()

    def reply(request):
        if "slowly" in request.prompt:
            release.wait(120)
        return {"answer": "A mug.", "evidence": [1]}

    with FakeServer(reply) as server, ThreadPoolExecutor() as pool:
        team = make_team(models={"generate": {"name": "fake", "url": server.url}})
        with MemoryWriter(team.settings.memory_file, team.settings, holder="a test") as writer:
            writer.add([Observation("ada", 10**18, 10**18, "A red mug stands on the table.")])
            writer.sync_index()
        team.start("qa")
        link, spinning = team.client.link, set()
        link._action._client_handle = client = Dawdling(link._action._client_handle)
        try:
            quick = Request(question="Which mug is there?", method="bm25")
            found = link.ask(quick, on_stage=lambda _: spinning.add(threading.current_thread()))
            assert found.status == "answered"

            slow = Request(question="Which mug moved slowly?", method="bm25", time_limit=100.0)
            waiting = pool.submit(link.ask, slow, cancelled=cancelled)
            wait_for(lambda: any("slowly" in request.prompt for request in server.requests))
            cancelled.set()
            assert "cancelled" in waiting.result(30).answer
            wait_for(lambda: spinning and "send_cancel_request" in client.senders)
        finally:
            cancelled.set()
            release.set()
    calls = [f"send_{kind}_request" for kind in ("goal", "result", "cancel")]
    assert client.senders == dict.fromkeys(calls, spinning)


def test_cancelling_ends_the_wait_for_a_team(make_team):
    link, cancelled = make_team().client.link, threading.Event()
    threading.Timer(0.3, cancelled.set).start()
    began = time.monotonic()
    reply = link.ask(Request(question="Who saw a mug?"), cancelled=cancelled)
    assert reply.status == "timed_out" and "cancelled" in reply.answer
    assert time.monotonic() - began < 10


def test_a_call_that_fails_raises_in_its_caller_and_the_spinning_goes_on(make_team):
    team = make_team()
    for _ in range(2):
        with pytest.raises(ZeroDivisionError):
            team.reply_to(lambda: 1 / 0, 10)
