"""A robot's sensor in the fault run: publishes its share of a script until the outbox has it."""

from __future__ import annotations

import random
import sqlite3
import sys
import time
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from pathlib import Path

import fleet

from egomas_ros.records import Observation
from egomas_ros.times import SECOND

RATE = 4  # Observations a second.

# The run's own record of what reached an outbox, committed together with it.
AUDIT = """
    CREATE TABLE audit (id, revision);
    CREATE TRIGGER audit AFTER INSERT ON waiting
    BEGIN INSERT INTO audit VALUES (new.id, new.revision); END;
"""


def script(agent: str, began: int, seconds: int) -> Iterator[Observation]:
    """Give what a robot will see. Some of it is revised, and some has a thumbnail."""
    for number in range(seconds * RATE):
        scene, own = random.Random(number // RATE), random.Random(f"{agent} {number}")
        text = f"A {scene.choice(fleet.STATES)} {scene.choice(fleet.THINGS)} is"
        start = began + number * SECOND // RATE
        seen = Observation(agent, start, start, f"{text} {own.choice(fleet.SPOTS)}.")
        seen = replace(seen, thumbnail=own.randbytes(3000) if number % 5 == 0 else b"").checked()
        yield seen
        if number % 3 == 0:
            yield replace(seen, revision=1, end=start + SECOND)


def reached(outbox: Path) -> set[tuple[str, int]]:
    """Give the id and revision of all that an outbox has ever committed."""
    with closing(sqlite3.connect(f"file:{outbox}?mode=ro", uri=True)) as db:
        return set(db.execute("SELECT * FROM audit"))


def main(agent: str, outbox: Path, began: int, seconds: int) -> None:
    """Never publish what the outbox has had, so that a loss after it cannot be covered up."""
    import rclpy

    from egomas_ros.messages import observation_message
    from egomas_ros.nodes.common import names as ros

    rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
    kind, topic = ros.interface("egomas_ros/msg/Observation"), f"/{agent}/{ros.OBSERVATIONS}"
    publisher = rclpy.create_node("sensor", namespace=agent).create_publisher(kind, topic, ros.DEEP)
    left = {(o.id, o.revision): o for o in script(agent, began, seconds)}
    again_at: dict[tuple[str, int], float] = {}
    while True:
        time.sleep(0.4)
        try:
            left = {key: left[key] for key in sorted(left.keys() - reached(outbox))}
        except sqlite3.OperationalError:  # The disk is full.
            continue
        due = [k for k, o in left.items() if o.end <= time.time_ns()]
        due = [key for key in due if again_at.get(key, 0) < time.monotonic()]
        for key in due[:300] if publisher.get_subscription_count() else ():
            publisher.publish(observation_message(ros.make, left[key]))
            again_at[key] = time.monotonic() + 5


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]), int(sys.argv[3]), int(sys.argv[4]))
