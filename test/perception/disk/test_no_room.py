"""A robot's disk that is full, on a real file system."""

import subprocess
from contextlib import closing
from pathlib import Path

import pytest
from support.damage import PAGE, as_if_killed, as_the_release_left, drained, overwrite
from support.memories import at, files_with, seen
from support.small_disk import SmallDisk, with_mounts

from egomas_ros.errors import UnavailableError
from egomas_ros.perception import backlog
from egomas_ros.perception.backlog import Backlog
from egomas_ros.perception.frames.store import FrameStore, Kept
from egomas_ros.perception.outbox import Outbox
from egomas_ros.perception.pause import Pause
from egomas_ros.records import Scope

NOTES = [seen(n, f"Note {n}.") for n in range(2300)]
SECRET = seen(5000, "A xylophone.")
STARTS = ("running", "stopped", "release", "release, killed", "damaged", "read-only")


def on_a_full_disk(disk, start, make, fill):
    """Give a store that was filled, and then left as `start` says."""
    path = disk.folder / "store" / "ada.db"
    fill(store := make(path))
    if start == "running":
        disk.fill()
        return store
    if "killed" in start:
        as_if_killed(path.parent, copy := disk.folder / "copy")
        store.close()
        subprocess.run(["rm", "-r", path.parent], check=True)
        copy.rename(path.parent)
        Path(f"{path}-shm").unlink()
    store.close()
    if "release" in start or start == "damaged":
        as_the_release_left(path)
    if start == "damaged":
        overwrite(path, 0, bytes(PAGE))
    if start == "read-only":
        subprocess.run(["mount", "-o", "remount,ro,bind", disk.folder], check=True)
    disk.fill()
    return make(path)


@pytest.mark.parametrize("start", STARTS)
@with_mounts
def test_the_whole_backlog_is_delivered_and_tombstones_are_carried_out(tmp_path, start):
    disk = SmallDisk(tmp_path / "disk", 12)
    outbox = on_a_full_disk(disk, start, Outbox, lambda outbox: outbox.put([*NOTES, SECRET]))
    waiting, sent = Backlog(outbox), []
    outbox.withhold(scopes := [Scope(at(5000))])
    for number in range(3000, 3020):
        waiting.add([seen(number)])
        waiting.save()
        sent += (batch := waiting.batch(500)).values()
        waiting.acknowledge(batch, {})
        disk.fill()  # Another program takes whatever is freed.
    sent += drained(waiting)
    assert sorted(o.start for o in sent) == [*map(at, (*range(2300), *range(3000, 3020)))]
    assert (len(waiting), waiting.earliest(), outbox.losses.untold) == (0, None, [])
    if start == "read-only":
        with pytest.raises(UnavailableError, match="cannot be cleared"):
            outbox.forget(scopes, "stone")
        subprocess.run(["mount", "-o", "remount,rw,bind", disk.folder], check=True)
    outbox.forget(scopes, "stone")
    assert (outbox.last_tombstone, files_with(disk.folder, "xylophone")) == ("stone", [])
    (disk.folder / "ballast").unlink(missing_ok=True)
    outbox.tend()
    assert outbox.problem == ""
    outbox.put(NOTES[:1])
    outbox.close()
    with closing(Outbox(outbox.path)) as outbox:
        assert (drained(outbox), outbox.losses.untold) == (NOTES[:1], [])


@with_mounts
def test_an_outbox_that_filled_the_disk_itself_recovers_and_counts_what_overflowed(
    tmp_path, monkeypatch
):
    monkeypatch.setattr(backlog, "MOST_UNSAVED", 100)
    outbox = Outbox(SmallDisk(tmp_path / "disk", 3).folder / "ada.db")
    waiting, given = Backlog(outbox), [seen(n, thumbnail=bytes(3000)) for n in range(1500)]
    for first in range(0, len(given), 20):
        waiting.add(given[first : first + 20])
        waiting.save()
    kept = len(given) - waiting.dropped
    assert "full" in waiting.problem and 400 < kept < 1000
    assert [(gap.start, gap.end) for gap in outbox.losses.untold] == [(at(kept), at(1500))]
    assert sorted(drained(waiting), key=lambda o: o.start) == given[:kept]
    outbox.tend()
    waiting.add(given[:50])
    waiting.save()
    assert (waiting.problem, outbox.backlog) == ("", 50)


@pytest.mark.parametrize("start", STARTS[:5])
@with_mounts
def test_frames_are_forgotten_and_trimmed(tmp_path, start):
    disk, gaps = SmallDisk(tmp_path / "disk", 12), []
    frames = [Kept("", at(n), f"s{n}") for n in range(80)]

    def fill(store):
        for frame in frames:
            store.put(frame, f"<{frame.scene}>".encode() * 8000)

    store = on_a_full_disk(disk, start, lambda path: FrameStore(path, 10**9, gaps.append), fill)
    store.forget(Scope(at(10), at(59)))
    assert files_with(disk.folder, "<s33>") == []
    if start == "damaged":  # There was no other way.
        assert gaps == [(at(0), at(79))]
        return
    assert (store.frames(), gaps) == (frames[:10] + frames[60:], [])
    store.close()
    disk.fill()
    assert FrameStore(store.path, 500_000, gaps.append).frames() == frames[-11:]


@with_mounts
def test_a_pause_is_kept(tmp_path):
    disk, now = SmallDisk(tmp_path / "disk", 1), 0
    prepared, unprepared = disk.folder / "ada.paused", disk.folder / "bo.paused"
    Pause(prepared).tend()
    disk.fill()
    for marker in (prepared, unprepared):
        Pause(marker, lambda: now).begin(60)
    assert all(Pause(marker, lambda: now).holds for marker in (prepared, unprepared))
    now = 60
    assert [Pause(marker, lambda: now).holds for marker in (prepared, unprepared)] == [False, True]
    Pause(unprepared).end()
    assert not Pause(unprepared).holds
