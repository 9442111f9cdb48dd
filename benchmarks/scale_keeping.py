"""The part of `scale.py` that backs up, expires and forgets. It changes the memory.

python benchmarks/scale_keeping.py COPY/memory.db
"""

from __future__ import annotations

import json
import statistics
import sys
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from itertools import count, islice
from pathlib import Path
from typing import Any

import fleet
from scale_timing import timed

from egomas_ros import sqlite
from egomas_ros.memory.backup import back_up
from egomas_ros.memory.removal import forget
from egomas_ros.memory.removal.retention import expire
from egomas_ros.memory.writer import MemoryWriter
from egomas_ros.records import Observation, Scope
from egomas_ros.settings.memory import MemorySettings
from egomas_ros.settings.team import Team
from egomas_ros.times import DAY

_BATCH, _EVERY = 10, 0.1  # A hundred observations a second: sixty times what the fleet makes.


def _waits(
    writer: MemoryWriter, news: Iterator[Observation], work: Callable[[], Any]
) -> list[float]:
    """Give the seconds that each batch took to store while some work was done."""
    waits, done = [], threading.Event()

    def store() -> None:
        while not done.wait(_EVERY):
            waits.append(timed(partial(writer.add, list(islice(news, _BATCH)))).wall)

    with ThreadPoolExecutor(1) as robot:
        storing = robot.submit(store)
        try:
            work()
        finally:
            done.set()
        storing.result()
    return waits


def _forget(writer: MemoryWriter, scope: Scope, now: int) -> None:
    forget.remove(writer, scope, now)
    forget.scrub(writer)


def _rewrite(path: Path) -> None:
    """Do what storing had to wait for in the first release."""
    with closing(sqlite.connect(path)) as db:
        db.executescript("PRAGMA cache_size = -64000; PRAGMA secure_delete = ON; VACUUM")
        sqlite.clear_log(db)


def measure_keeping(path: Path, team: Team) -> dict[str, Any]:
    """Time a backup, the expiry of one window, and two forgets, with storing beside those."""
    with MemoryWriter(path, team, holder="scale.py") as writer:
        memory, report = writer.memory, dict[str, Any]()
        report["backup"] = timed(partial(back_up, memory, path.with_name("backup.db"))).seconds()
        path.with_name("backup.db").unlink()
        next_day = fleet.window_start(1) + DAY
        expiry = partial(expire, writer, MemorySettings(keep_days=1), next_day)
        report["expiry"] = timed(expiry).seconds()
        first, now = memory.span()
        later = next(n for n in count() if fleet.window_start(n) > now)
        news = (seen for number in count(later) for seen in fleet.observations(number))
        calm = statistics.median(_waits(writer, news, partial(time.sleep, 3)))
        one = next(memory.observations(Scope((first + now) // 2), limit=1))
        orders = {
            "one_record": Scope(one.start, one.start, (one.agent,)),
            "one_robot": Scope(agents=("robot07",)),
        }
        for name, scope in orders.items():
            run = timed(partial(_waits, writer, news, partial(_forget, writer, scope, now)))
            report[f"forgetting_{name}"] = run.seconds() | {
                "longest_wait_s": round(max(run.result, default=0), 3),
                "all_waits_s": round(sum(run.result) - calm * len(run.result), 3),
            }
    peer, ours = timed(partial(_rewrite, path)).wall, report["forgetting_one_record"]
    ours |= {f"{key[:-2]}_to_peer": round(ours[key] / peer, 4) for key in ours if "wait" in key}
    return report | {"peer_rewrite_s": round(peer, 2), "a_batch_when_calm_s": round(calm, 4)}


if __name__ == "__main__":
    print(json.dumps(measure_keeping(Path(sys.argv[1]), Team()), indent=1))
