"""A real memory node whose file, or whose robots' clocks, go wrong."""

import random
import signal
import time
from contextlib import closing
from itertools import count

import pytest
import yaml
from support.memories import at, files_with, seen, writing
from support.ros_team import diagnosed, storer, wait_for
from support.small_disk import SmallDisk, with_mounts

from egomas_ros.losses import CLOCK, LOSSES, TIME_ZONE, Loss, write_losses
from egomas_ros.memory.backup import back_up
from egomas_ros.memory.gaps import find_gaps
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal.forget import Order
from egomas_ros.nodes.client.team import forget
from egomas_ros.records import Observation, Request, Scope
from egomas_ros.times import HOUR, MINUTE

pytestmark = pytest.mark.ros
HEN = Request(question="Who saw a hen?")


def test_a_deleted_file_takes_nothing_more_and_its_restore_leaves_a_gap(make_team):
    team = make_team()
    node, store, says = team.start("memory"), storer(team), diagnosed(team)
    file, backup = team.settings.memory_file, team.folder / "backup.db"
    assert store(seen(0)).committed
    with closing(Memory(file)) as memory:
        back_up(memory, backup)
    assert store(seen(30, "A hen.")).committed
    team.start("qa")
    wait_for(lambda: team.client.ask(HEN).status == "answered")

    for end in ("", "-wal", "-shm"):
        file.with_name(file.name + end).unlink()
    reply = store(seen(60))
    assert (reply.committed, "deleted or replaced" in reply.message) == (False, True)
    wait_for(lambda: says("deleted or replaced"))
    node.send_signal(signal.SIGINT)
    node.wait(60)

    backup.rename(file)
    team.start("memory")
    wait_for(lambda: store(seen(60)).committed)
    with closing(Memory(file)) as memory:
        (gap,) = wait_for(lambda: find_gaps(memory, Scope(at(20), at(40))))
    assert "restored from a backup" in gap.reason
    reply = team.client.ask(HEN)
    assert (reply.status, reply.gaps[-1].reason) == ("not_observed", gap.reason)


def test_a_robots_losses_and_its_fast_clock_come_with_its_calls(make_team):
    team = make_team(time_zone="Asia/Tokyo")
    team.start("memory")
    store, fast = storer(team), time.time_ns() + 10 * MINUTE
    losses = write_losses([Loss(at(1), at(2), "a page was damaged")])
    reply = store(seen(0), agent="ada", extra={LOSSES: losses})
    assert {pair.key: pair.value for pair in reply.extra}[TIME_ZONE] == "Asia/Tokyo"
    assert store(seen(3), agent="ada", extra={LOSSES: "[[", CLOCK: "soon"}).committed
    with closing(Memory(team.settings.memory_file)) as memory:
        (gap,) = find_gaps(memory, Scope(at(0), at(3)))
    assert (gap.agent, gap.reason) == ("ada", "records were lost: a page was damaged")

    forget(team.client, Order(agents=["ada"]), "")
    waiting, later = (Observation("ada", t, t, "A crate.") for t in (fast, fast + HOUR))
    reply = store(waiting, later, agent="ada", extra={CLOCK: time.time_ns() + 10 * MINUTE})
    assert (reply.turned_away, reply.tombstones[0].until.sec >= fast // 10**9) == (1, True)
    assert team.stored(1) == [later.checked()]


def test_a_clock_far_past_the_records_expires_only_what_was_old_then(make_team):
    team = make_team(memory={"keep_days": 3})
    with writing(team.settings.memory_file) as writer:
        writer.add(seen(day * 86_400) for day in range(6))
        writer.remember("created", at(0))
    says = diagnosed(team)
    team.start("memory")
    wait_for(lambda: says("days past the time that was last known"))
    with closing(Memory(team.settings.memory_file)) as memory:
        wait_for(lambda: memory.count_observations() == 4)
    assert storer(team)(seen(6 * 86_400)).turned_away == 0


@with_mounts
def test_a_node_that_filled_its_disk_makes_room_when_told_to(make_team, tmp_path):
    disk, draw = SmallDisk(tmp_path / "disk", 10), random.Random(1)
    team = make_team(memory={"file": str(disk.folder / "m.db"), "grace": 0.2})
    node, store, times = team.start("memory"), storer(team), count(0, 5)

    def stores(agents):
        batch = [
            seen(next(times), f"A {name}phone.", name, thumbnail=draw.randbytes(2000))
            for name in agents * 50
        ]
        return store(*batch).committed

    def fill(*agents):
        while stores(agents) or stores(agents):
            pass
        disk.fill()

    fill("ada", "bo")
    assert forget(team.client, Order(agents=["bo"]), "")[0].observations > 1000
    assert files_with(disk.folder, "bophone") == []
    wait_for(lambda: stores(("ada",)))

    fill("ada")
    node.kill()
    node.wait(60)
    disk.fill()
    settings = yaml.safe_load(team.file.read_text())
    settings["memory"]["keep_gb"] = 0.002
    team.file.write_text(yaml.safe_dump(settings))
    team.start("memory")
    wait_for(lambda: stores(("ada",)) and team.settings.memory_file.stat().st_size < 3e6)
