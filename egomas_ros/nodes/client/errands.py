"""Has a node's spinning thread make calls for other threads. Importing this needs no ROS."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from typing import Any


class Errands:
    """For an action client's calls, on a single-threaded executor. Make it before the node spins.

    Before Kilted, an action client sends a request and only then notes that it expects a reply.
    A thread that spins in between throws the reply away.
    """

    def __init__(self, node: Any) -> None:
        self._waiting: deque[tuple[Callable[[], Any], Future[Any]]] = deque()
        self._bell = node.create_guard_condition(self._run)

    def send(self, call: Callable[[], Any]) -> Future[Any]:
        """Have `call` made, which gives an rclpy future. Give a future of that one's result."""
        reply: Future[Any] = Future()
        self._waiting.append((call, reply))
        self._bell.trigger()
        return reply

    def _run(self) -> None:
        while self._waiting:
            _make(*self._waiting.popleft())


def _make(call: Callable[[], Any], reply: Future[Any]) -> None:
    if not reply.set_running_or_notify_cancel():
        return
    try:
        call().add_done_callback(lambda done: reply.set_result(done.result()))
    except Exception as error:  # It is the caller's, and must not end the spinning.
        reply.set_exception(error)
