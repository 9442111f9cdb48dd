"""Times work, for the parts of `scale.py`."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Timed:
    """A result, and its seconds. CPU time is the one to trust on a machine that is not idle."""

    result: Any
    wall: float
    cpu: float

    def seconds(self) -> dict[str, float]:
        """Give both, rounded."""
        return {"wall_s": round(self.wall, 2), "cpu_s": round(self.cpu, 2)}


def timed(work: Callable[[], Any]) -> Timed:
    """Do it once."""
    wall, cpu = time.perf_counter(), time.process_time()
    return Timed(work(), time.perf_counter() - wall, time.process_time() - cpu)


def spread(runs: Sequence[Timed]) -> dict[str, int]:
    """Give the median, the 95th percentile and the most, on both clocks."""
    found = {}
    for clock in ("wall", "cpu"):
        ordered = sorted(round(getattr(run, clock) * 1000) for run in runs)
        for name, share in (("median", 0.5), ("p95", 0.95), ("most", 1)):
            found[f"{clock}_{name}_ms"] = ordered[math.ceil(len(ordered) * share) - 1]
    return found
