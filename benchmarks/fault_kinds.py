"""The faults. Each is a generator that yields while it waits, so that they overlap."""

from __future__ import annotations

import random
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from datetime import datetime, timezone
from functools import partial
from pathlib import Path

from fault_sensor import BURST
from fault_team import Team
from testbed import Robot

from egomas_ros.records import Scope
from egomas_ros.times import SECOND

Fault = Iterator[None]
_PAGE = 4096
_PATIENCE = 180
_SLACK = 15  # Seconds of gap that one loss may leave, beyond the time that its fault lasted.


def _until(team: Team, done: Callable[[], object], what: str) -> Fault:
    deadline = time.monotonic() + _PATIENCE
    while not done():
        if time.monotonic() > deadline:
            return team.failures.append(f"{what} within {_PATIENCE} s")
        yield
    return None


def _sleep(seconds: float) -> Fault:
    deadline = time.monotonic() + seconds
    while time.monotonic() < deadline:
        yield


def _turn(team: Team, what: object) -> Fault:
    """Wait until no other fault needs that for itself."""
    while team.held["own", what]:
        yield


def _signalled(number: signal.Signals, team: Team, draw: random.Random, _: float) -> Fault:
    odds = {"memory": 4, "captioner": 2, "qa": 1, "sensor": 0.5 if number == signal.SIGKILL else 0}
    (service,) = draw.choices(team.services, [odds[s.name] for s in team.services])
    while team.held["burst", service.host]:  # Notes to a robot that is down are not its to keep.
        yield
    service.signal(number)
    team.signalled[f"{number.name} {service.name}"] += 1


def _for_a_while(kind: str, team: Team, draw: random.Random, lasts: float) -> Fault:
    robot = draw.choice(team.robots)
    host = draw.choice([team.base, robot]) if kind == "full" else robot
    if kind == "full" and host is robot:  # If it is stopped meanwhile, what is in RAM is lost.
        team.allowance += lasts + _SLACK
    with team.holding(kind, host):
        yield from _sleep(lasts)


def _stays_full(team: Team, draw: random.Random, lasts: float) -> Fault:
    """A robot's disk is full until it has delivered its backlog, with a restart in between."""
    yield from _turn(team, robot := draw.choice(team.robots))
    began, ledger = time.monotonic(), team.ledgers[robot]
    with team.holding("own", robot), ExitStack() as full:
        with team.holding("cut", robot):
            yield from _sleep(lasts)
            full.enter_context(team.holding("full", robot))
        yield from team.stopping(robot, "captioner", signal.SIGTERM)
        before = ledger.times_done()
        what = f"{robot.name} did not deliver from a full disk"
        yield from _until(team, lambda: ledger.times_done() > before, what)
    team.allowance += time.monotonic() - began - lasts


def _spoil(file: Path, kind: str, draw: random.Random) -> None:
    log = Path(f"{file}-wal")
    if kind != "bad header" and log.exists() and log.stat().st_size and draw.random() < 0.5:
        file = log
    if not file.exists() or (size := file.stat().st_size) <= 100:
        return
    with file.open("r+b", buffering=0) as opened:
        if kind == "bad header":
            opened.write(draw.randbytes(100))
        elif kind == "zeroed page":
            opened.seek(draw.randrange(max(size // _PAGE, 1)) * _PAGE)
            opened.write(bytes(min(_PAGE, size)))
        else:  # In a row, if there is one. A bad byte in the label makes it another kind of file.
            data, at = opened.read(), draw.randrange(100, size)
            found = [data.find(b'"text"', start) for start in (at, 100)]
            opened.seek(next((row + 12 for row in found if row > 0), at))
            opened.write(b"\xff")


def _damaged(store: str, kind: str, team: Team, draw: random.Random, lasts: float) -> Fault:
    """A robot with a backlog has a file damaged: while it runs, after a kill or after a stop."""
    yield from _turn(team, robot := draw.choice(team.robots))
    kind = kind or draw.choice(["zeroed page", "bad byte", "bad header"])
    team.allowance += _SLACK if store == "outbox" else 0
    with team.holding("own", robot), team.holding("cut", robot):
        yield from _sleep(lasts)
        if number := draw.choice([None, signal.SIGKILL, signal.SIGTERM]):
            yield from team.stopping(robot, "captioner", number)
        team.idle += store == "outbox" and not team.ledgers[robot].seconds_behind()
        _spoil(team.file_of(robot, store), kind, draw)


def _egomas(team: Team, *words: object) -> Fault:
    """Run a command until it succeeds, since the node that it needs may be killed."""
    running: list[subprocess.Popen[bytes]] = []

    def has_succeeded() -> bool:
        if not running or running[-1].poll():
            command = [sys.executable, "-m", "egomas_ros", *map(str, words)]
            with (team.folder / "commands.log").open("ab") as log:
                quiet = subprocess.DEVNULL
                running.append(subprocess.Popen(command, stdin=quiet, stdout=log, stderr=log))
        return running[-1].returncode == 0

    yield from _until(team, has_succeeded, f"egomas {words[0]} did not succeed")


def _forgetting(team: Team, draw: random.Random, _: float) -> Fault:
    """The base's disk is full until two seconds of one robot are forgotten."""
    yield from _turn(team, team.base)
    robot: Robot = draw.choice(team.robots)
    since = team.script[0].start + draw.randrange(5) * SECOND + len(team.forgotten) * 5 * SECOND
    scope = Scope(since, since + 2 * SECOND, (robot.name,))
    first, last = (
        datetime.fromtimestamp(at // SECOND, timezone.utc).isoformat()
        for at in (scope.since, scope.until)
    )
    while robot.name not in team.heard_from() or time.time_ns() < scope.until:
        yield
    with team.holding("own", team.base), team.holding("full", team.base):
        team.forgotten.append(scope)
        yield from _egomas(team, "forget", "--agent", robot.name, "--since", first, "--until", last)


def _restored(team: Team, _: random.Random, lasts: float) -> Fault:
    """The memory is put back as it was a moment ago."""
    yield from _turn(team, team.base)
    backup, began = team.folder / "backup.db", time.monotonic()
    with team.holding("own", team.base):
        # A robot that is behind may deliver its backlog between the backup and the restore.
        team.allowance += sum(ledger.seconds_behind() for ledger in team.ledgers.values())
        yield from _egomas(team, "backup", backup, "--memory", team.memory)
        yield from _sleep(min(lasts, 5))
        with team.holding("down", team.service(team.base, "memory")):
            yield from team.stopping(team.base, "memory", signal.SIGTERM)
            with team.holding("down", team.service(team.base, "qa")):
                yield from team.stopping(team.base, "qa", signal.SIGTERM)
                while team.held["full", team.base]:
                    yield
                for ending in ("", "-wal", "-shm"):
                    Path(f"{team.memory}{ending}").unlink(missing_ok=True)
                shutil.move(backup, team.memory)
    team.allowance += (time.monotonic() - began + _SLACK) * len(team.robots)


def _burst(team: Team, draw: random.Random, _: float) -> Fault:
    """Notes come as fast as they can be published, and all must be taken in."""
    yield from _turn(team, robot := draw.choice(team.robots))
    ledger = team.ledgers[robot]
    with team.holding("own", robot), team.holding("burst", robot):
        yield from _sleep(3)  # For a process that has just been told to stop.
        ticks = ledger.times_ticked()
        yield from _until(team, lambda: ledger.times_ticked() > ticks + 30, "no captioner ran")
        before = ledger.notes()
        ledger.path.with_suffix(".burst").touch()
        what = f"{robot.name} did not take in a whole burst"
        yield from _until(team, lambda: ledger.notes() == before + BURST, what)


FAULTS: dict[str, Callable[[Team, random.Random, float], Fault]] = {
    "kill": partial(_signalled, signal.SIGKILL),
    "restart": partial(_signalled, signal.SIGTERM),
    "cut": partial(_for_a_while, "cut"),
    "loss": partial(_for_a_while, "loss"),
    "full disk": partial(_for_a_while, "full"),
    "disk stays full": _stays_full,
    "zeroed page": partial(_damaged, "outbox", "zeroed page"),
    "bad byte": partial(_damaged, "outbox", "bad byte"),
    "bad header": partial(_damaged, "outbox", "bad header"),
    "damaged frames": partial(_damaged, "frames", ""),
    "forget on a full disk": _forgetting,
    "restore": _restored,
    "burst": _burst,
}
