"""Measures the memories that `scale_build.py` makes, beside plain SQLite in the same run.

    python benchmarks/scale.py FOLDER [--parts operations,retrieval,store,nodes,keeping]

`operations` asks the tenth and the full size, and the rest measure one size. The first two parts
only read, and the others work on a copy beside the memory. Prints JSON, and a table to stderr.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import sqlite3
import sys
import time
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import Any

import fleet
from scale_build import SIZES, store_windows
from scale_keeping import measure_keeping
from scale_operations import NO_MODELS, as_table, measure_operations
from scale_retrieval import copy_of, measure_retrieval
from scale_timing import spread, timed

from egomas_ros.memory.events.builders import without_a_model
from egomas_ros.memory.events.building import build_window
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import MAX_BATCH
from egomas_ros.settings.team import Team

_PARTS = ("operations", "retrieval", "store", "nodes", "keeping")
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
        merge = partial(build_window, writer, without_a_model(writer.memory))
        merging = [timed(partial(merge, fleet.window_start(number))) for number in numbers]
    return {
        "stored_a_second": round(count / wall),
        "stored_a_cpu_second": round(count / cpu),
        "peer_stored_a_second": round(count / _plain_sqlite(path.with_name("peer.db"), numbers)),
        "merging_a_window": spread(merging),
    }


def _sizes(path: Path) -> dict[str, Any]:
    index = [file for file in Path(f"{path}.index").rglob("*") if file.is_file()]
    with closing(Memory(path)) as memory:
        return {
            "observations": memory.count_observations(),
            "events": sum(memory.count_events().values()),
            "file_mb": round(path.stat().st_size / 1e6),
            "index_mb": round(sum(file.stat().st_size for file in index) / 1e6),
        }


def _on_a_copy(path: Path, parts: set[str]) -> dict[str, Any]:
    report, plain = {}, Team(models=NO_MODELS)
    with copy_of(path, path.parent) as copy:
        report |= measure_store(copy, plain) if "store" in parts else {}
        if "nodes" in parts:
            from scale_nodes import measure_nodes

            report |= measure_nodes(copy, next_windows(copy, _WINDOWS), searches(40))
        return report | (measure_keeping(copy, plain) if "keeping" in parts else {})


def main() -> None:
    """Print the figures."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--parts", default=",".join(_PARTS))
    parser.add_argument("--size", choices=SIZES, default="full", help="For all but `operations`.")
    parser.add_argument("--only", default="", help="Ask the questions that match this pattern.")
    parser.add_argument("--release", type=Path, help="The folder of the first release's code.")
    options = parser.parse_args()
    if not (parts := set(options.parts.split(","))).issubset(_PARTS):
        parser.error(f"the parts are {', '.join(_PARTS)}")
    paths = {size: options.folder / size / "memory.db" for size in SIZES}
    report = _sizes(path := paths[options.size])
    if "operations" in parts:
        report |= measure_operations(paths["tenth"], paths["full"], options.only)
        print(as_table(report), file=sys.stderr, flush=True)
    if "retrieval" in parts:
        report |= measure_retrieval(path, searches(100), options.release)
    if parts & {"store", "nodes", "keeping"}:
        report |= _on_a_copy(path, parts)
    print(json.dumps(report | {"load": round(os.getloadavg()[0], 1)}, indent=1))


if __name__ == "__main__":
    main()
