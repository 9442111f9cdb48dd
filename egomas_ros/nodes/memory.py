"""The memory: stores and acknowledges observations, merges them into events, and forgets."""

import logging
import threading
import time
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.losses import CLOCK, LOSSES, RESTORED, TIME_ZONE, read_losses
from egomas_ros.memory.clocks import ClockMonitor
from egomas_ros.memory.events.builders import check_builder, make_builder
from egomas_ros.memory.events.windows import WindowCloser
from egomas_ros.memory.leads import Clock
from egomas_ros.memory.maintenance import Maintenance
from egomas_ros.memory.removal.steps import FORGETS
from egomas_ros.memory.skews import REAL_TIME_SINCE, real_time_since
from egomas_ros.memory.storing import Receipt
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.messages import (
    event_message,
    key_values,
    read_heartbeat,
    read_observation,
    time_message,
)
from egomas_ros.models.loading import Models
from egomas_ros.nodes.alerts import WatchService
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.diagnostics import ERROR, OK, OPEN_WINDOWS, WARN, Health
from egomas_ros.nodes.common.node import Every, Setup, TeamNode, read_setup
from egomas_ros.nodes.common.spin import run
from egomas_ros.nodes.corrections import CorrectService
from egomas_ros.nodes.forgetting import ForgetService
from egomas_ros.records import MAX_BATCH, MAX_NAME, Event, Heartbeat, Scope, printable
from egomas_ros.text.terminal import harmless
from egomas_ros.times import LATEST

logger = logging.getLogger(__name__)

_LINGER = 0.5  # Seconds. Robots stopped by the same Ctrl-C have a last batch and heartbeat.
_PROBLEM_LASTS = 3.0
_MOST_BEATS = 10_000  # Held while they cannot be written.


def _tombstone_message(key: str, scope: Scope) -> Any:
    times = {name: time_message(ros.make, getattr(scope, name)) for name in ("since", "until")}
    lists = {name: list(getattr(scope, name)) for name in ("agents", "places", "kinds")}
    return ros.make("egomas_ros/msg/Tombstone", id=key, **times, **lists)


def _clock(agent: str, stamp: str) -> Clock | None:
    is_stamp = stamp.isdecimal() and len(stamp) < 20
    return Clock(agent, min(int(stamp), LATEST) - time.time_ns()) if is_stamp else None


class MemoryNode(TeamNode):
    """The one writer of the team's memory file."""

    role = "memory"

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        team = setup.team
        check_builder(team.memory.events, models := Models(team.models))
        holder = f"the memory node {ros.join(setup.namespace, setup.name)}"
        self._writer = MemoryWriter(
            team.memory_file, team, holder=holder, namespace=setup.namespace, index_now=False
        )
        memory = self._writer.memory
        builder = make_builder(team.memory.events, models, memory)
        self._closer, self._clocks = WindowCloser(memory.window, team.memory.grace), ClockMonitor()
        for agent in memory.agents():  # Or the first robot to be heard would close every window.
            if agent.heartbeat and agent.heartbeat.state != "ended":
                self._closer.hear(agent.heartbeat)
        self._beats: list[Heartbeat] = []
        self._arrived: dict[str, int] = {}  # When each robot's last one did.
        self._beats_due = Every(0.5)
        self._problem, self._failed_at = "", 0.0
        self._rejected = self._turned_away = 0
        self._leave_at: float | None = None
        self._simulated = bool(self.get_parameter("use_sim_time").value)
        self._real_since = real_time_since(memory, time.time_ns(), simulated=self._simulated)
        self._publishing = threading.Lock()
        self._events = self._event_publisher()
        self._forgets = memory.setting(FORGETS)
        self._maintenance = Maintenance(
            self._writer, builder, self._closer, self._publish, team.memory, self.now
        )
        self._forgetting = ForgetService(self, memory, self._maintenance, self._clocks)
        self._correcting = CorrectService(self, self._writer, self._publish_again)
        self._watching = WatchService(self, self._writer)
        heartbeat = ros.interface("egomas_ros/msg/Heartbeat")
        self.create_subscription(heartbeat, ros.HEARTBEATS, self._on_heartbeat, ros.DEEP)
        store = ros.interface("egomas_ros/srv/StoreObservations")
        self.create_service(store, ros.STORE, self._store, qos_profile=ros.DEEP)
        self.get_logger().info(harmless(f"Keeping the memory in {team.memory_file}"))
        if team.privacy.hours and not team.time_zone:
            zone = memory.setting("time_zone")
            logger.warning("Private hours are in %s, the memory's zone; set time_zone if not", zone)

    def _event_publisher(self) -> Any:
        return self.create_publisher(ros.interface("egomas_ros/msg/Event"), ros.EVENTS, ros.LATCHED)

    def _publish(self, event: Event) -> None:
        with self._publishing:
            self._events.publish(event_message(ros.make, event))

    def _drop_published_events(self) -> None:
        """After a forget, keep the topic from handing its old events to whoever subscribes next."""
        if (forgets := self._writer.memory.setting(FORGETS)) != self._forgets:
            self._forgets = forgets
            self._renew_publisher()

    def _renew_publisher(self) -> None:
        with self._publishing:
            self.destroy_publisher(self._events)
            self._events = self._event_publisher()

    def _publish_again(self, events: Sequence[Event]) -> None:
        if not events:  # No later build would take the place of those that told of the record.
            self._renew_publisher()
        for event in events:
            self._publish(event)

    def _store(self, request: Any, response: Any) -> Any:
        if len(request.observations) > MAX_BATCH:
            response.message = f"a batch holds at most {MAX_BATCH} observations"
            return response
        if self._writer.is_occupied:
            response.message = "it is making room on its disk"
            return response
        try:
            receipt = self._commit(request, response)
        except UnavailableError as error:
            response.message = self._note(error)
            return response
        finally:
            zone = self._writer.memory.setting("time_zone")
            restored = self._writer.memory.setting(RESTORED) or ""
            noted = {TIME_ZONE: zone, RESTORED: restored, **self._watching.for_robots}
            response.extra = key_values(ros.make, noted)
        response.committed, response.turned_away = True, receipt.turned_away
        self._turned_away += receipt.turned_away
        response.rejected = [
            ros.make("egomas_ros/msg/Rejection", id=observation.id, reason=reason)
            for observation, reason in receipt.rejected
        ]
        self._rejected += len(receipt.rejected)
        return response

    def _commit(self, request: Any, response: Any) -> Receipt:
        writer, noted = self._writer, {pair.key: pair.value for pair in request.extra}
        clock = _clock(request.agent, noted.get(CLOCK, ""))
        writer.check_in_place()
        writer.adopt_calendar(noted)
        if request.agent:  # First, as one with no start is dated by what was delivered before it.
            self._keep_losses(printable(request.agent)[:MAX_NAME], noted.get(LOSSES, "[]"))
        receipt = Receipt()
        if request.observations:  # A call that only fetches tombstones needs no room on the disk.
            receipt = writer.add(map(read_observation, request.observations), clock)
        if request.agent:
            stones = writer.tombstones_for(request.agent, request.last_tombstone, clock)
            response.tombstones = [_tombstone_message(*stone) for stone in stones.items()]
        return receipt

    def _keep_losses(self, agent: str, text: str) -> None:
        try:
            if losses := read_losses(text):
                self._writer.note_losses(agent, losses)
        except InputError as error:  # Its observations must not wait for that.
            logger.warning("%s: %s", agent, error)

    def _note(self, error: UnavailableError) -> str:
        if not self._write_problem():
            logger.error("%s", error)
        self._problem, self._failed_at = str(error), time.monotonic()
        return self._problem

    def _write_problem(self) -> str:
        # On a full disk small writes may succeed between the failures.
        return self._problem if time.monotonic() - self._failed_at < _PROBLEM_LASTS else ""

    def _on_heartbeat(self, message: Any) -> None:
        beat = read_heartbeat(message)
        names = (beat.agent, beat.run_id, beat.state)
        if not beat.agent.strip() or max(map(len, names)) > MAX_NAME:
            return
        # Simulated time is shared, and may run too fast to compare.
        if self._clocks.hear(beat, 0 if self._simulated else self.now()):
            self._closer.hear(beat)
            self._beats.append(replace(beat, detail=beat.detail[:500]))
            self._arrived[beat.agent] = time.time_ns()
            del self._beats[:-_MOST_BEATS]

    def _keep_heartbeats(self) -> None:
        try:
            self._writer.check_in_place()
            if now := self.now():
                self._writer.note_restore(now)
            if self._beats:
                if self._real_since != self._writer.memory.setting(REAL_TIME_SINCE):
                    self._writer.remember(REAL_TIME_SINCE, self._real_since)
                self._writer.hear(self._beats, self._arrived)
                # Not before: on a full disk, they hold the gaps to note later.
                self._beats, self._arrived = [], {}
        except UnavailableError as error:
            self._note(error)

    def tick(self) -> None:
        """Reply to forgets, and commit the heartbeats together, in one write to disk."""
        self._drop_published_events()
        self._forgetting.handover.tick()
        self._correcting.handover.tick()
        self._watching.tick()
        if self._beats_due.due() and not self._writer.is_occupied:
            self._keep_heartbeats()

    def wind_down(self) -> bool:
        """Go on storing for a moment."""
        self._leave_at = self._leave_at or time.monotonic() + _LINGER
        return time.monotonic() >= self._leave_at

    def close(self) -> None:
        """Build the open windows, bring the index up to date, and free the file."""
        self._watching.close()
        if self._writer.is_occupied:
            return  # The process ends regardless, and the next run finishes the removal.
        with self._writer:
            self._correcting.close()
            self._keep_heartbeats()
            self._maintenance.finish()

    def health(self) -> Health:
        """Report the counts, each robot's skew, and what is wrong."""
        maintenance, memory = self._maintenance, self._writer.memory
        twins = [f"two robots are named {name}" for name in self._clocks.twins()]
        errors = [self._write_problem(), *list(maintenance.problems.values()), *twins]
        warnings = [] if self._simulated else self._clocks.clock_problems()
        if maintenance.clock_problem:
            warnings.append(maintenance.clock_problem)
        if maintenance.model_problem:
            warnings.append(
                f"events are in the observations' own words: {maintenance.model_problem}"
            )
        warnings += self._watching.watchman.problems()
        values = {
            "file": memory.path,
            "observations": memory.count_observations(),
            "rejected": self._rejected,
            "turned_away": self._turned_away,
            OPEN_WINDOWS: maintenance.open_windows(),
            "events_published": maintenance.events,
            "unchecked": self._watching.watchman.unchecked,
            **{f"skew/{name}": skew for name, skew in self._clocks.skews().items()},
        }
        level = ERROR if any(errors) else WARN if warnings else OK
        return Health(level, "; ".join(filter(None, [*errors, *warnings])) or "storing", values)


def main() -> None:
    """Run the memory node."""
    run("memory", lambda: [MemoryNode(read_setup("memory", memory="", generate=True))])


if __name__ == "__main__":
    main()
