"""Hands a robot's outbox to the memory, one batch at a time, and carries out its tombstones."""

import logging
import time
from collections.abc import Callable
from typing import Any

from rclpy.node import Node

from egomas_ros.errors import UnavailableError
from egomas_ros.losses import CLOCK, LOSSES, RESTORED, TIME_ZONE, Loss, write_losses
from egomas_ros.messages import key_values, observation_message, read_time
from egomas_ros.nodes.common.calls import Call
from egomas_ros.nodes.common.names import interface, make
from egomas_ros.nodes.common.node import Every
from egomas_ros.perception.outbox import Batch
from egomas_ros.perception.recorder import Recorder
from egomas_ros.records import MAX_BATCH, Scope
from egomas_ros.watches import read_look_for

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
        recorder: Recorder,
        *,
        agent: str,
        forget_frames: Callable[[Scope], object],
        on_zone: Callable[[str], object],
    ) -> None:
        """`forget_frames` removes the robot's frames of a span, and of its places if it has any.

        `on_zone` is given the memory's time zone, which is empty from a base that does not say.
        """
        self.sent = self.rejected = 0
        self.on_look_for: Callable[[tuple[str, ...]], object] = lambda names: None
        self._recorder, self._backlog, self._outbox = recorder, recorder.backlog, recorder.outbox
        self._agent, self._forget_frames, self._on_zone = agent, forget_frames, on_zone
        self._client: Any = node.create_client(
            interface("egomas_ros/srv/StoreObservations"), service
        )
        self._call: Call | None = None
        self._batch: Batch = {}
        self._losses: list[Loss] = []
        self._limit, self._patience = MAX_BATCH, _FIRST_DEADLINE
        self._resume = self._poll_at = 0.0
        self._problem = self._unforgotten = ""
        self._forgetting: tuple[str, list[Scope]] = "", []  # Up to which tombstone, and what.
        self._retry, self._tend = Every(_POLL), Every(2.0)

    @property
    def problem(self) -> str:
        """Why it cannot deliver, or cannot forget."""
        return self._problem or self._unforgotten

    @property
    def is_done(self) -> bool:
        """Whether the memory has been told everything."""
        return not (self._backlog or self._outbox.losses.untold)

    def ask_again(self) -> None:
        """Call at once, and take no reply to an earlier call."""
        if self._call:
            self._call.close()
        self._call, self._poll_at = None, 0.0

    @property
    def connected(self) -> bool:
        """Whether a memory node has been discovered."""
        return bool(self._client.service_is_ready())

    def step(self) -> None:
        """Take in the reply or give up on it, and send what is next. Never waits."""
        now = time.monotonic()
        try:
            if self._tend.due():
                self._outbox.tend()
            if self._call and self._call.step():
                response, self._call = self._call.response, None
                if response is None:
                    self._give_up()
                else:
                    self._settle(response)
            wanted = not self.is_done or now >= self._poll_at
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
        self._batch = self._backlog.batch(self._limit)
        self._losses = list(self._outbox.losses.untold)
        extra = {LOSSES: write_losses(self._losses)} if self._losses else {}
        request = self._client.srv_type.Request(
            observations=[observation_message(make, sent) for sent in self._batch.values()],
            agent=self._agent,
            last_tombstone=self._outbox.last_tombstone,
            extra=key_values(make, extra | {CLOCK: str(self._recorder.latest_stamp())}),
        )
        self._call = Call(self._client, request, self._patience)
        self._call.step()

    def _settle(self, response: Any) -> None:
        extra = {pair.key: pair.value for pair in response.extra}
        self._outbox.losses.hear_of_restore(extra.get(RESTORED, ""))
        if (zone := extra.get(TIME_ZONE, "")) or response.committed:
            self._on_zone(zone)
        self.on_look_for(read_look_for(extra))
        if not response.committed:
            raise UnavailableError(f"the memory cannot store: {response.message}")
        self._outbox.losses.told(self._losses, self._recorder.latest_stamp())
        # Before the batch goes, because it says when the robot was in a forgotten place.
        is_new = bool(response.tombstones) and self._withhold(response.tombstones)
        self._acknowledge(response)
        pause = _POLL
        if not response.tombstones:
            self._forgetting, self._unforgotten = ("", []), ""
        elif self._retry.due() or is_new:
            # The next call confirms the tombstones, and fetches more.
            pause = 0 if self._forget() else _PAUSE
        else:
            pause = _PAUSE
        self._poll_at, self._problem = time.monotonic() + pause, ""
        if response.turned_away:
            self._outbox.clear_log()

    def _acknowledge(self, response: Any) -> None:
        rejected = {rejection.id: rejection.reason for rejection in response.rejected}
        starts = (sent.start for sent in self._batch.values())
        self._outbox.losses.delivered(starts, self._recorder.latest_stamp())  # First, for a kill.
        self._backlog.acknowledge(self._batch, rejected)
        if rejected:
            reason = next(iter(rejected.values()))
            logger.warning("%d set aside in %s: %s", len(rejected), self._outbox.path, reason)
        self.sent += len(self._batch) - len(rejected) - response.turned_away
        self.rejected += len(rejected)
        self._limit, self._patience = min(self._limit * 2, MAX_BATCH), _FIRST_DEADLINE

    def _withhold(self, stones: Any) -> bool:
        """Do the part of forgetting that needs no disk. False if that is done already."""
        last, unfinished = self._forgetting
        if stones[-1].id == last:
            return False
        scopes = [_scope(stone) for stone in stones]
        scopes += self._backlog.visits(scopes)
        for scope in scopes:
            if not scope.agents or self._agent in scope.agents:
                self._recorder.forget(scope)
            self._backlog.forget(scope)
        self._outbox.withhold(scopes)
        self._forgetting = stones[-1].id, list(dict.fromkeys([*unfinished, *scopes]))
        return True

    def _forget(self) -> bool:
        """Clear the files. Until that works the tombstones come again, and delivery goes on."""
        (last, scopes), failures = self._forgetting, []
        try:
            for scope in scopes:
                if not scope.agents or self._agent in scope.agents:
                    self._forget_frames(scope)
        except (UnavailableError, OSError) as error:
            failures.append(error)
        try:
            if not (self._outbox.problem and self._outbox.backlog):
                self._outbox.forget(scopes, self._outbox.last_tombstone if failures else last)
        except (UnavailableError, OSError) as error:
            failures.append(error)
        problem = f"it cannot forget yet: {failures[0]}" if failures else ""
        if problem not in ("", self._unforgotten):
            logger.warning("%s", problem)
        self._unforgotten = problem
        if is_done := self._outbox.last_tombstone == last:
            self._forgetting = "", []
        return is_done

    def _note(self, problem: str) -> None:
        if problem != self._problem:
            logger.warning("%s; the observations wait in %s", problem, self._outbox.path)
        self._problem = problem
