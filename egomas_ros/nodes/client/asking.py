"""Asks the QA node, and waits for as long as that node may take. Importing this needs no ROS."""

import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future, wait
from functools import partial
from typing import Any

from egomas_ros.answering.inquiry import CANCELLED, TOO_LATE, StoppedError, failure
from egomas_ros.errors import UnavailableError
from egomas_ros.looks import LONGEST_LIMIT
from egomas_ros.messages import read_reply, request_fields
from egomas_ros.nodes.common.calls import Call, Failure, complete
from egomas_ros.nodes.common.diagnostics import TIME_LIMIT, Activity
from egomas_ros.records import Reply, Request
from egomas_ros.settings.team import Team

_TRIES = 2
_MARGIN = 5.0  # Seconds for a call and its reply to travel.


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


def is_lost(sent: float, qa: Activity, given: float, default: float) -> bool:
    """Tell whether no reply can come any more. `default` is the limit of a node never heard."""
    if qa.heard - max(sent, qa.busy) > _MARGIN:  # It goes on saying that it has no question.
        return True
    if given:  # The caller stops waiting by itself.
        return False
    # The first release does not tell its limit, so it is trusted unless it may have restarted.
    unknown = LONGEST_LIMIT if qa.report and qa.resumed < sent else default
    limit = (qa.report and qa.report.number(TIME_LIMIT)) or unknown
    return time.monotonic() > max(sent, qa.loading) + limit + _MARGIN


class _Goal:
    """A goal that was sent. It stands for the future of its result."""

    def __init__(self, errands: Errands, send: Callable[[], Any]) -> None:
        self._errands, self._accepted = errands, errands.send(send)
        self._result: Future[Any] | None = None

    def done(self) -> bool:
        if self._result is None and self._accepted.done():
            self._result = self._errands.send(self._accepted.result().get_result_async)
        return bool(self._result and self._result.done())

    def result(self) -> Any:
        assert self._result
        return self._result.result().result

    def cancel(self) -> None:
        if self._accepted.cancel() or self.done():  # It has not left yet, or is over.
            return
        if wait([self._accepted], 1).done:
            wait([self._errands.send(self._accepted.result().cancel_goal_async)], 1)


class _Goals:
    """An action's client, under the names that a `Call` knows from a service's."""

    def __init__(self, action: Any, errands: Errands, on_stage: Callable[[str], None]) -> None:
        self.service_is_ready, self.remove_pending_request = action.server_is_ready, _Goal.cancel
        self._action, self._errands, self._on_stage = action, errands, on_stage

    def call_async(self, goal: Any) -> _Goal:
        return _Goal(self._errands, lambda: self._action.send_goal_async(goal, self._on_feedback))

    def _on_feedback(self, message: Any) -> None:
        self._on_stage(message.feedback.stage)


class TeamLink:
    """Make it before the node spins. Its calls block, so make them from other threads."""

    def __init__(self, node: Any, team: Team, wait: float) -> None:
        """`wait` is the seconds allowed to find the team."""
        from rclpy.action.client import ActionClient

        from egomas_ros.nodes.client.frames import RobotFrames
        from egomas_ros.nodes.common import names as ros

        self._robots = RobotFrames(node, node.get_namespace())
        self._qa = self._robots.activities.of("qa", node.get_namespace())
        self.node, self._team, self._find, self._make = node, team, wait, ros.make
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
        return self._robots.frame(agent, frame)

    def ask(
        self,
        request: Request,
        *,
        cancelled: threading.Event | None = None,
        on_stage: Callable[[str], None] | None = None,
    ) -> Reply:
        """Ask, again if the call is lost. Raises `UnavailableError` if no team replies."""
        client, kind = self._service, self._service.srv_type.Request
        if cancelled or on_stage:  # Only the action has progress and cancelling.
            client = _Goals(self._action, self._errands, on_stage or (lambda _: None))
            kind = self._action_type.Goal
        own, stop = request.time_limit, cancelled or threading.Event()
        lost = partial(is_lost, qa=self._qa, given=own, default=self._team.answering.time_limit)

        def is_late() -> bool:
            sent = call.first_sent
            return bool(own and sent and time.monotonic() > sent + own + _MARGIN)

        message = kind(**request_fields(self._make, request))
        call = Call(client, message, lost, tries=_TRIES, find=self._find)
        complete([call], lambda: stop.is_set() or is_late())
        if call.response is not None:
            return read_reply(call.response)
        if not call.failure:
            return failure(StoppedError(CANCELLED if stop.is_set() else TOO_LATE))
        service = self.node.resolve_service_name(self._service.srv_name)
        if call.failure is Failure.NO_REPLY:
            raise UnavailableError(f"{service} did not reply, {_TRIES} times")
        if call.failure is Failure.GONE:
            raise UnavailableError(f"{service} went away before it replied")
        raise UnavailableError(
            f"no team is running: nothing offers {service} on ROS domain "
            f"{self.node.context.get_domain_id()}. Start one with `egomas up`, "
            "or name a memory file with --memory"
        )
