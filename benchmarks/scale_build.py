"""Builds the memories that `scale.py` measures: 50 robots for 0.9, 9 and 90 days.

    python benchmarks/scale_build.py FOLDER [--seconds N] [--up-to tenth] [--repeat]

It resumes where it stopped, so it may be run in parts. The full size takes about 3 GB.
"""

from __future__ import annotations

import argparse
import json
import re
import shutil
import sqlite3
import time
from contextlib import closing
from pathlib import Path

import fleet

from egomas_ros.memory.events.builders import without_a_model
from egomas_ros.memory.events.building import build_window
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import MAX_BATCH
from egomas_ros.settings.team import Team

SIZES = {"hundredth": 43, "tenth": 432, "full": 4320}  # Windows, of 1,000 observations each.
_STEP = 20  # Windows between commits of the index.


_TURNED = "substr({0}, :turn + 1) || substr({0}, 1, :turn)"
_COPY = f"""
    INSERT INTO observations SELECT NULL, agent, start + :later, "end" + :later, text, kind,
        speaker, place, camera, {_TURNED.format("id")}, revision, pose, run_id, frame, model,
        iif(extra IS NULL, NULL, moved_on(extra, :turn, :later))
        FROM observations WHERE start < :end;
    INSERT INTO facts SELECT topic, iif(topic = 'track', {_TURNED.format("name")}, name),
        stamp + :later, {_TURNED.format("observation")} FROM facts WHERE +stamp < :end;
    INSERT INTO events SELECT NULL, start + :later, "end" + :later, what, "where", who, how, agents,
        (SELECT json_group_array({_TURNED.format("value")}) FROM json_each(observation_ids)), model,
        {_TURNED.format("events.id")}, builder, window_start + :later, build
        FROM events WHERE window_start < :end;
    INSERT INTO windows SELECT start + :later, change FROM windows WHERE start < :end;
    INSERT INTO builds SELECT builder, window_start + :later, change, build, provisional, events
        FROM builds WHERE window_start < :end;
    UPDATE kinds SET observations = observations / :turn * (:turn + 1);
    UPDATE agents SET observations = observations / :turn * (:turn + 1),
        last = last + :later / :turn"""

_TIME = re.compile(r'("(?:since|at)\\":)(\d+)')
_TRACK = re.compile(r'("track\\":\\")(\w+)')


def _moved_on(extra: str, turn: int, later: int) -> str:
    """Give a copy's facts their own times and tracks."""
    extra = _TIME.sub(lambda found: f"{found[1]}{int(found[2]) + later}", extra)
    return _TRACK.sub(lambda found: found[1] + found[2][turn:] + found[2][:turn], extra)


def store_windows(writer: MemoryWriter, numbers: range) -> tuple[float, float]:
    """Store and index some windows as robots would send them. Gives CPU and wall seconds."""
    made = [seen for number in numbers for seen in fleet.observations(number)]
    cpu, wall = time.process_time(), time.perf_counter()
    for at in range(0, len(made), MAX_BATCH):
        writer.add(made[at : at + MAX_BATCH])
    writer.sync_index()
    return time.process_time() - cpu, time.perf_counter() - wall


def _grow(path: Path, windows: int, deadline: float) -> bool:
    with MemoryWriter(path, Team(time_zone="UTC"), holder="scale_build.py") as writer:
        builder = without_a_model(writer.memory)
        while time.monotonic() < deadline:
            done = writer.memory.count_observations() // fleet.PER_WINDOW
            if stale := list(writer.memory.stale_windows(builder.name))[-_STEP:]:
                began = time.process_time()
                for window in stale:
                    build_window(writer, builder, window)
                writer.sync_index()
                step = {"merged": len(stale), "cpu": time.process_time() - began}
            elif numbers := range(done, min(done + _STEP, windows)):
                step = {"stored": len(numbers), "cpu": store_windows(writer, numbers)[0]}
            else:
                return True
            print(json.dumps({"windows": done, **step}), flush=True)
    return False


def _repeat(path: Path, windows: int) -> None:
    """Fill a memory with copies of what it holds, each later in time and with ids of its own."""
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA cache_size = -1000000")
        db.create_function("moved_on", 3, _moved_on)
        (held,) = db.execute("SELECT count(*) FROM windows").fetchone()
        end = fleet.window_start(held)
        for turn in range(1, windows // held):
            values = {"turn": turn, "later": turn * (end - fleet.window_start(0)), "end": end}
            for statement in _COPY.split(";"):
                db.execute(statement, values)


def main() -> None:
    """Grow each size from a copy of the one before."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--seconds", type=float, default=float("inf"), help="Stop after so long.")
    parser.add_argument("--up-to", choices=SIZES, default="full")
    parser.add_argument(
        "--repeat",
        action="store_true",
        help="Make the full size of ten copies of the tenth, which is quicker.",
    )
    options = parser.parse_args()
    deadline, smaller = time.monotonic() + options.seconds, None
    for size, windows in SIZES.items():
        path = options.folder / size / "memory.db"
        if smaller and not path.parent.exists():
            unmarked = shutil.ignore_patterns("finished")
            shutil.copytree(
                smaller.parent, options.folder / "copy", ignore=unmarked, dirs_exist_ok=True
            )
            (options.folder / "copy").rename(path.parent)
        if not (finished := path.with_name("finished")).exists():
            if options.repeat and size == "full":
                _repeat(path, windows)
            if not _grow(path, windows, deadline):
                raise SystemExit(f"{size} is not finished; run this again")
            finished.touch()
        if size == options.up_to:
            return
        smaller = path


if __name__ == "__main__":
    main()
