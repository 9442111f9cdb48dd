"""Reaches the robots' frames through their services, from threads beside the one that spins."""

import math
import threading
import time
import uuid
from collections.abc import Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from typing import Any

from egomas_ros.answering.inquiry import Resources
from egomas_ros.errors import UnavailableError
from egomas_ros.extras import Origin
from egomas_ros.looks import Order, Report
from egomas_ros.memory.reader import Agent
from egomas_ros.messages import GET_FRAME, LOOK_AGAIN, order_fields, read_report
from egomas_ros.models.local.base import limit_clock
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.calls import Call, Failure, complete
from egomas_ros.nodes.common.diagnostics import Activities, Activity
from egomas_ros.recordings.frames.access import RecordedFrames
from egomas_ros.records import Scope
from egomas_ros.settings.robots import ros_name
from egomas_ros.times import MINUTE

_TRAVEL = 1.0  # Seconds of a time limit that are left for the reply to come back.
_SEND_AGAIN = 4.0  # A call can be lost for good, and a repeat costs the robot nothing.
_LONGEST_LOADING = 600.0  # A download that hangs must not stop every limit for ever.
_DISCOVERY = 2.0  # A new client needs a moment to meet its service.


def _call(client: Any, request: Any, limit: float, find: float, **more: Any) -> Call:
    tries = min(max(math.ceil(limit / _SEND_AGAIN), 3), 20)
    return Call(client, request, limit / tries, tries=tries, find=min(find, limit), **more)


def _problem(call: Call, limit: float) -> str:
    return {
        Failure.NOT_FOUND: "it is out of reach",
        Failure.GONE: "it went out of reach",
        Failure.NO_REPLY: f"it did not reply within {limit:.0f} s",
        None: "",
    }[call.failure]


class RobotFrames:
    """The clients of every robot's `look_again` and `get_frame`, made when first needed."""

    def __init__(self, node: Any, namespace: str) -> None:
        self._node, self._namespace = node, namespace
        self.activities = Activities(node)
        self._clients: dict[tuple[str, str], tuple[Any, float]] = {}
        self._guard = threading.Lock()

    def _client(self, agent: str, name: str = ros.LOOK_AGAIN) -> tuple[Any, float]:
        """Give a client, and the seconds that it may still need to find its service."""
        with self._guard:
            if (agent, name) not in self._clients:
                client = self._node.create_client(
                    ros.interface(LOOK_AGAIN if name == ros.LOOK_AGAIN else GET_FRAME),
                    ros.join(self._namespace, ros_name(agent), name),
                    qos_profile=ros.DEEP,
                )
                self._clients[agent, name] = client, time.monotonic() + _DISCOVERY
            client, found_by = self._clients[agent, name]
        return client, max(found_by - time.monotonic(), 0)

    def _activity(self, agent: str) -> Activity:
        return self.activities.of("captioner", ros.join(self._namespace, ros_name(agent)))

    def in_reach(self, agent: str) -> bool:
        """Tell whether a robot offers its frames."""
        self._activity(agent)  # So that its loading is known by the time that it is asked.
        return bool(self._client(agent)[0].service_is_ready())

    def look(self, orders: Mapping[str, Order], cancelled: threading.Event) -> dict[str, Report]:
        """Ask every robot at once."""
        calls = {}
        for agent, order in orders.items():
            client, patience = self._client(agent)
            limit = order.time_limit
            fields = order_fields(
                ros.make, replace(order, time_limit=max(limit - _TRAVEL, limit * 0.7))
            )
            request = client.srv_type.Request(**fields, id=uuid.uuid4().hex)
            calls[agent] = _call(client, request, limit, patience, clock=limit_clock.now)
        self._complete(calls, cancelled)
        return {
            agent: Report(problem=_problem(call, orders[agent].time_limit), away=True)
            if call.response is None
            else read_report(call.response)
            for agent, call in calls.items()
        }

    def _complete(self, calls: Mapping[str, Call], cancelled: threading.Event) -> None:
        """Wait for the robots. Their loading counts against a default limit as little as ours."""
        patience = time.monotonic() + _LONGEST_LOADING
        with ExitStack() as stopped:

            def stop() -> bool:
                stopped.close()
                loading = (self._activity(a).is_loading and not c.step() for a, c in calls.items())
                if time.monotonic() < patience and any(loading):
                    stopped.enter_context(limit_clock.stopped())
                return cancelled.is_set()

            complete(list(calls.values()), stop)

    def frame(self, agent: str, frame: str, timeout: float = 5.0) -> bytes:
        """Give a robot's frame as a JPEG, or raise `UnavailableError`."""
        client, patience = self._client(agent, ros.GET_FRAME)
        call = _call(client, client.srv_type.Request(frame=frame), timeout, patience and timeout)
        complete([call])
        if call.response is None or not call.response.found:
            raise UnavailableError(f"{agent}: {_problem(call, timeout) or call.response.message}")
        return bytes(call.response.image.data)


class TeamFrames:
    """The `FrameAccess` of a running team: its robots, and any recordings that its memory holds."""

    def __init__(self, robots: RobotFrames, resources: Resources) -> None:
        self._robots, self._memory = robots, resources.memory
        self._recordings = RecordedFrames(resources)
        for robot in resources.team.robots:
            robots.in_reach(robot.name)  # So that they have met by the first question.

    def agents(self) -> list[str]:
        """List the robots that offer frames or lately kept some, and the recorded agents."""
        robots = [
            agent.name
            for agent in self._memory.agents()
            if agent.heartbeat and (self._robots.in_reach(agent.name) or self._kept_frames(agent))
        ]
        return list(dict.fromkeys([*robots, *self._recordings.agents()]))

    def _kept_frames(self, agent: Agent) -> bool:
        last = agent.last or 0
        lately = Scope(last - 10 * MINUTE, last, agents=(agent.name,))
        newest = self._memory.observations(lately, limit=50, newest_first=True)
        return any(seen.frame and not Origin.of(seen) for seen in list(newest))

    def _recorded(self, agents: Sequence[str]) -> list[str]:
        on_disk = self._recordings.agents()
        return [agent for agent in agents if agent in on_disk and not self._robots.in_reach(agent)]

    def look(self, orders: Mapping[str, Order], cancelled: threading.Event) -> dict[str, Report]:
        """Ask the robots while the recordings are looked at here."""
        here = {agent: orders[agent] for agent in self._recorded(list(orders))}
        there = {agent: order for agent, order in orders.items() if agent not in here}
        reports: dict[str, Report] = {}
        asking = threading.Thread(
            target=lambda: reports.update(self._robots.look(there, cancelled)), daemon=True
        )
        asking.start()
        reports.update(self._recordings.look(here, cancelled) if here else {})
        asking.join()
        return reports

    def frame(self, agent: str, frame: str) -> bytes:
        """Give a frame as a JPEG, or raise `UnavailableError`."""
        return (self._recordings if self._recorded([agent]) else self._robots).frame(agent, frame)
