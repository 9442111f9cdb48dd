"""Calls a running team through a node that someone else spins. Importing this needs no ROS."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable
from typing import Any

from egomas_ros.errors import UnavailableError
from egomas_ros.messages import read_reply, request_fields
from egomas_ros.nodes.errands import Errands
from egomas_ros.records import Reply, Request
from egomas_ros.settings.team import Team

_ATTEMPTS = 2
_MARGIN = 5.0  # Seconds for the reply to travel.
_POLL = 0.1
_CANCELLED = Reply("timed_out", "The question was cancelled.")


def _wait(future: Any, keep_waiting: Callable[[], bool]) -> Any:
    """Give a future's result, or None once it is no use to wait."""
    done = threading.Event()
    future.add_done_callback(lambda _: done.set())
    while not done.wait(_POLL) and not future.done():
        if not keep_waiting():
            return None
    return future.result()


class TeamLink:
    """Make it before the node spins. Its calls block, so make them from other threads."""

    def __init__(self, node: Any, team: Team, wait: float) -> None:
        """`team` gives the default time limit; `wait` is the seconds allowed to find the team."""
        from rclpy.action.client import ActionClient

        from egomas_ros.nodes import ros
        from egomas_ros.nodes.robot_eyes import RobotEyes

        self._eyes = RobotEyes(node, node.get_namespace())
        self._node, self._team, self._patience = node, team, wait
        self._service: Any = node.create_client(
            ros.interface("egomas_ros/srv/AskTeam"), ros.ASK_SERVICE, qos_profile=ros.DEEP
        )
        self._errands = Errands(node)
        self._action_type = ros.interface("egomas_ros/action/Ask")
        self._action: Any = ActionClient(
            node,
            self._action_type,
            ros.ASK_ACTION,
            goal_service_qos_profile=ros.DEEP,
            result_service_qos_profile=ros.DEEP,
        )

    def close(self) -> None:
        """Release the action client, which the node does not do."""
        self._action.destroy()

    def frame(self, agent: str, frame: str) -> bytes:
        """Fetch a frame from its robot as JPEG, or raise `UnavailableError`."""
        return self._eyes.frame(agent, frame)

    def ask(
        self,
        request: Request,
        *,
        cancelled: threading.Event | None = None,
        on_stage: Callable[[str], None] | None = None,
    ) -> Reply:
        """Ask, again if the call is lost. Raises `UnavailableError` if no team replies."""
        limit = (request.time_limit or self._team.answering.time_limit) + _MARGIN
        service = self._node.resolve_service_name(self._service.srv_name)
        stop = cancelled or threading.Event()
        for _ in range(_ATTEMPTS):
            found = self._find(self._service.service_is_ready, stop)
            if stop.is_set():
                return _CANCELLED
            if not found:
                raise UnavailableError(
                    f"no team is running: nothing offers {service} on ROS domain "
                    f"{self._node.context.get_domain_id()}. Start one with `egomas up`, "
                    "or name a memory file with --memory"
                )
            deadline = time.monotonic() + limit
            if cancelled or on_stage:
                reply = self._follow(request, deadline, stop, on_stage)
            else:
                reply = self._call(request, deadline)
            if reply:
                return reply
            if stop.is_set():
                return _CANCELLED
        raise UnavailableError(f"{service} did not reply within {limit:g} s, {_ATTEMPTS} times")

    def _find(self, is_ready: Callable[[], bool], cancelled: threading.Event) -> bool:
        """Wait for a server. rclpy's own waits cannot be cancelled."""
        give_up = time.monotonic() + self._patience
        while not is_ready():
            if time.monotonic() >= give_up or cancelled.wait(_POLL):
                return False
        return not cancelled.is_set()

    def _call(self, request: Request, deadline: float) -> Reply | None:
        client = self._service
        call = client.call_async(client.srv_type.Request(**request_fields(request)))
        response = _wait(call, lambda: time.monotonic() < deadline and client.service_is_ready())
        if response is None:
            client.remove_pending_request(call)
            return None
        return read_reply(response)

    def _follow(
        self,
        request: Request,
        deadline: float,
        cancelled: threading.Event,
        on_stage: Callable[[str], None] | None,
    ) -> Reply | None:
        """Ask through the action, which has progress and cancelling."""

        def on_feedback(message: Any) -> None:
            if on_stage:
                on_stage(message.feedback.stage)

        def alive() -> bool:
            return time.monotonic() < deadline and self._action.server_is_ready()

        if not self._find(self._action.server_is_ready, cancelled):
            return None
        goal = self._action_type.Goal(**request_fields(request))
        accept_by = time.monotonic() + _MARGIN
        send = self._errands.send
        sent = send(lambda: self._action.send_goal_async(goal, on_feedback))
        if (handle := _wait(sent, lambda: time.monotonic() < accept_by)) is None:
            sent.cancel()  # If it has not left yet, nobody would follow it.
            return None
        response = _wait(send(handle.get_result_async), lambda: alive() and not cancelled.is_set())
        if response is not None:
            return read_reply(response.result)
        stop_by = time.monotonic() + 1
        _wait(send(handle.cancel_goal_async), lambda: time.monotonic() < stop_by)
        return None
