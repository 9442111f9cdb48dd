"""The base and the robots of the fault run, and what is being done to them."""

from __future__ import annotations

import json
import pickle
import signal
import sqlite3
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any

import fault_sensor
from fault_sensor import Ledger
from testbed import Host, Robot, Service

from egomas_ros.errors import EgomasError
from egomas_ros.memory.reader import Memory
from egomas_ros.records import Observation, Scope

_PATIENCE = 240
_UNREADABLE = (EgomasError, sqlite3.Error)  # The memory is not there yet, or its disk is full.
_ACTIONS = {
    "cut": ("cut", "reconnect"),
    "loss": ("lose_packets", "stop_losing"),
    "full": ("fill_disk", "free_disk"),
}


class Team:
    """The base and its robots, running one script."""

    def __init__(
        self, base: Host, robots: list[Robot], run: str, script: list[Observation]
    ) -> None:
        self.base, self.robots, self.folder, self.script = base, robots, base.disk.parent, script
        self.file, self.memory = self.folder / "team.yaml", base.disk / run / "memory.db"
        self.ledgers = {r: Ledger(self.folder / f"{run}-{r.name}.ledger") for r in robots}
        self._run = run
        self.services = [self._node(node, base) for node in ("memory", "qa")]
        for robot, ledger in self.ledgers.items():
            own = [seen for seen in script if seen.agent == robot.name]
            ledger.path.with_suffix(".script").write_bytes(pickle.dumps(own))
            sensor = [fault_sensor.__file__, robot.name, str(ledger.path)]
            self.services.append(self._node("captioner", robot))
            self.services.append(Service("sensor", robot, sensor, self.folder / "sensors.log"))
        self.faults: list[Iterator[None]] = []  # Those under way.
        self.held: Counter[tuple[str, object]] = Counter()
        self.signalled: Counter[str] = Counter()
        self.failures: list[str] = []
        self.forgotten: list[Scope] = []
        self.allowance = 0.0  # The seconds of gap that the faults so far can explain.
        self.dropped = 0
        self.idle = 0  # Outboxes that were damaged with nothing waiting in them.

    def _node(self, node: str, host: Host) -> Service:
        given = [f"team:={self.file}", f"data_dir:={host.disk / self._run}"]
        command = ["-m", f"egomas_ros.nodes.{node}", "--ros-args"]
        if isinstance(host, Robot):
            given.append(f"robots:=[{host.name}]")
            wrapper = Path(__file__).with_name("fault_captioner.py")
            command[:2] = str(wrapper), str(self.ledgers[host].path)
        command += [part for parameter in given for part in ("-p", parameter)]
        return Service(node, host, command, self.folder / f"{self._run}-{host.name}-{node}.log")

    def service(self, host: Host, name: str) -> Service:
        """Find a service."""
        return next(one for one in self.services if (one.host, one.name) == (host, name))

    def file_of(self, robot: Robot, store: str) -> Path:
        """Give a robot's `outbox` or `frames`."""
        return robot.disk / self._run / store / f"{robot.name}.db"

    @contextmanager
    def holding(self, kind: str, what: Any) -> Iterator[None]:
        """Keep a host or service in some state, until the last fault that wants that has ended."""
        if kind in _ACTIONS and not self.held[kind, what]:
            getattr(what, _ACTIONS[kind][0])()
        self.held[kind, what] += 1
        yield
        self.held[kind, what] -= 1
        if kind in _ACTIONS and not self.held[kind, what]:
            self.dropped += getattr(what, _ACTIONS[kind][1])() or 0

    def stopping(self, host: Host, name: str, number: signal.Signals) -> Iterator[None]:
        """Wait until a service has ended. It is started again when its fault next waits."""
        with self.holding("down", service := self.service(host, name)):
            service.signal(number)
            while service.process and service.process.poll() is None:
                yield

    def wait(self, done: Callable[[], object], seconds: float = _PATIENCE) -> bool:
        """Keep the services and the faults going, until `done` or so long."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            for service in self.services:
                if not self.held["down", service]:
                    service.keep_running()
            self.faults = [fault for fault in self.faults if next(fault, "ended") is None]
            with suppress(*_UNREADABLE):
                if done():
                    return True
            time.sleep(0.25)
        return False

    def heard_from(self) -> set[str]:
        """Name the robots with anything in the memory."""
        with suppress(*_UNREADABLE), closing(Memory(self.memory)) as memory:
            return {agent.name for agent in memory.agents() if agent.observations}
        return set()

    def is_settled(self) -> bool:
        """Tell whether the whole script has passed through the robots, and is merged."""
        taken = {key for ledger in self.ledgers.values() for key in ledger.taken()}
        if self.faults or any((seen.id, seen.revision) not in taken for seen in self.script):
            return False
        if any(ledger.seconds_behind() for ledger in self.ledgers.values()):
            return False
        with closing(Memory(self.memory)) as memory:
            return not memory.stale_windows(memory.builder)

    def answers(self) -> bool:
        """Ask the QA node about something that was seen."""
        question = f"Who saw the {' '.join(self.script[-1].text.split()[1:3])}?"
        command = [sys.executable, "-m", "egomas_ros", "ask", "--json", question]
        reply = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        return bool(reply and json.loads(reply)["evidence"])

    def stop(self) -> Memory:
        """End every service, and give the memory."""
        for service in self.services:
            service.signal(signal.SIGTERM)
        for service in self.services:
            assert service.process
            service.process.wait(60)
        return Memory(self.memory)
