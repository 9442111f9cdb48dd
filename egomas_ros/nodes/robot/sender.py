"""Hands a robot's outbox to the memory, one batch at a time, and carries out its tombstones."""

import logging
import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from egomas_ros.errors import UnavailableError
from egomas_ros.messages import observation_message, read_time
from egomas_ros.nodes.common.calls import Call
from egomas_ros.nodes.common.names import interface, make
from egomas_ros.perception.outbox import Batch, Outbox
from egomas_ros.records import MAX_BATCH, Scope

logger = logging.getLogger(__name__)

_FIRST_DEADLINE, _LONGEST_DEADLINE = 3.0, 15.0
_PAUSE = 1.0
_POLL = 5.0  # Seconds between calls with nothing to send, which fetch the tombstones.


def _scope(stone: Any) -> Scope:
    lists = map(tuple, (stone.agents, stone.places, stone.kinds))
    return Scope(read_time(stone.since), read_time(stone.until), *lists)


class Sender:
    """A call can be lost at any point, so each has a deadline, and the memory takes repeats."""

    def __init__(
        self,
        node: Node,
        service: str,
        outbox: Outbox,
        *,
        agent: str = "",
        forget_frames: Callable[[Scope], object] = lambda _: None,
    ) -> None:
        """`forget_frames` removes the robot's frames of a span, and of its places if it has any."""
        self.sent = self.rejected = 0
        self.problem = ""
        self._outbox, self._agent, self._forget_frames = outbox, agent, forget_frames
        self._client: Any = node.create_client(
            interface("egomas_ros/srv/StoreObservations"), service
        )
        self._call: Call | None = None
        self._batch: Batch = {}
        self._limit, self._patience = MAX_BATCH, _FIRST_DEADLINE
        self._resume = self._poll_at = 0.0

    @property
    def connected(self) -> bool:
        """Whether a memory node has been discovered."""
        return bool(self._client.service_is_ready())

    def step(self) -> None:
        """Take in the reply or give up on it, and send what is next. Never waits."""
        now = time.monotonic()
        try:
            if self._call and self._call.step():
                response, self._call = self._call.response, None
                if response is None:
                    self._give_up()
                else:
                    self._settle(response)
            wanted = self._outbox.backlog or now >= self._poll_at
            if self._call is None and wanted and now >= self._resume and self.connected:
                self._send()
        except (UnavailableError, OSError) as error:
            self._resume = now + _PAUSE
            self._note(str(error))

    def _give_up(self) -> None:
        # A smaller batch gets through a lossy link sooner.
        self._limit = max(min(len(self._batch), self._limit) // 2, 1)
        self._patience = min(self._patience * 1.5, _LONGEST_DEADLINE)
        self._note("the memory does not reply")

    def _send(self) -> None:
        self._batch = self._outbox.batch(self._limit)
        request = self._client.srv_type.Request(
            observations=[observation_message(make, sent) for sent in self._batch.values()],
            agent=self._agent,
            last_tombstone=self._outbox.last_tombstone,
        )
        self._call = Call(self._client, request, self._patience)
        self._call.step()

    def _settle(self, response: Any) -> None:
        if not response.committed:
            raise UnavailableError(f"the memory cannot store: {response.message}")
        try:
            # Before the batch goes, because it says when the robot was in a forgotten place.
            if response.tombstones:
                self._forget(response.tombstones)
        finally:  # Unconfirmed, they come again; storing need not wait for that.
            self._acknowledge(response)
        # The next call confirms the tombstones, and fetches more.
        self._poll_at = time.monotonic() + (0 if response.tombstones else _POLL)
        self.problem = ""

    def _acknowledge(self, response: Any) -> None:
        rejected = {rejection.id: rejection.reason for rejection in response.rejected}
        self._outbox.acknowledge(self._batch, rejected)
        if response.turned_away:
            self._outbox.clear_log()
        if rejected:
            reason = next(iter(rejected.values()))
            logger.warning("%d set aside in %s: %s", len(rejected), self._outbox.path, reason)
        self.sent += len(self._batch) - len(rejected) - response.turned_away
        self.rejected += len(rejected)
        self._limit, self._patience = min(self._limit * 2, MAX_BATCH), _FIRST_DEADLINE

    def _forget(self, stones: Any) -> None:
        scopes = [_scope(stone) for stone in stones]
        scopes += self._outbox.visits(scopes)
        for scope in scopes:
            if not scope.agents or self._agent in scope.agents:
                self._forget_frames(scope)
        self._outbox.forget(scopes, stones[-1].id)

    def _note(self, problem: str) -> None:
        if problem != self.problem:
            logger.warning("%s; the observations wait in %s", problem, self._outbox.path)
        self.problem = problem
