"""A service call with a deadline and a retry, since any can be lost. This needs no ROS.

Unlike an action's client, a service's may be called beside the spinning thread, on Humble too.
"""

import enum
import time
from collections.abc import Callable, Sequence
from typing import Any


class Failure(enum.Enum):
    """Why a call ended with no response."""

    NOT_FOUND = enum.auto()
    GONE = enum.auto()
    NO_REPLY = enum.auto()


class Call:
    """A request that is safe to repeat. Poll `step` on any thread, or block in `complete`."""

    def __init__(
        self,
        client: Any,
        request: Any,
        wait: float | Callable[[float], bool],
        *,
        tries: float = 1,
        find: float = 0,
        clock: Callable[[], float] = time.monotonic,
    ) -> None:
        """`wait` is the seconds until a try counts as lost, or tells so from when it was sent.

        `find` is the seconds for which the service may be out of reach.
        """
        self.response: Any = None
        self.failure: Failure | None = None
        self.first_sent: float | None = None
        self._client, self._request, self._clock = client, request, clock
        self._is_lost = wait if callable(wait) else lambda sent: clock() - sent > wait
        self._tries, self._find, self._in_reach = tries, find, time.monotonic()
        self._open: list[Any] = []  # A late response to an earlier try is as good as any.
        self._sent: float | None = None  # Of the try that is being waited for.

    def step(self) -> bool:
        """Take in the response, or send if it is time to. True once it has ended. Never waits."""
        if self.response is None and not self.failure:
            self._advance()
        if ended := self.response is not None or bool(self.failure):
            self.close()
        return ended

    def _advance(self) -> None:
        if replied := [future for future in self._open if future.done()]:
            self.response = replied[0].result()
        elif not self._client.service_is_ready():
            self._sent = None  # It may be restarting, and then knows nothing of that try.
            if time.monotonic() - self._in_reach >= self._find:
                self.failure = Failure.GONE if self._open else Failure.NOT_FOUND
        else:
            self._in_reach = time.monotonic()
            if self._sent is None or self._is_lost(self._sent):
                self._send()

    def _send(self) -> None:
        if len(self._open) >= self._tries:
            self.failure = Failure.NO_REPLY
            return
        self._open.append(self._client.call_async(self._request))
        self._sent = self._clock()
        self.first_sent = self.first_sent or self._sent

    def close(self) -> None:
        """Give up the tries that are still open."""
        while self._open:
            self._client.remove_pending_request(self._open.pop())


def complete(calls: Sequence[Call], stop: Callable[[], bool] = lambda: False) -> None:
    """Block until every call has ended, or `stop` says so. Another thread must spin the node."""
    began = time.monotonic()
    try:
        while not stop() and sum(call.step() for call in calls) < len(calls):
            time.sleep(min(0.002 + (time.monotonic() - began) / 20, 0.05))
    finally:
        for call in calls:
            call.close()
