"""Runs a process's nodes until a signal comes, and turns errors into one line."""

import logging
import os
import signal
import socket
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from typing import NoReturn

import psutil
import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import get_logger
from rclpy.signals import SignalHandlerOptions

from egomas_ros.errors import EgomasError, InputError, exit_code, one_line
from egomas_ros.nodes.common.node import Every, TeamNode
from egomas_ros.sqlite import is_disk_trouble
from egomas_ros.text.terminal import HarmlessFormatter, log_to_stderr, remark

logger = logging.getLogger(__name__)

_LONGEST_TURN = 0.5  # Seconds given to messages after a slow tick.
_WIND_DOWN = 2.0  # Seconds. `ros2 launch` waits five before it insists.
_DISK_RETRY = 2.0
_NO_LOG_FILE = "--disable-external-lib-logs"
_NETWORKED = ("captioner", "memory", "qa")  # The others talk within their own machine.


def usable_addresses() -> frozenset[str]:
    """Give the IPv4 addresses of the links that are up; none if ROS is kept to this machine."""
    reach = os.getenv("ROS_AUTOMATIC_DISCOVERY_RANGE", "").upper()
    if os.getenv("ROS_LOCALHOST_ONLY") == "1" or (
        reach in ("LOCALHOST", "OFF") and not os.getenv("ROS_STATIC_PEERS")
    ):
        return frozenset()
    try:
        up = {name for name, link in psutil.net_if_stats().items() if link.isup}
        listed = [one for name, own in psutil.net_if_addrs().items() if name in up for one in own]
    except OSError:  # A link went away while it was looked at.
        return frozenset()
    return frozenset(one.address for one in listed if one.family == socket.AF_INET)


def start_over(*more: str) -> NoReturn:
    """Become a new process with the same id and arguments. A new context would not be enough."""
    os.closerange(3, os.sysconf("SC_OPEN_MAX"))  # The middleware's sockets would be inherited.
    os.execv(sys.executable, [sys.executable, *sys.orig_argv[1:], *more])


class _ToRosLog(logging.Handler):
    """Sends the package's Python logging to the console and /rosout, as ROS users expect."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self._logger = get_logger(name)
        self.setFormatter(HarmlessFormatter())

    def emit(self, record: logging.LogRecord) -> None:
        # rclpy ties a severity to each calling line.
        if record.levelno >= logging.ERROR:
            self._logger.error(self.format(record))
        elif record.levelno >= logging.WARNING:
            self._logger.warning(self.format(record))
        else:
            self._logger.info(self.format(record))


def run(name: str, build: Callable[[], Sequence[TeamNode]]) -> NoReturn:
    """Be a node process. Exit 2 is for a wrong setting or machine, 1 for what is out of reach."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda number, _: signals.append(number))
    log_to_stderr()  # Until there is a node, and for other libraries.
    code, again = 0, False
    try:
        addresses = usable_addresses() if name in _NETWORKED else None
        _start_ros()
        again = _spin(build(), signals, addresses)
    except (EgomasError, OSError) as error:
        remark(f"egomas {name}: {one_line(error)}")
        code = exit_code(error)
        # It may pass, with nobody there to start us.
        if again := name in _NETWORKED and is_disk_trouble(error):
            time.sleep(_DISK_RETRY)
    rclpy.try_shutdown()
    sys.stdout.flush()
    sys.stderr.flush()
    if again and not signals:
        start_over()
    # A model call cannot be interrupted, and Python's own exit aborts on a thread inside one.
    os._exit(code)


def _start_ros() -> None:
    try:
        # rclpy's handlers would close the context before the last heartbeat is out.
        rclpy.init(signal_handler_options=SignalHandlerOptions.NO)
    except RuntimeError as error:
        if "initialize logging" in str(error) and _NO_LOG_FILE not in sys.argv:
            remark("egomas: ROS cannot write its log file, so the node runs without one")
            start_over("--ros-args", _NO_LOG_FILE)
        raise InputError(f"ROS cannot start: {error}") from error


def _is_cut_off(nodes: Sequence[TeamNode], addresses: frozenset[str] | None) -> bool:
    if addresses is None or all(node.in_touch() for node in nodes):
        return False
    if new := usable_addresses() - addresses:
        logger.info("Starting again, to reach the team through %s", ", ".join(sorted(new)))
    return bool(new)


def _take_a_message(executor: SingleThreadedExecutor, pace: float, complain: Every) -> None:
    try:
        executor.spin_once(timeout_sec=pace)
    except EgomasError:
        raise
    except Exception as error:  # Anyone on the domain can publish, and must not end the node.
        if complain.due():
            logger.error("A message could not be handled: %s: %s", type(error).__name__, error)


def _spin(nodes: Sequence[TeamNode], signals: list[int], addresses: frozenset[str] | None) -> bool:
    """Run the nodes. True if they ended because only a new process can use a new address."""
    for name in ("egomas_ros", "__main__"):  # The second is a node's name under `python -m`.
        ours = logging.getLogger(name)
        ours.addHandler(_ToRosLog(nodes[0].get_logger().name))
        ours.setLevel(logging.getLogger("egomas_ros").level)
        ours.propagate = False
    executor = SingleThreadedExecutor()
    with ExitStack() as stack:
        for node in nodes:
            executor.add_node(node)
            stack.callback(node.destroy_node)
            stack.callback(node.close)
        pace = min(node.pace for node in nodes)
        turn, look, complain, cut_off = Every(pace), Every(2.0), Every(5.0), False
        next_tick = 0.0
        while not (signals or cut_off) and not any(node.finished for node in nodes):
            _take_a_message(executor, pace, complain)
            if (began := time.monotonic()) >= next_tick:
                for node in nodes:
                    node.tick()
                    node.report()
                # Ticks wait on the disk. Messages get as long, or a slow disk would starve them.
                ended = time.monotonic()
                next_tick = max(began + pace, ended + min(ended - began, _LONGEST_TURN))
            cut_off = look.due() and _is_cut_off(nodes, addresses)
        deadline = time.monotonic() + _WIND_DOWN
        while time.monotonic() < deadline:
            _take_a_message(executor, pace, complain)
            if turn.due() and sum(node.wind_down() for node in nodes) == len(nodes):
                break
    return cut_off
