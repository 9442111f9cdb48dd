"""A robot's sensor in the fault run: publishes its share of a script until the robot has it."""

from __future__ import annotations

import pickle
import random
import sys
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import fleet

from egomas_ros.records import Observation
from egomas_ros.times import SECOND

RATE = 4  # Observations a second.
BURST = 1500  # Notes.


class Ledger:
    """Follows what `fault_captioner.py` writes of one robot."""

    def __init__(self, path: Path) -> None:
        self.path = path
        path.touch()
        self._taken: dict[tuple[str, int], int] = {}
        self._read = self._notes = self._done = self._ticks = 0
        self._oldest: int | None = None  # The earliest start that may be undelivered.
        self._is_done = False

    def taken(self) -> dict[tuple[str, int], int]:
        """Give the start of all that the robot has taken in, by id and revision."""
        with self.path.open("rb") as file:
            file.seek(self._read)
            *lines, _ = file.read().decode().split("\n")
        for line in lines:
            self._read += len(line) + 1
            if line in ("done", "busy"):
                self._is_done, self._ticks = line == "done", self._ticks + 1
                self._done += self._is_done
                self._oldest = None if self._is_done else self._oldest
            else:
                key, revision, start, kind = line.split()
                self._taken[key, int(revision)] = int(start)
                self._notes += kind == "note"
                self._oldest = min(self._oldest or int(start), int(start))
        return self._taken

    def notes(self) -> int:
        """Count the notes among those."""
        self.taken()
        return self._notes

    def times_done(self) -> int:
        """Count the ticks at which it had nothing left to deliver."""
        self.taken()
        return self._done

    def times_ticked(self) -> int:
        """Count all its ticks."""
        self.taken()
        return self._ticks

    def seconds_behind(self) -> float:
        """Give the age of its backlog; zero only if it has nothing to tell the memory."""
        self.taken()
        age = (time.time_ns() - self._oldest) / SECOND if self._oldest else 0
        return 0 if self._is_done else max(age, 1)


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


def main(agent: str, ledger: Ledger) -> None:
    """Never publish what the robot has had, so that a loss after it cannot be covered up."""
    import rclpy
    from std_msgs.msg import String

    from egomas_ros.messages import observation_message
    from egomas_ros.nodes.common import names as ros

    rclpy.init(args=[], signal_handler_options=rclpy.SignalHandlerOptions.NO)
    node = rclpy.create_node("sensor", namespace=agent)
    kind = ros.interface("egomas_ros/msg/Observation")
    publisher = node.create_publisher(kind, ros.OBSERVATIONS, ros.DEEP)
    notes, order = (
        node.create_publisher(String, ros.NOTES, BURST),
        ledger.path.with_suffix(".burst"),
    )
    given = pickle.loads(ledger.path.with_suffix(".script").read_bytes())
    left = {(seen.id, seen.revision): seen for seen in given}
    again_at: dict[tuple[str, int], float] = {}
    while True:
        time.sleep(0.4)
        taken = ledger.taken()
        left = {key: seen for key, seen in left.items() if key not in taken}
        due = [k for k, o in left.items() if o.end <= time.time_ns()]
        due = [key for key in due if again_at.get(key, 0) < time.monotonic()]
        for key in due[:300] if publisher.get_subscription_count() else ():
            publisher.publish(observation_message(ros.make, left[key]))
            again_at[key] = time.monotonic() + 5
        if order.exists() and notes.get_subscription_count():
            order.unlink()
            for number in range(BURST):
                notes.publish(String(data=f"Scanned tag {len(taken)}-{number}."))


if __name__ == "__main__":
    main(sys.argv[1], Ledger(Path(sys.argv[2])))
