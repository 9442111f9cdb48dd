"""The captioner in the fault run: the real one, which also writes what it took in to a ledger.

The ledger is on no host's disk, so no fault reaches it. No model runs, so frames are put straight
into the frame store, stamped a day early to keep their gaps apart from the records'.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import numpy as np

from egomas_ros.nodes import captioner
from egomas_ros.perception.backlog import Backlog
from egomas_ros.perception.images import Frame
from egomas_ros.records import Observation
from egomas_ros.times import DAY

_ledger = os.open(Path(sys.argv[1]), os.O_WRONLY | os.O_APPEND | os.O_CREAT)
_taken: list[Observation] = []
_add, _tick = Backlog.add, captioner.CaptionerNode.tick


def add(backlog: Backlog, observations: Iterable[Observation]) -> None:
    """Note what is taken in."""
    _taken.extend(given := list(observations))
    _add(backlog, given)


def tick(node: Any) -> None:
    """Write down what the robot answers for from now on, and whether it has delivered it all."""
    _tick(node)
    lines = [f"{seen.id} {seen.revision} {seen.start} {seen.kind}\n" for seen in _taken]
    os.write(_ledger, "".join([*lines, "done\n" if node._sender.is_done else "busy\n"]).encode())
    _taken.clear()
    pixels = np.random.default_rng().integers(0, 255, (96, 128, 3), np.uint8)
    node._frame_services.keeper.offer(Frame(time.time_ns() - DAY, lambda: pixels))


if __name__ == "__main__":
    Backlog.add, captioner.CaptionerNode.tick = add, tick  # type: ignore[method-assign,assignment]
    captioner.main()
