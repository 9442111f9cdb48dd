"""Asks a running team, or tells it to forget or to pause. Importing this needs no ROS."""

from __future__ import annotations

import threading
import time
import uuid
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from typing import Any

from egomas_ros.bringup.supervisor import require_ros
from egomas_ros.errors import InputError, UnavailableError
from egomas_ros.memory.removal.delete import Removed
from egomas_ros.memory.removal.forget import Order
from egomas_ros.messages import read_reply, request_fields
from egomas_ros.nodes.client.errands import Errands
from egomas_ros.records import Reply, Request
from egomas_ros.settings.robots import ros_name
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

        from egomas_ros.nodes.client.frames import RobotFrames
        from egomas_ros.nodes.common import names as ros

        self._access = RobotFrames(node, node.get_namespace())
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
        return self._access.frame(agent, frame)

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


@contextmanager
def visiting_node(team: Team, domain: int | None = None) -> Iterator[tuple[Any, Any]]:
    """Yield a node in the team's namespace and its executor, in a ROS context of their own."""
    require_ros()
    import rclpy
    from rclpy.context import Context
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.signals import SignalHandlerOptions

    context, signals = Context(), SignalHandlerOptions.NO
    rules = [word for old, new in team.remap.items() for word in ("-r", f"{old}:={new}")]
    with ExitStack() as opened:
        try:
            rclpy.init(args=[], context=context, domain_id=domain, signal_handler_options=signals)
            opened.callback(context.try_shutdown)
            node: Any = rclpy.create_node(
                f"egomas_client_{uuid.uuid4().hex[:8]}",
                namespace=team.namespace or "/",
                context=context,
                cli_args=["--ros-args", *rules],
                start_parameter_services=False,
            )
        except RuntimeError as error:
            raise InputError(f"ROS cannot start; check ROS_DOMAIN_ID: {error}") from error
        opened.callback(node.destroy_node)
        executor = SingleThreadedExecutor(context=context)
        executor.add_node(node)
        opened.callback(executor.shutdown)
        yield node, executor


class TeamClient:
    """A context manager with a ROS context of its own. `ask` may be called from several threads."""

    def __init__(
        self, team: Team | None = None, *, wait: float = 10.0, domain: int | None = None
    ) -> None:
        """`team` gives the namespace and time limit; `wait` is the seconds allowed to find it."""
        self._team, self._wait, self._domain = team or Team(), wait, domain
        self._opened = ExitStack()

    def __enter__(self) -> TeamClient:
        with ExitStack() as opened:
            self.node, executor = opened.enter_context(visiting_node(self._team, self._domain))
            self.link = TeamLink(self.node, self._team, self._wait)
            opened.callback(self.link.close)
            self._spin_in_background(executor, opened)
            self._opened = opened.pop_all()
        return self

    def _spin_in_background(self, executor: Any, opened: ExitStack) -> None:
        stop = threading.Event()

        def spin() -> None:
            while not stop.is_set():
                executor.spin_once(timeout_sec=0.1)

        thread = threading.Thread(target=spin, daemon=True)
        thread.start()
        opened.callback(thread.join)
        opened.callback(stop.set)

    def __exit__(self, *_: object) -> None:
        self._opened.close()

    def ask(self, request: Request) -> Reply:
        """Ask, again if the call is lost. Raises `UnavailableError` if no team replies."""
        return self.link.ask(request)


_FIND_WITHIN = 10.0
_TRIES = 3
_FORGET_WITHIN = 1200.0  # A large memory takes minutes to rewrite.


def _call(team: TeamClient, kind: str, name: str, fields: dict[str, Any], limit: float) -> Any:
    """Make a call that is safe to repeat, again if it is lost."""
    from egomas_ros.nodes.common import names as ros

    client = team.node.create_client(ros.interface(f"egomas_ros/srv/{kind}"), name)
    service = team.node.resolve_service_name(name)
    for _ in range(_TRIES):
        if not client.wait_for_service(timeout_sec=_FIND_WITHIN):
            domain = team.node.context.get_domain_id()
            raise UnavailableError(f"nothing offers {service} on ROS domain {domain}")
        call = client.call_async(client.srv_type.Request(**fields))
        deadline = time.monotonic() + limit
        while not call.done() and time.monotonic() < deadline and client.service_is_ready():
            time.sleep(0.05)
        if call.done():
            return call.result()
        client.remove_pending_request(call)
    raise UnavailableError(f"{service} did not reply, {_TRIES} times")


def forget(team: TeamClient, order: Order, memory_id: str = "") -> tuple[Removed, Sequence[str]]:
    """Have the memory node forget. Gives what it removed, and the robots that are yet to."""
    from egomas_ros.nodes.common import names as ros

    fields = asdict(order) | {"memory_id": memory_id}
    reply = _call(team, "Forget", ros.FORGET, fields, _FORGET_WITHIN)
    if reply.status != "forgotten":
        raise (InputError if reply.status == "bad_request" else UnavailableError)(reply.message)
    return Removed(reply.observations, reply.events), list(reply.waiting_for)


def pause(team: TeamClient, robot: str, *, resume: bool = False, seconds: float = 0) -> None:
    """Stop or resume one robot's recording."""
    from egomas_ros.nodes.common import names as ros

    fields = {"resume": resume, "seconds": float(seconds)}
    reply = _call(team, "Pause", f"{ros_name(robot)}/{ros.PAUSE}", fields, 5.0)
    if not reply.success:
        raise UnavailableError(reply.message)
