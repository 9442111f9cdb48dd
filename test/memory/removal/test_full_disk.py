"""Making room on a disk that is really full."""

import random
import subprocess
import sys
from contextlib import closing, suppress

import pytest
from support.memories import at, files_with, found, merge, seen, writing
from support.small_disk import SmallDisk, with_mounts

from egomas_ros.errors import UnavailableError
from egomas_ros.memory.reader import Memory
from egomas_ros.memory.removal import forget
from egomas_ros.memory.removal.retention import expire
from egomas_ros.records import Scope
from egomas_ros.settings.memory import MemorySettings

SECRET = seen(5, "A xylophone on the bed.", agent="cy", place="ward")


def batch(number):
    draw = random.Random(number)
    return [
        seen(
            n * 3,
            f"Crate {draw.getrandbits(400):x}.",
            ("ada", "bo")[n % 2],
            thumbnail=draw.randbytes(900),
        )
        for n in range(number * 200, number * 200 + 200)
    ]


def fill_up(writer):
    """Store until the disk refuses twice running, and give the number of the next batch."""
    number = 0
    while True:
        for _ in range(2):
            with suppress(UnavailableError):
                writer.add(batch(number))
                break
        else:
            return number
        if number % 10 == 0:
            with suppress(UnavailableError):
                writer.sync_index()
        number += 1


def is_sound(memory):
    is_counted = memory.count_observations() == memory.count_in(Scope())
    return is_counted and memory.db.execute("PRAGMA integrity_check").fetchall() == [("ok",)]


@with_mounts
def test_a_base_that_filled_its_own_disk_makes_room_by_size_and_by_forgetting(tmp_path):
    disk = SmallDisk(tmp_path / "disk", 16)
    with writing(path := disk.folder / "m.db") as writer:
        following = fill_up(writer)
        assert path.stat().st_size > 10e6  # The log and the reserve leave it most of the disk.
    disk.fill()
    with writing(path) as writer:
        with pytest.raises(UnavailableError, match="disk is full"):
            writer.add(batch(following))
        expire(writer, MemorySettings(keep_gb=0.008), at(1e6))
        assert 6e6 < path.stat().st_size <= 8e6
        assert writer.add(batch(following)).added == 200
        disk.fill()
        before = writer.memory.count_observations()
        assert forget.remove(writer, Scope(agents=("bo",)), at(1e6)).observations == before // 2
        forget.scrub(writer)
        assert path.stat().st_size < 5.5e6  # Though its records lay between the other's.
        assert writer.add(batch(following + 1)).added == 100
        assert is_sound(writer.memory)


@pytest.mark.parametrize("left", ["most of its size", "nothing", "nothing, and no reserve"])
@with_mounts
def test_forgetting_one_record_needs_no_room(tmp_path, left):
    disk = SmallDisk(tmp_path / "disk", 40)
    with writing(path := disk.folder / "m.db") as writer:
        writer.add([SECRET, *(one for number in range(20) for one in batch(number))])
        merge(writer)
    if "reserve" in left:  # As an earlier release left it.
        path.with_name("m.db.reserve").unlink()
    disk.fill(leaving=0 if "nothing" in left else path.stat().st_size * 2 // 3)
    command = [sys.executable, "-m", "egomas_ros", "forget", "--memory", path, "--agent", "cy"]
    ran = subprocess.run(command, capture_output=True, text=True)
    assert (ran.returncode, ran.stdout[:20]) == (0, "Forgot 1 observation"), ran.stderr
    assert files_with(disk.folder, "xylophon") == []
    with closing(Memory(path)) as memory:
        assert (memory.count_observations(), forget.scrub_is_due(memory)) == (4000, False)
        assert is_sound(memory) and len(found(memory, "crate")) == 1000
