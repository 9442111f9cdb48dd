"""Runs a real team through random faults, and checks that nothing is lost or stored twice.

    python benchmarks/faults.py [--faults 100] [--robots 3] [--seed 1]

The last robot boots with no address. The same script is then run with no faults, and the two
memories are compared. Prints JSON, and exits 1 if a check fails. `testbed.py` says what it needs.
"""

from __future__ import annotations

import argparse
import json
import random
import shutil
import signal
import sqlite3
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from typing import Any

import fault_sensor
import testbed
from testbed import Host, Robot, Service

from egomas_ros.errors import InputError
from egomas_ros.memory.index.writer import open_generation
from egomas_ros.memory.reader import Memory
from egomas_ros.perception.outbox import Outbox
from egomas_ros.times import SECOND

KINDS = ("kill", "cut", "loss", "restart", "kill", "full disk", "kill", "cut", "loss", "kill")
WINDOW = 4
_PATIENCE = 240


class Team:
    """The base and its robots, running one script."""

    def __init__(self, base: Host, robots: list[Robot], run: str, began: int, seconds: int) -> None:
        self.base, self.robots, self.folder = base, robots, base.disk.parent
        self.file, self.memory = self.folder / "team.yaml", base.disk / run / "memory.db"
        self.outboxes = [robot.disk / run / "outbox" / f"{robot.name}.db" for robot in robots]
        self.script = [o for r in robots for o in fault_sensor.script(r.name, began, seconds)]
        self.services = [self._node(node, base, run) for node in ("memory", "qa")]
        for robot, outbox in zip(robots, self.outboxes, strict=True):
            Outbox(outbox).close()
            with closing(sqlite3.connect(outbox)) as db:
                db.executescript(fault_sensor.AUDIT)
            self.services.append(self._node("captioner", robot, run))
            sensor = [fault_sensor.__file__, robot.name, *map(str, (outbox, began, seconds))]
            self.services.append(Service("sensor", robot, sensor, self.folder / "sensors.log"))
        self.undo: dict[tuple[str, str], tuple[float, Callable[[], Any]]] = {}
        self.dropped = 0

    def _node(self, node: str, host: Host, run: str) -> Service:
        given = [f"team:={self.file}", f"data_dir:={host.disk / run}"]
        given += [f"robots:=[{host.name}]"] if node == "captioner" else []
        command = ["-m", f"egomas_ros.nodes.{node}", "--ros-args"]
        command += [part for parameter in given for part in ("-p", parameter)]
        return Service(node, host, command, self.folder / f"{run}-{host.name}-{node}.log")

    def wait(self, done: Callable[[], object], seconds: float = _PATIENCE) -> bool:
        """Keep the services running and end faults that are due, until `done` or so long."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            for service in self.services:
                service.keep_running()
            for key in [key for key, (at, _) in self.undo.items() if at < time.monotonic()]:
                self.dropped += self.undo.pop(key)[1]() or 0
            try:
                if done():
                    return True
            except (InputError, sqlite3.OperationalError):  # The memory is not there yet.
                pass
            time.sleep(0.25)
        return False

    def strike(self, kind: str, draw: random.Random, lasts: float) -> str:
        """Begin a fault, and name it. One that is under way there already goes on for longer."""
        if kind in ("kill", "restart"):
            odds = {"memory": 4, "captioner": 2, "qa": 1, "sensor": 0.5 if kind == "kill" else 0}
            (service,) = draw.choices(self.services, [odds[s.name] for s in self.services])
            service.signal(signal.SIGKILL if kind == "kill" else signal.SIGTERM)
            return f"{kind} {service.name}"
        robot = draw.choice(self.robots)
        host = draw.choice([self.base, robot]) if kind == "full disk" else robot
        begin, end = {
            "cut": (robot.cut, robot.reconnect),
            "loss": (robot.lose_packets, robot.stop_losing),
            "full disk": (host.fill_disk, host.free_disk),
        }[kind]
        if (kind, host.name) not in self.undo:
            begin()
        self.undo[kind, host.name] = (time.monotonic() + lasts, end)
        return kind

    def heard_from(self) -> int:
        """Count the robots with anything in the memory."""
        with closing(Memory(self.memory)) as memory:
            return sum(bool(agent.observations) for agent in memory.agents())

    def reached(self) -> set[tuple[str, int]]:
        """Give all that has been in an outbox."""
        return {key for outbox in self.outboxes for key in fault_sensor.reached(outbox)}

    def is_settled(self) -> bool:
        """Tell whether the whole script has passed through the outboxes, and is merged."""
        if self.undo or len(self.reached()) < len(self.script):
            return False
        for outbox in self.outboxes:
            with closing(sqlite3.connect(f"file:{outbox}?mode=ro", uri=True)) as db:
                if db.execute("SELECT 1 FROM waiting").fetchone():
                    return False
        with closing(Memory(self.memory)) as memory:
            return not memory.stale_windows(memory.builder)

    def answers(self) -> bool:
        """Ask the QA node about something that was seen."""
        question = f"Who saw the {' '.join(self.script[0].text.split()[1:3])}?"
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


def _suffer(team: Team, options: argparse.Namespace) -> dict[str, Any]:
    draw, late = random.Random(options.seed), team.robots[-1]
    team.wait(lambda: team.heard_from() and fault_sensor.reached(team.outboxes[-1]))
    stranded = team.heard_from() < len(team.robots)
    late.get_address()
    began = time.monotonic()
    joined = team.wait(lambda: team.heard_from() == len(team.robots))
    report = {"late_robot_joined": stranded and joined, "joined_in_s": time.monotonic() - began}
    kinds = [kind for kind in KINDS if kind != "loss" or shutil.which("nft")]
    kinds = (kinds * options.faults)[: options.faults]
    struck: Counter[str] = Counter()
    for kind in draw.sample(kinds, len(kinds)):
        # One in ten outlasts the 20 s after which DDS gives a participant up.
        lasts = options.pace * (10 if draw.random() < 0.1 else draw.uniform(0.5, 3))
        struck[team.strike(kind, draw, lasts)] += 1
        team.wait(lambda: False, draw.uniform(0.2, 1.8) * options.pace)
    team.wait(lambda: not team.undo)
    return report | {"faults": dict(struck), "packets_dropped": team.dropped}


def _compare(memory: Memory, reached: set[tuple[str, int]], calm: Memory) -> dict[str, Any]:
    stored, index = list(memory.observations()), open_generation(memory)
    latest, events = dict(sorted(reached)), list(memory.events())
    indexed = index and index.indexes["observations"].searcher().num_docs
    return {
        "reached_an_outbox": len(latest),
        "lost": len(latest.items() - {(o.id, o.revision) for o in stored}),
        "stored_twice": len(stored) - len({(o.agent, o.start) for o in stored}),
        "events": len(events),
        "windows_rebuilt": len({e.window_start for e in events if e.build > 1}),
        "events_equal": events == list(calm.events()),
        "observations_equal": stored == list(calm.observations()),
        "thumbnails_equal": all(memory.thumbnail(o.id) == calm.thumbnail(o.id) for o in stored),
        "index_complete": indexed == len(stored) == memory.count_observations(),
        "file_intact": memory.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)],
    }


def run(folder: Path, options: argparse.Namespace) -> dict[str, Any]:
    """Run the script with faults, then without, and compare."""
    models: dict[str, Any] = dict.fromkeys(("embed", "read", "judge", "image_text"))
    models["caption"] = {"name": "unused", "url": "http://127.0.0.1:1/v1"}  # There are no frames.
    settings = {"time_zone": "UTC", "memory": {"window": WINDOW, "grace": 2}, "models": models}
    (folder / "team.yaml").write_text(json.dumps(settings))
    (base := Host("base", folder)).be_the_switch()
    robots = [Robot(number + 1, folder, base) for number in range(options.robots)]
    for robot in robots[:-1]:
        robot.get_address()
    script = time.time_ns() // SECOND * SECOND, round(options.faults * options.pace * 1.1) + 12
    team = Team(base, robots, "faulty", *script)
    report = _suffer(team, options)
    report["settled"], report["answers"] = team.wait(team.is_settled), team.wait(team.answers, 60)
    report["crashes"] = [crash for service in team.services for crash in service.crashes]
    memory = team.stop()
    calm = Team(base, robots, "calm", *script)
    del calm.services[1]  # Nobody asks it anything.
    report["calm_run_settled"] = calm.wait(calm.is_settled)
    return report | _compare(memory, team.reached(), calm.stop())


def main() -> None:
    """Print the report."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--robots", type=int, default=3, choices=range(2, 51), metavar="2..50")
    parser.add_argument("--pace", type=float, default=3.0, help="Mean seconds between faults.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--logs", type=Path, help="Keep the nodes' logs in this folder.")
    options = parser.parse_args()
    testbed.enter()
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        subprocess.run(["mount", "-t", "tmpfs", "run", folder], check=True)
        try:
            report = run(Path(folder), options)
        finally:
            for log in Path(folder).glob("*.log") if options.logs else ():
                shutil.copy(log, options.logs)
            subprocess.run(["umount", "--lazy", folder], check=False)
    print(json.dumps(report, indent=1))
    failed = any(value is False for value in report.values())
    sys.exit(1 if failed or report["lost"] or report["stored_twice"] or report["crashes"] else 0)


if __name__ == "__main__":
    main()
