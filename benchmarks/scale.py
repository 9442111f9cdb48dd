"""Measures one of the memories that `scale_build.py` makes, beside plain SQLite in the same run.

    python benchmarks/scale.py FOLDER/full/memory.db [--parts search,store,nodes,keeping]

`search` only reads. The others work on a copy, beside the memory. Prints JSON.
"""

from __future__ import annotations

import argparse
import json
import math
import os
import random
import shutil
import sqlite3
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import fleet
from scale_build import store_windows

from egomas_ros.answering.answerer import Answerer
from egomas_ros.memory.backup import back_up
from egomas_ros.memory.events.building import build_window
from egomas_ros.memory.events.from_words import WordEvents
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal import forget
from egomas_ros.memory.removal.retention import expire
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import MAX_BATCH, Request, Scope
from egomas_ros.settings.memory import MemorySettings
from egomas_ros.settings.team import Team
from egomas_ros.times import DAY

NO_MODELS = dict.fromkeys(("embed", "read", "judge", "image_text"))
_SEARCHES = (
    "Where is the {state} {thing}?",
    "Who {act} the {thing} in the {place}?",
    "Was there a {state} {thing} {spot} today?",
    "What did {robot} see near the {thing}?",
    "Did anyone see a {rare} yesterday?",
)
_WINDOWS = 10  # Stored for each measurement.


def searches(count: int) -> list[str]:
    """Make questions about things as common as they are in the captions."""
    draw = random.Random(7)
    return [
        _SEARCHES[number % len(_SEARCHES)].format(
            thing=draw.choices(fleet.THINGS, cum_weights=fleet.COMMONNESS)[0],
            state=draw.choice(fleet.STATES),
            act=draw.choice(fleet.ACTS),
            place=draw.choice(fleet.PLACES),
            spot=draw.choice(fleet.SPOTS),
            rare=draw.choice(fleet.RARE_THINGS),
            robot=f"robot{draw.randint(1, fleet.ROBOTS):02}",
        )
        for number in range(count)
    ]


@dataclass(frozen=True)
class Timed:
    """A result, and its seconds. CPU time is the one to trust on a machine that is not idle."""

    result: Any
    wall: float
    cpu: float

    def seconds(self) -> dict[str, float]:
        """Give both, rounded."""
        return {"wall_s": round(self.wall, 2), "cpu_s": round(self.cpu, 2)}


def _timed(work: Callable[[], Any]) -> Timed:
    wall, cpu = time.perf_counter(), time.process_time()
    return Timed(work(), time.perf_counter() - wall, time.process_time() - cpu)


def _spread(runs: Sequence[Timed]) -> dict[str, int]:
    spread = {}
    for clock in ("wall", "cpu"):
        ordered = sorted(round(getattr(run, clock) * 1000) for run in runs)
        for name, share in (("median", 0.5), ("p95", 0.95), ("most", 1)):
            spread[f"{clock}_{name}_ms"] = ordered[math.ceil(len(ordered) * share) - 1]
    return spread


def measure_search(path: Path, team: Team) -> dict[str, Any]:
    """Time retrieval and "last seen". The peer scans the table, and so also gives the truth."""
    memory = Memory(path)
    answerer = Answerer(memory, team)
    warming = _timed(answerer.warm_up)  # As the QA node does when it starts.
    times = [_timed(partial(answerer.search, Request(question=q))) for q in searches(100)]
    things = [*fleet.THINGS[:4], *fleet.THINGS[20:60:10], *fleet.RARE_THINGS[:4]]
    asked, right = [], 0
    for thing in things:
        request = Request(question=f"When was the {thing} last seen?", look_again="off")
        asked.append(_timed(partial(answerer.ask, request)))
        reply = asked[-1].result
        sql = "SELECT start FROM observations WHERE text LIKE ? ORDER BY start DESC LIMIT 1"
        last = memory.db.execute(sql, [f"% {thing}%"]).fetchone()
        cited = [memory.calendar.parse(evidence.start) for evidence in reply.evidence]
        right += last[0] in cited if last else reply.status == "not_observed"
    sql = "SELECT max(start), count(*) FROM observations WHERE text LIKE '% ladder%'"
    scan = _timed(lambda: memory.db.execute(sql).fetchone())
    return {
        "warming_up": warming.seconds(),
        "retrieval": _spread(times),
        "last_seen": _spread(asked) | {"right": f"{right} of {len(things)}"},
        "peer_scan": scan.seconds(),
    }


def _plain_sqlite(path: Path, numbers: range) -> float:
    rows = [(o.agent, o.start, o.text, o.place) for n in numbers for o in fleet.observations(n)]
    with closing(sqlite3.connect(path)) as db:
        db.executescript("""
            PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;
            CREATE VIRTUAL TABLE plain USING fts5(agent, start UNINDEXED, text, place);""")
        began = time.perf_counter()
        for at in range(0, len(rows), MAX_BATCH):
            with db:
                db.executemany("INSERT INTO plain VALUES (?, ?, ?, ?)", rows[at : at + MAX_BATCH])
        return time.perf_counter() - began


def next_windows(path: Path, count: int) -> range:
    """Give the numbers of the fleet's windows that follow those in a memory."""
    with closing(Memory(path)) as memory:
        first = memory.count_observations() // fleet.PER_WINDOW
    return range(first, first + count)


def measure_store(path: Path, team: Team) -> dict[str, Any]:
    """Time further storing and merging. The peer fills an empty FTS5 table, checking nothing."""
    numbers, count = next_windows(path, _WINDOWS), _WINDOWS * fleet.PER_WINDOW
    with MemoryWriter(path, team, holder="scale.py") as writer:
        cpu, wall = store_windows(writer, numbers)
        merges = [
            partial(build_window, writer, WordEvents(), fleet.window_start(n)) for n in numbers
        ]
        merging = [_timed(merge) for merge in merges]
    return {
        "stored_a_second": round(count / wall),
        "stored_a_cpu_second": round(count / cpu),
        "peer_stored_a_second": round(count / _plain_sqlite(path.with_name("peer.db"), numbers)),
        "merging_a_window": _spread(merging),
    }


def measure_keeping(path: Path, team: Team) -> dict[str, Any]:
    """Time a backup, the expiry of one window, and forgetting one robot."""
    with MemoryWriter(path, team, holder="scale.py") as writer:
        backup = _timed(partial(back_up, writer.memory, path.with_name("backup.db")))
        next_day = fleet.window_start(1) + DAY
        expiry = _timed(partial(expire, writer, MemorySettings(keep_days=1), next_day))
        robot = Scope(agents=("robot07",))
        removal = _timed(partial(forget.remove, writer, robot, writer.memory.span()[1]))
        scrub = _timed(partial(forget.scrub, writer))
    steps = {"backup": backup, "expiry": expiry, "removal": removal, "scrub": scrub}
    return {name: step.seconds() for name, step in steps.items()}


@contextmanager
def _copy_of(path: Path) -> Iterator[Path]:
    with tempfile.TemporaryDirectory(dir=path.parent) as folder:
        shutil.copy(path, folder)
        shutil.copytree(f"{path}.index", Path(folder, f"{path.name}.index"))
        with (copy := Path(folder, path.name)).open("rb") as file:
            os.fsync(file.fileno())  # Or the first commit would wait for it.
        yield copy


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("memory", type=Path)
    parser.add_argument("--parts", default="search,store,nodes,keeping")
    parser.add_argument("--no-models", action="store_true", help="In `search`, load none.")
    options = parser.parse_args()
    path, parts, plain = options.memory, options.parts.split(","), Team(models=NO_MODELS)
    with closing(Memory(path)) as memory:
        index = [file for file in Path(f"{path}.index").rglob("*") if file.is_file()]
        report = {
            "observations": memory.count_observations(),
            "events": sum(memory.count_events().values()),
            "file_mb": round(path.stat().st_size / 1e6),
            "index_mb": round(sum(file.stat().st_size for file in index) / 1e6),
        }
    if "search" in parts:
        report |= measure_search(path, plain if options.no_models else Team())
    if {"store", "nodes", "keeping"} & set(parts):
        with _copy_of(path) as copy:
            report |= measure_store(copy, plain) if "store" in parts else {}
            if "nodes" in parts:
                from scale_nodes import measure_nodes

                report |= measure_nodes(copy, next_windows(copy, _WINDOWS), searches(40))
            report |= measure_keeping(copy, plain) if "keeping" in parts else {}
    print(json.dumps(report | {"load": round(os.getloadavg()[0], 1)}, indent=1))


if __name__ == "__main__":
    main()
