"""Runs the demo: starts the nodes, follows them, asks, and leaves nothing running."""

import logging
import os
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import yaml
from rich.console import Console
from rich.text import Text

from egomas_ros.bringup.plan import processes
from egomas_ros.bringup.supervisor import Supervisor, running
from egomas_ros.cli._demo_team import SAMPLE_QUESTIONS, questions_about
from egomas_ros.cli._progress import progress
from egomas_ros.cli._replies import print_reply
from egomas_ros.errors import UnavailableError
from egomas_ros.memory.reader import Memory
from egomas_ros.nodes.client.progress import TeamWatch
from egomas_ros.nodes.client.team import TeamClient
from egomas_ros.nodes.common.dds import private_domain
from egomas_ros.perception.sources import Source
from egomas_ros.records import Event, Request, Scope
from egomas_ros.settings.team import Team
from egomas_ros.text.terminal import plain
from egomas_ros.times import SECOND, Calendar

_log = logging.getLogger(__name__)

_START_UP = 180.0


def run_demo(team: Team, requests: Sequence[Request], keep: Path | None) -> None:
    """Play the team's sources through real nodes, then print the events and the answers."""
    with tempfile.TemporaryDirectory(prefix="egomas-demo-") as name:
        folder, began = Path(name), time.time_ns()
        file, memory = folder / "team.yaml", (keep or folder / "memory.db").expanduser()
        file.write_text(yaml.safe_dump(team.model_dump(mode="json", exclude_unset=True)))
        os.environ.update(private_domain(), ROS_LOG_DIR=str(folder / "logs"))
        planned = processes(file, memory=memory, data_dir=folder)
        with running(planned, logs=folder / "logs") as nodes, TeamClient(team, wait=60) as client:
            events = _follow(team, nodes, client)
            stored, console = Memory(memory), Console()
            _print_events(events, stored.calendar, console)
            for request in requests or _questions(team, stored, began):
                console.print()
                console.print(Text(f"? {plain(request.question)}", "bold"), soft_wrap=True)
                print_reply(client.ask(request))
    if keep:
        _log.info('\nAsk more with: egomas ask --memory %s "QUESTION"', keep)
        _log.info("See it with: egomas console --memory %s", keep)


def _questions(team: Team, memory: Memory, since: int) -> list[Request]:
    texts: Sequence[str] = SAMPLE_QUESTIONS
    if not Source(team.robots[0].source).is_sample:
        texts = questions_about(list(memory.observations(Scope(since))))
    # Asked as the cameras stop. Looking again would add a download and minutes on a CPU.
    now = memory.calendar.iso(memory.span()[1] + SECOND)
    return [Request(question=text, now=now, look_again="off") for text in texts]


def _follow(team: Team, nodes: Supervisor, client: TeamClient) -> list[Event]:
    """Wait until everything is captioned, stored and merged, and give the events."""
    watch, names = TeamWatch(client.node, team.namespace), [robot.name for robot in team.robots]
    heard: list[Event] = []
    watch.on_events(heard.append)
    lengths = [Source(robot.source).duration() for robot in team.robots]
    model, most_waiting, done = team.models.caption.name, 1, 0.0
    _log.info("Robots: %s. Their cameras play for %.0f s.", ", ".join(names), max(lengths))
    _log.info("%s captions what changes. Its first use downloads it.", model)
    began = time.monotonic()
    frames = sum(robot.fps * seconds for robot, seconds in zip(team.robots, lengths, strict=True))
    with progress("Watching") as advance:
        while not watch.finished(names):
            time.sleep(0.2)
            nodes.check()
            _check(watch, names, overdue=time.monotonic() - began > _START_UP)
            beats = list(filter(None, map(watch.heartbeat, names)))
            waiting = sum(beat.pending for beat in beats)
            most_waiting = max(most_waiting, waiting)
            # Half for playing, and half for the model's catching up.
            played = min(sum(beat.received for beat in beats), frames)
            advance(done := max(done, played * (1 - waiting / most_waiting / 2)), frames)
    latest = {event.window_start: event.build for event in sorted(heard, key=lambda e: e.build)}
    return [event for event in heard if event.build == latest[event.window_start]]


def _check(watch: TeamWatch, names: Sequence[str], *, overdue: bool) -> None:
    if watch.memory_problem:
        raise UnavailableError(f"the memory is failing: {watch.memory_problem}")
    for name in names:
        beat = watch.heartbeat(name)
        if beat and beat.detail:
            raise UnavailableError(f"{name} cannot caption: {beat.detail}")
        if overdue and not (beat and beat.received):
            raise UnavailableError(f"no frames reach {name}; does a firewall block loopback UDP?")


def _print_events(events: Sequence[Event], calendar: Calendar, console: Console) -> None:
    console.print(Text("Events", "bold"))
    for event in sorted(events, key=lambda event: event.start):
        when = calendar.local(event.start).strftime("%H:%M:%S")
        agents = plain(", ".join(event.agents))
        line = Text.assemble((f"  {when}  ", "dim"), (agents, "cyan"), "  ", plain(event.what))
        console.print(line, soft_wrap=True)
