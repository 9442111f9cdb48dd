"""Asks every operation about a whole memory, beside a plain scan of its table. No model is used."""

from __future__ import annotations

import multiprocessing
import re
import statistics
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import Any

from scale_questions import ON_FACTS, ON_TEXT, Asked
from scale_timing import timed

from egomas_ros.answering.answerer import Answerer
from egomas_ros.answering.timeline.operations.outcome import CUT_SHORT
from egomas_ros.memory.reader import Memory
from egomas_ros.records import UNFINISHED, Reply, Request
from egomas_ros.settings.team import Team

NO_MODELS = dict.fromkeys(("embed", "read", "judge", "plan", "image_text"))
SCANS, MEGABYTES, GROWTH = 3, 200, 12  # The targets.
_SCAN = "SELECT max(start), count(*) FROM observations WHERE text LIKE '% ladder%'"
_STAMP = re.compile(r"^(\d{4}-\S{14}).*")


@cache
def _answerer(path: Path) -> Answerer:
    answerer = Answerer(Memory(path), Team(models=NO_MODELS, answering={"planner": "rules"}))
    answerer.ask(Request(question="Did anyone see a zebra?", look_again="off"))  # Opens the index.
    return answerer


def _megabytes(key: str) -> float:
    return int(re.findall(rf"{key}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1000


def _scan(path: Path) -> float:
    return timed(lambda: Memory(path).db.execute(_SCAN).fetchone()).cpu


def _is_right(path: Path, asked: Asked, reply: Reply) -> bool | None:
    if not asked.truth:
        return asked.says in reply.answer if asked.says else None
    given = reply.value if isinstance(reply.value, list | tuple) else [reply.value]
    given = [_STAMP.sub(r"\1", one) if isinstance(one, str) else one for one in given]
    truth = [one for (one,) in Memory(path).db.execute(asked.truth)]
    return None not in given and sorted(given) == sorted(truth)


def _ask(path: Path, asked: Asked) -> dict[str, Any]:
    Path("/proc/self/clear_refs").write_text("5")  # The peak begins anew.
    before, request = _megabytes("VmRSS"), Request(question=asked.question, look_again="off")
    run = timed(partial(_answerer(path).ask, request))
    reply, added = run.result, _megabytes("VmHWM") - before
    is_cut = reply.status == "timed_out" or reply.reason == UNFINISHED or CUT_SHORT in reply.answer
    return {
        "cpu_s": run.cpu,
        "wall_s": run.wall,
        "added_mb": round(added),
        "cut_short": is_cut,
        "right": _is_right(path, asked, reply),
        "answer": reply.answer[:80],
    }


def _apart(work: Callable[..., Any], *given: object) -> Any:
    """Do it in a copy of this process, so that no question gains by another's caches or heap."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork")) as pool:
        return pool.submit(work, *given).result()


def _misses(small: dict[str, Any], large: dict[str, Any], growth: float) -> list[str]:
    tests = {
        "time": max(small["scans"], large["scans"]) > SCANS,
        "memory": max(small["added_mb"], large["added_mb"]) > MEGABYTES,
        "growth": growth > GROWTH,
        "cut short": small["cut_short"] or large["cut_short"],
        "wrong": False in (small["right"], large["right"]),
    }
    return [name for name, is_missed in tests.items() if is_missed]


def measure_operations(tenth: Path, full: Path, only: str = "") -> dict[str, Any]:
    """Give each question's figures at both sizes. `only` is a pattern for those to ask."""
    sizes, rows = {"tenth": tenth, "full": full}, []
    for path in sizes.values():
        _answerer(path)
    scans = {size: statistics.median(_scan(path) for _ in range(5)) for size, path in sizes.items()}
    for on, questions in (("text", ON_TEXT), ("facts", ON_FACTS)):
        for asked in questions:
            if re.search(only, f"{on} {asked.operation} {asked.question}"):
                row = {size: _apart(_ask, path, asked) for size, path in sizes.items()}
                for size, scan in scans.items():
                    row[size]["scans"] = round(row[size]["cpu_s"] / scan, 2)
                growth = round(row["full"]["cpu_s"] / row["tenth"]["cpu_s"], 1)
                misses = _misses(row["tenth"], row["full"], growth)
                named = {"on": on, "operation": asked.operation, "question": asked.question}
                rows.append(named | row | {"growth": growth, "misses": misses})
    return {"peer_scan_s": scans, "operations": rows}


def as_table(measured: dict[str, Any]) -> str:
    """Put the figures on one line for each question, the tenth's before the full size's."""
    lines = [f"{'':72} CPU s        scans      added MB growth right"]
    for row in measured["operations"]:
        small, large = row["tenth"], row["full"]
        right = {True: "yes", False: "no", None: "-"}[small["right"] and large["right"]]
        lines.append(
            f"{row['on']:5} {row['operation']:12} {row['question'][:52]:52}"
            f"{small['cpu_s']:6.2f}{large['cpu_s']:6.2f} "
            f"{small['scans']:5.1f}{large['scans']:6.1f} "
            f"{small['added_mb']:5}{large['added_mb']:5} {row['growth']:6} {right:5} "
            + ", ".join(row["misses"])
        )
    met = sum(not row["misses"] for row in measured["operations"])
    scans = " and ".join(f"{seconds:.2f}" for seconds in measured["peer_scan_s"].values())
    return "\n".join([*lines, f"{met} of {len(lines) - 1} meet every target. A scan: {scans} s."])
