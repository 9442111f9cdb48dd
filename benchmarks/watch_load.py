"""What 50 watches cost a real memory node: python benchmarks/watch_load.py [--no-models]

Bursts of the simulated fleet's records are stored through DDS as fast as the node takes them, in
turns without and with the watches. Then records come at a steady rate. Prints JSON.
"""

import argparse
import json
import os
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from itertools import count, islice
from pathlib import Path
from typing import Any

import fleet
from scale_nodes import _store

from egomas_ros.bringup.plan import processes
from egomas_ros.bringup.supervisor import running
from egomas_ros.memory.alerts import reading
from egomas_ros.memory.reader import Memory
from egomas_ros.messages import observation_message
from egomas_ros.nodes.client.team import TeamClient
from egomas_ros.nodes.common import names as ros
from egomas_ros.nodes.common.dds import private_domain
from egomas_ros.records import MAX_BATCH, Observation
from egomas_ros.settings.team import load_team
from egomas_ros.text.terminal import say
from egomas_ros.watches import WatchRequest
from egomas_ros.watching import Watches

_TROUBLE = """an exit is blocked, anyone falls, there is a fire, there is smoke, there is a spill,
    there is a leak, a window is broken, the alarm goes off, a forklift is overturned,
    a dog gets in, anyone is injured, there is a power cut, anyone calls for help, a rope is torn,
    the lift is stuck, an ambulance arrives, a gate is unlocked, there is a rat,
    someone drops a battery, an extinguisher is missing, a ladder is broken, anyone is asleep,
    a bin is overflowing, there is graffiti, a cable is wet, there is a flamingo"""
WATCHES = [f"Tell me if {' '.join(what.split())}" for what in _TROUBLE.split(",")]
WATCHES += [f"Tell me if you see a {thing}" for thing in fleet.RARE_THINGS + fleet.THINGS[-14:]]
WATCHES += ["Tell me if anyone opens a door", "Tell me if you see a bicycle"]  # These are common.
_BURST, _TURNS, _STEADY_FOR = 6000, 3, 20


class Bench:
    """A running node, and what is sent to it."""

    def __init__(self, client: TeamClient, memory: Memory, watches: Watches) -> None:
        service = ros.interface("egomas_ros/srv/StoreObservations")
        self.memory, self.watches = memory, watches
        self._client = client.node.create_client(service, ros.STORE)
        self._records: Iterator[Observation] = (o for n in count() for o in fleet.observations(n))
        self._planted = count()

    def _messages(self, number: int) -> list[Any]:
        return [observation_message(ros.make, seen) for seen in islice(self._records, number)]

    def burst(self) -> float:
        """Give the observations stored a second."""
        made, began = self._messages(_BURST), time.perf_counter()
        for at in range(0, len(made), MAX_BATCH):
            _store(self._client, made[at : at + MAX_BATCH])
        return len(made) / (time.perf_counter() - began)

    def plant(self) -> Callable[[], bool]:
        """Store what must raise an alert, and give a test of whether it has."""
        now, place = self.memory.span()[1], f"pond {next(self._planted)}"
        seen = Observation("planter", now, now, "A flamingo wades by.", place=place).checked()
        _store(self._client, [observation_message(ros.make, seen)])
        sql = "SELECT 1 FROM matches WHERE observation = ?"
        return lambda: bool(self.memory.db.execute(sql, [seen.id]).fetchone())

    def seconds_to_an_alert(self) -> float:
        """Time a planted record, behind whatever else waits."""
        is_raised, began = self.plant(), time.perf_counter()
        while not is_raised():
            time.sleep(0.02)
        return round(time.perf_counter() - began, 1)

    def steady(self, rate: int) -> dict[str, float]:
        """Send so many a second, and then see how far behind checking is."""
        began = time.perf_counter()
        for second in range(_STEADY_FOR):
            _store(self._client, self._messages(rate))
            time.sleep(max(began + second + 1 - time.perf_counter(), 0))
        behind = self.memory.last_change() - self.memory.setting(reading.CHECKED)
        return {"unchecked_at_the_end": behind, "alert_s": self.seconds_to_an_alert()}

    def watch(self) -> None:
        """Set the watches, and wait until their models are loaded."""
        for text in WATCHES:
            self.watches.add(WatchRequest(text=text))
        self.seconds_to_an_alert()

    def unwatch(self) -> None:
        """Remove them."""
        for watch in self.watches.all():
            self.watches.remove(watch.id)


def measure(bench: Bench, rate: int) -> dict[str, Any]:
    """Take the turns."""
    without, watched, waits = [], [], []
    bench.burst()  # The first is slower.
    for _ in range(_TURNS):
        time.sleep(3)  # The index and the events of the last burst.
        without.append(bench.burst())
        bench.watch()
        time.sleep(3)
        watched.append(bench.burst())
        waits.append(bench.seconds_to_an_alert())
        bench.unwatch()
    bench.watch()
    return {
        "watches": len(WATCHES),
        "stored_a_second": [round(one) for one in without],
        "with_watches": [round(one) for one in watched],
        "ratio": round(statistics.mean(watched) / statistics.mean(without), 2),
        "alert_s_behind_a_burst": waits,
        f"at_{rate}_a_second": bench.steady(rate),
        "alerts": reading.count(bench.memory, only_open=False),
    }


def main() -> None:
    """Start a memory node, and measure it."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--no-models", action="store_true")
    parser.add_argument("--rate", type=int, default=2, help="observations a second, when steady")
    given = parser.parse_args()
    os.environ.update(private_domain())
    with tempfile.TemporaryDirectory() as folder:
        models = dict.fromkeys(("embed", "judge", "read")) if given.no_models else {}
        (file := Path(folder) / "team.yaml").write_text(
            json.dumps({"data_dir": folder, "models": models})
        )
        team = load_team(file)
        node = [one for one in processes(file, robots=[]) if one.module.endswith(".memory")]
        with running(node, logs=Path(folder) / "logs"), TeamClient(team) as client:
            (watches := Watches(None, team, client)).all()
            say(json.dumps(measure(Bench(client, Memory(team.memory_file), watches), given.rate)))


if __name__ == "__main__":
    main()
