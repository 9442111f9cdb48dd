"""The part of `scale.py` that starts the base's real nodes on a memory.

    python benchmarks/scale_nodes.py FOLDER/full/memory.db

By itself, it times only the first question after a start, on a copy of the memory. Prints JSON.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import fleet
import psutil
from scale_timing import timed

from egomas_ros.bringup.plan import processes
from egomas_ros.bringup.supervisor import Supervisor, running
from egomas_ros.memory.index.search import Search
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.forget import cache_folder
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.messages import observation_message
from egomas_ros.nodes.client.team import TeamClient
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.dds import private_domain
from egomas_ros.records import MAX_BATCH, Request, Scope
from egomas_ros.settings.team import Team

_AT_THE_START = ("When was the box last seen?", "When was the pallet last seen?")
_NO_PLANNER = {"plan": None}  # It loads after the rest, and these questions do not need it.


@contextmanager
def _base(path: Path, **settings: Any) -> Iterator[Supervisor]:
    (file := path.with_name("team.yaml")).write_text(json.dumps(settings))
    base = processes(file, robots=[], memory=path, data_dir=path.parent)
    with running(base, logs=path.parent / "logs") as supervisor:
        yield supervisor


def _store(client: Any, batch: Sequence[Any] = ()) -> None:
    while client.wait_for_service(60):
        call = client.call_async(client.srv_type.Request(observations=batch))
        deadline = time.monotonic() + (10 if batch else 0.5)
        while not call.done() and time.monotonic() < deadline:
            time.sleep(0.002)
        if call.done() and call.result().committed:
            return
    raise SystemExit("the memory node does not reply")


def _through_dds(client: Any, path: Path, numbers: range) -> dict[str, int]:
    """Drain a backlog until its last can be found, while another robot calls now and then."""
    made = [observation_message(ros.make, o) for n in numbers for o in fleet.observations(n)]
    search, scope = Search(Memory(path)), Scope(since=fleet.window_start(numbers[0]))
    batches = [made[at : at + MAX_BATCH] for at in range(0, len(made), MAX_BATCH)]
    began = time.perf_counter()
    waits = []
    with ThreadPoolExecutor(1) as robot:
        calls = [robot.submit(_store, client, batch) for batch in batches]
        while not calls[-1].done():
            called = time.perf_counter()
            _store(client, made[:1])
            waits.append(time.perf_counter() - called)
            time.sleep(0.2)
    while search.count(None, scope) < len(made):
        time.sleep(0.1)
        search.refresh()
    return {
        "stored_a_second_through_dds": round(len(made) / (time.perf_counter() - began)),
        "another_robot_waited_ms": round(max(waits) * 1000),
    }


def _crowd(team: TeamClient, questions: Sequence[str]) -> dict[str, Any]:
    def ask(question: str) -> tuple[str, float]:
        began = time.perf_counter()
        return team.ask(Request(question=question)).status, time.perf_counter() - began

    with ThreadPoolExecutor(len(questions)) as callers:
        replies = list(callers.map(ask, questions))
    slowest = {status: round(seconds, 2) for status, seconds in sorted(replies)}
    return {"replies": Counter(status for status, _ in replies), "slowest_s": slowest}


def _cpu(base: Supervisor, node: str) -> float:
    return sum(psutil.Process(base.pid(node)).cpu_times()[:2])


def _peak_mb(pid: int) -> int:
    status = Path(f"/proc/{pid}/status").read_text()
    return round(int(status.split("VmHWM:")[1].split()[0]) * 1024 / 1e6)


def _seconds(work: Callable[[], object]) -> float:
    return round(timed(work).wall, 1)


def _first_and_later(path: Path) -> dict[str, float]:
    """Ask as the base starts, and then while the vocabulary is being embedded."""
    shutil.rmtree(cache_folder(Memory(path)), ignore_errors=True)
    first, later = (Request(question=q, look_again="off", time_limit=600) for q in _AT_THE_START)
    with TeamClient(wait=60) as team, _base(path, models=_NO_PLANNER):
        figures = {"first_s": _seconds(partial(team.ask, first))}
        time.sleep(1)
        figures["later_s"] = _seconds(partial(team.ask, later))
    shutil.rmtree(cache_folder(Memory(path)), ignore_errors=True)
    team_file = path.with_name("team.yaml")
    command = [sys.executable, "-m", "egomas_ros", "ask", "--memory", path, "--team", team_file]
    one_shot = partial(subprocess.run, [*command, first.question], check=True, capture_output=True)
    return figures | {"one_shot_s": _seconds(one_shot)}


def measure_start(path: Path) -> dict[str, Any]:
    """Time the first question after a start. The peer is tiny, so only its models load."""
    os.environ.update(private_domain())
    with tempfile.TemporaryDirectory() as folder:
        with MemoryWriter(peer := Path(folder, "m.db"), Team(), holder="scale_nodes.py") as writer:
            writer.add(islice(fleet.observations(0), 200))
        _first_and_later(peer)  # So that the models' files have been read once.
        alone = _first_and_later(peer)
    words = len(Search(Memory(path)).vocabulary())
    return {"words": words, "after_a_start": _first_and_later(path), "peer_after_a_start": alone}


def measure_nodes(path: Path, numbers: range, questions: Sequence[str]) -> dict[str, Any]:
    """Start the base with no models for start-up and storing, then with the default ones."""
    os.environ.update(private_domain())
    report: dict[str, Any] = {}
    with TeamClient(wait=60) as team:
        client = team.node.create_client(
            ros.interface("egomas_ros/srv/StoreObservations"), ros.STORE
        )
        began = time.perf_counter()
        with _base(path, models=dict.fromkeys(("embed", "read", "judge", "image_text"))) as base:
            _store(client)
            report["start_to_storing_s"] = round(time.perf_counter() - began, 1)
            reply = team.ask(Request(question="When was the ladder last seen?"))
            report["start_to_answer_s"] = round(time.perf_counter() - began, 1)
            assert reply.status == "answered", reply
            started = {node: round(_cpu(base, node), 1) for node in ("memory", "qa")}
            report |= {"start_cpu_s": started} | _through_dds(client, path, numbers)
            spent, count = _cpu(base, "memory") - started["memory"], len(numbers) * fleet.PER_WINDOW
            report["stored_a_cpu_second_through_dds"] = round(count / spent)
    report |= measure_start(path)
    with TeamClient(wait=60) as team, _base(path) as base:
        team.ask(Request(question=questions[0], time_limit=600))
        report["8_callers"] = _crowd(team, questions[:8])
        report[f"{len(questions)}_callers"] = _crowd(team, questions)
        report["peak_mb_with_models"] = {n: _peak_mb(base.pid(n)) for n in ("memory", "qa")}
    return report


if __name__ == "__main__":
    from scale_retrieval import copy_of

    with copy_of(Path(sys.argv[1])) as copy:
        print(json.dumps(measure_start(copy), indent=1))
