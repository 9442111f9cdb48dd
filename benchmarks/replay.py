"""Replays recordings over ROS, and compares the memory and the time with `egomas ingest`.

python benchmarks/replay.py ../shared/data/ma-egoqa
"""

from __future__ import annotations

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from egomas_ros.bringup.plan import processes
from egomas_ros.bringup.supervisor import running
from egomas_ros.memory.reader import Memory
from egomas_ros.nodes.common.dds import private_domain

TARGET = 500  # Observations a second.


def cpu() -> float:
    """Give the processor seconds of the children that have ended. Other load hardly moves it."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def egomas(*arguments: object) -> float:
    """Run a command, and give its seconds."""
    began = time.monotonic()
    command = [sys.executable, "-m", "egomas_ros", *map(str, arguments)]
    subprocess.run(command, check=True, stdout=sys.stderr)
    return time.monotonic() - began


def replay(team: Path, bags: Path, memory: Path) -> float:
    """Give the seconds from starting the nodes until all is stored and merged."""
    began = time.monotonic()
    with running(processes(team, bags=bags, rate=0, memory=memory), env=private_domain()) as nodes:
        nodes.wait("replay")
        return time.monotonic() - began


def main() -> None:
    """Exit 1 if the memories differ or the replay is too slow."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("paths", nargs="+", type=Path, help="Logs, EgoLife or MA-EgoQA folders.")
    paths = parser.parse_args().paths
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        team = folder / "team.yaml"
        team.write_text("data_dir: .\nmodels: {embed: null, read: null, judge: null}\n")
        plain = egomas("ingest", "--team", team, "--memory", folder / "ingested.db", *paths)
        plain_cpu = cpu()
        egomas("bag", "--team", team, "--out", folder / "bags", *paths)
        before = cpu()
        over_ros = replay(team, folder / "bags", folder / "replayed.db")
        ros_cpu = cpu() - before
        ingested, replayed = Memory(folder / "ingested.db"), Memory(folder / "replayed.db")
        same = {
            "observations": list(ingested.observations()) == list(replayed.observations()),
            "events": list(ingested.events()) == list(replayed.events()),
            "calendar": ingested.calendar == replayed.calendar,
        }
        count, events = replayed.count_observations(), sum(replayed.count_events().values())
    print(f"{count} observations and {events} events")
    for what, equal in same.items():
        print(f"{what}: {'the same' if equal else 'DIFFERENT'}")
    print(f"ingest: {plain:.1f} s, {count / plain:.0f} a second, {plain_cpu:.1f} CPU s")
    print(f"replay: {over_ros:.1f} s, {count / over_ros:.0f} a second, {ros_cpu:.1f} CPU s")
    print(f"replay takes {over_ros / plain:.2f} times as long, start-up included")
    sys.exit(not all(same.values()) or count / over_ros < TARGET)


if __name__ == "__main__":
    main()
