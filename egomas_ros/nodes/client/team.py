"""Asks a running team, or tells it to forget or to pause. Importing this needs no ROS."""

from __future__ import annotations

import threading
import uuid
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from typing import Any

from egomas_ros.bringup.supervisor import require_ros
from egomas_ros.errors import InputError, UnavailableError, error_for
from egomas_ros.memory.removal.delete import Removed
from egomas_ros.memory.removal.forget import Order
from egomas_ros.nodes.client.asking import TeamLink
from egomas_ros.nodes.common.calls import Call, Failure, complete
from egomas_ros.records import Reply, Request
from egomas_ros.settings.robots import ros_name
from egomas_ros.settings.team import Team

_FIND_WITHIN = 10.0
_TRIES = 3
_FORGET_WITHIN = 1200.0  # A large memory takes minutes to rewrite.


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
        """`team` gives the namespace; `wait` is the seconds allowed to find it."""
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


Caller = TeamClient | TeamLink  # Either has a node that is spinning.


def _call(team: Caller, kind: str, name: str, fields: dict[str, Any], limit: float) -> Any:
    """Make a call that is safe to repeat, again if it is lost."""
    from egomas_ros.nodes.common import names as ros

    # One that is kept has found its service already.
    client = next((one for one in team.node.clients if one.srv_name == name), None)
    client = client or team.node.create_client(ros.interface(f"egomas_ros/srv/{kind}"), name)
    call = Call(client, client.srv_type.Request(**fields), limit, tries=_TRIES, find=_FIND_WITHIN)
    complete([call])
    service, domain = team.node.resolve_service_name(name), team.node.context.get_domain_id()
    if call.failure is Failure.NO_REPLY:
        raise UnavailableError(f"{service} did not reply, {_TRIES} times")
    if call.failure:
        raise UnavailableError(f"nothing offers {service} on ROS domain {domain}")
    return call.response


def forget(team: Caller, order: Order, memory_id: str = "") -> tuple[Removed, Sequence[str]]:
    """Have the memory node forget. Gives what it removed, and the robots that are yet to."""
    from egomas_ros.nodes.common import names as ros

    fields = asdict(order) | {"memory_id": memory_id}
    reply = _call(team, "Forget", ros.FORGET, fields, _FORGET_WITHIN)
    if reply.status != "forgotten":
        raise error_for(reply.status, reply.message)
    return Removed(reply.observations, reply.events), list(reply.waiting_for)


def pause(team: TeamClient, robot: str, *, resume: bool = False, seconds: float = 0) -> None:
    """Stop or resume one robot's recording."""
    from egomas_ros.nodes.common import names as ros

    fields = {"resume": resume, "seconds": float(seconds)}
    reply = _call(team, "Pause", f"{ros_name(robot)}/{ros.PAUSE}", fields, 5.0)
    if not reply.success:
        raise UnavailableError(reply.message)
