"""Runs a real team through random faults, and checks that what is lost lies in a narrow gap.

    python benchmarks/faults.py [--faults 100] [--robots 3] [--seed 1]

The last robot boots with no address. What was stored is then sent again with no faults, and the
two memories' events are compared. Prints JSON, and exits 1 if a check fails. `fault_kinds.py` has
the faults, and `testbed.py` says what it needs.
"""

from __future__ import annotations

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import closing
from dataclasses import replace
from pathlib import Path
from typing import Any

import fault_sensor
import testbed
from fault_kinds import FAULTS
from fault_team import Team
from testbed import Host, Robot

from egomas_ros.memory.gaps import LOST, find_gaps
from egomas_ros.memory.index.writer import open_generation
from egomas_ros.memory.reader import Memory
from egomas_ros.perception.frames.store import FrameStore
from egomas_ros.records import Observation, Scope
from egomas_ros.times import DAY, HOUR, SECOND

_PASSING = ["kill", "cut", "loss", "restart", "kill", "full disk", "kill", "cut", "loss", "kill"]
_LASTING = [kind for kind in FAULTS if kind not in _PASSING]
KINDS = [*_PASSING, *_LASTING, "kill", "cut"]  # One round.
WINDOW = 4
_MARGIN = 10  # Seconds by which a gap may, on average, be wider than what was lost in it.


def _suffer(team: Team, options: argparse.Namespace) -> dict[str, Any]:
    draw, late = random.Random(options.seed), team.robots[-1]
    team.wait(lambda: team.heard_from() and team.ledgers[late].taken())
    stranded = late.name not in team.heard_from()
    late.get_address()
    began = time.monotonic()
    joined = team.wait(lambda: len(team.heard_from()) == len(team.robots))
    report = {"late_robot_joined": stranded and joined, "joined_in_s": time.monotonic() - began}
    kinds = [kind for kind in options.kinds if kind != "loss" or shutil.which("nft")]
    kinds = (kinds * options.faults)[: options.faults]
    for kind in draw.sample(kinds, len(kinds)):
        # One in ten outlasts the 20 s after which DDS gives a participant up.
        lasts = options.pace * (10 if draw.random() < 0.1 else draw.uniform(0.5, 3))
        team.faults.append(FAULTS[kind](team, random.Random(draw.random()), lasts))
        team.wait(lambda: False, draw.uniform(0.2, 1.8) * options.pace)
    team.wait(lambda: not team.faults, 3600)
    counts = {"faults": dict(Counter(kinds)), "signals": dict(team.signalled)}
    return report | counts | {"packets_dropped": team.dropped, "empty_outboxes_hit": team.idle}


def _gaps(memory: Memory, agent: str, since: int) -> dict[str, list[tuple[int, int]]]:
    """Give the spans that an answer would name as lost, by reason, joined where they overlap."""
    found, parse = find_gaps(memory, Scope(since, agents=(agent,)), 10**6), memory.calendar.parse
    gaps: dict[str, list[tuple[int, int]]] = {}
    for start, end, reason in sorted((parse(g.start), parse(g.end), g.reason) for g in found):
        if reason.startswith(LOST):
            joined = gaps.setdefault(reason.removeprefix(LOST), [])
            if joined and start <= joined[-1][1]:
                joined[-1] = joined[-1][0], max(end, joined[-1][1])
            else:
                joined.append((start, end))
    return gaps


def _losses(team: Team, memory: Memory, stored: list[Observation]) -> dict[str, Any]:
    kept = {(seen.id, seen.revision) for seen in stored}
    gone = {seen.id for seen in team.script if any(s.holds(seen) for s in team.forgotten)}
    causes: dict[str, Counter[str]] = {}
    taken, lost, seconds, unreported = 0, 0, 0, []
    for robot, ledger in team.ledgers.items():
        latest = {key: (revision, at) for (key, revision), at in sorted(ledger.taken().items())}
        starts = {at for k, (n, at) in latest.items() if (k, n) not in kept and k not in gone}
        outside, covered = set(starts), set[int]()
        for reason, spans in _gaps(memory, robot.name, team.script[0].start - HOUR).items():
            inside = {at for at in starts if any(start <= at <= end for start, end in spans)}
            own = {n for start, end in spans for n in range(start // SECOND, end // SECOND)}
            counts = {"gaps": len(spans), "seconds": len(own), "lost": len(inside)}
            causes.setdefault(reason, Counter()).update(counts)
            outside, covered = outside - inside, covered | own
        unreported += [f"{robot.name} {memory.calendar.iso(at)}" for at in outside]
        taken, lost, seconds = taken + len(latest), lost + len(starts), seconds + len(covered)
    # A robot knows what it has lost. A restored memory knows only how old it is.
    are_close = all(
        "restored" in reason or c["seconds"] <= c["lost"] / fault_sensor.RATE + _MARGIN * c["gaps"]
        for reason, c in causes.items()
    )
    # Faults overlap, so in a long run their times could excuse a gap over everything.
    recorded = len({(seen.agent, seen.start // SECOND) for seen in team.script})
    allowed = min(team.allowance, max(recorded / 2, 300))
    return {
        "reached_an_outbox": taken,
        "lost": lost,
        "lost_outside_a_gap": len(unreported),
        "first_outside": sorted(unreported)[:5],
        "gaps": causes,
        "seconds_of_gap": seconds,
        "seconds_allowed": round(allowed),
        "seconds_recorded": recorded,
        "gaps_narrow": are_close and seconds <= allowed,
        "forgotten_stays_so": not any(s.holds(seen) for s in team.forgotten for seen in stored),
    }


def _frames(team: Team) -> dict[str, Any]:
    """Each store must have gone on taking frames."""
    kept, is_recent = 0, True
    for robot in team.robots:
        with closing(FrameStore(team.file_of(robot, "frames"), 10**9, lambda _: None)) as store:
            stamps = [frame.stamp for frame in store.frames() if store.jpeg(frame)]
        kept += len(stamps)
        is_recent &= max(stamps, default=0) + DAY >= team.script[-1].start - 10 * SECOND
    return {"frames_kept": kept, "frames_go_on": is_recent}


def _compare(team: Team, memory: Memory, stored: list[Observation], calm: Memory) -> dict[str, Any]:
    index, events = open_generation(memory), list(memory.events())
    indexed = index and index.indexes["observations"].searcher().num_docs
    script = {(seen.id, seen.revision): seen for seen in team.script}
    pairs = [(seen, script.get((seen.id, seen.revision))) for seen in stored if seen.kind != "note"]
    pictures = [(memory.thumbnail(seen.id), sent.thumbnail) for seen, sent in pairs if sent]
    told_apart = {(o.agent, o.text if o.kind == "note" else o.start) for o in stored}
    return {
        "stored_twice": len(stored) - len(told_apart),
        "events": len(events),
        "windows_rebuilt": len({e.window_start for e in events if e.build > 1}),
        "events_equal": events == list(calm.events()),
        # The memory ends a revised one with its window.
        "observations_equal": all(
            sent and o == replace(sent, thumbnail=b"", end=min(o.end, sent.end))
            for o, sent in pairs
        ),
        "thumbnails_lost": sum(bool(sent) and not kept for kept, sent in pictures),
        "thumbnails_equal": all(not kept or kept == sent for kept, sent in pictures),
        "index_complete": indexed == len(stored) == memory.count_observations(),
        "file_intact": memory.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)],
    }


def run(folder: Path, options: argparse.Namespace) -> dict[str, Any]:
    """Run the script with faults, then what is left of it without, and compare."""
    models: dict[str, Any] = dict.fromkeys(("embed", "read", "judge", "image_text"))
    models["caption"] = {"name": "unused", "url": "http://127.0.0.1:1/v1"}  # There are no frames.
    settings = {"time_zone": "UTC", "memory": {"window": WINDOW, "grace": 2}, "models": models}
    (folder / "team.yaml").write_text(json.dumps(settings))
    os.environ["XDG_DATA_HOME"] = str(folder)  # So commands find no memory but the node's.
    (base := Host("base", folder)).be_the_switch()
    robots = [Robot(number + 1, folder, base) for number in range(options.robots)]
    for robot in robots[:-1]:
        robot.get_address()
    # Lasting faults wait for each other, and damage after the script's end would hit nothing.
    beyond = 12 if set(options.kinds[: options.faults]) <= set(_PASSING) else 40
    span = time.time_ns() // SECOND * SECOND, round(options.faults * options.pace * 1.1) + beyond
    script = [seen for robot in robots for seen in fault_sensor.script(robot.name, *span)]
    team = Team(base, robots, "faulty", script)
    report = _suffer(team, options)
    team.wait(lambda: False, 5)  # For a robot that has just been stopped to find its losses.
    report["settled"], report["answers"] = team.wait(team.is_settled), team.wait(team.answers, 60)
    report["failures"] = team.failures + [one for s in team.services for one in s.crashes]
    stored = list((memory := team.stop()).observations())
    report |= _losses(team, memory, stored) | _frames(team)
    calm = Team(base, robots, "calm", stored)
    del calm.services[1]  # Nobody asks it anything.
    report["calm_run_settled"] = calm.wait(calm.is_settled)
    return report | _compare(team, memory, stored, calm.stop())


def main() -> None:
    """Print the report."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--faults", type=int, default=100)
    parser.add_argument("--robots", type=int, default=3, choices=range(2, 51), metavar="2..50")
    parser.add_argument("--pace", type=float, default=3.0, help="Mean seconds between faults.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--kinds", nargs="+", default=KINDS, choices=FAULTS, metavar="KIND")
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
    counts = ("lost_outside_a_gap", "stored_twice", "failures")
    sys.exit(1 if failed or any(report[key] for key in counts) else 0)


if __name__ == "__main__":
    main()
